"""The HTTP session for the Web API: authorization, quota accounting and error messages."""

import re
from typing import Any
from urllib.parse import parse_qs, urlsplit

import requests

from bot.clock import Clock
from bot.config import ServiceSettings
from bot.errors import AuthenticationError, BotError, RateLimitError, RequestRejectedError
from bot.http import RateLimitedSession
from bot.spotify.auth import Credentials
from bot.store.quota import QuotaTracker

REQUEST_INTERVAL_SECONDS = 0.25
_BUCKET_BY_PATH_PATTERN = {
    r"/artists/\w+/albums": "artist_albums",
    r"/me/top": "top_tracks",
    r"/me/tracks": "liked_songs",
    r"/me/library": "library",
    r"(/me)?/playlists": "playlists",
    r"/me/following": "followed_artists",
    r"/me": "your_profile",
}


class SpotifySession(RateLimitedSession):
    """Raises BotError for every failure, so that spotipy never sleeps, retries or logs."""

    def __init__(
        self, services: ServiceSettings, credentials: Credentials, quota: QuotaTracker, clock: Clock
    ) -> None:
        super().__init__("Spotify", clock, services, REQUEST_INTERVAL_SECONDS)
        self._base_url = services.spotify_api
        self._credentials = credentials
        self._quota = quota

    def request(self, method: str, url: str, *_: Any, **options: Any) -> requests.Response:  # type: ignore[override]
        if not url.startswith(self._base_url + "/"):
            raise BotError("Refused to send the access token to a URL outside Spotify's API.")
        response = super().request(method, url, auth=self._authorize_request, **options)
        if response.status_code == 401:
            self._credentials.refresh_access_token()
            response = super().request(method, url, auth=self._authorize_request, **options)
        if response.status_code >= 300:
            raise _create_rejection_error(response, self._get_bucket(url))
        return response

    def prepare_attempt(self, url: str) -> None:
        ids = parse_qs(urlsplit(url).query).get("ids", [""])[0]
        self._quota.spend_units(self._get_bucket(url), ids.count(",") + 1)

    def is_write(self, method: str) -> bool:
        return method != "GET"

    def is_quota_error(self, response: requests.Response) -> bool:
        return "QUOTA_EXCEEDED" in response.text

    def create_rate_limit_error(self, url: str, seconds: float) -> RateLimitError:
        return self._quota.record_rate_limit(self._get_bucket(url), seconds)

    def _authorize_request(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._credentials.get_access_token()}"
        return request

    def _get_bucket(self, url: str) -> str:
        path = url.removeprefix(self._base_url).partition("?")[0]
        for pattern, bucket in _BUCKET_BY_PATH_PATTERN.items():
            if re.match(pattern, path):
                return bucket
        return path.split("/")[1]


def _create_rejection_error(response: requests.Response, bucket: str) -> BotError:
    status, text = response.status_code, response.text.lower()
    if status == 401 or (status == 403 and "scope" in text and bucket != "playlists"):
        return AuthenticationError("Spotify no longer accepts this login. Run `bot login`.")
    if status == 403 and "premium" in text:
        return BotError(
            "Spotify only serves apps whose owner has Premium. Renew it, or use your own files "
            "with --taste, which needs no login."
        )
    if status == 403 and "registered" in text:
        return BotError(
            "This Spotify account is not registered with the app. Add it under User Management at "
            "https://developer.spotify.com/dashboard, then run `bot login`."
        )
    return RequestRejectedError(
        f"Spotify rejected a request for {bucket.replace('_', ' ')} (error {status}). "
        "Run `bot status --online` to check the connection.",
        status,
    )
