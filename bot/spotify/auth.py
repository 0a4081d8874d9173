"""The PKCE authorization flow and the token refresh. Neither prompts the user."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from bot.clock import MINUTE, Clock
from bot.config import Config
from bot.errors import AuthenticationError, BotError, RateLimitError, ServiceUnavailableError
from bot.http import RateLimitedSession
from bot.model import Json
from bot.spotify.sdk import MemoryCacheHandler, SpotifyOauthError, SpotifyPKCE
from bot.spotify.token import Token
from bot.store.quota import QuotaTracker

TOKEN_BUCKET = "token_refreshes"
SCOPES = (
    "user-top-read user-library-read user-library-modify user-follow-read "
    "playlist-read-private playlist-read-collaborative playlist-modify-private "
    "playlist-modify-public"
)


class _TokenSession(RateLimitedSession):
    """With `quota`, a long rate limit is stored, so that later runs wait for its end too."""

    def __init__(self, config: Config, clock: Clock, quota: QuotaTracker | None) -> None:
        super().__init__("Spotify's login service", clock, config.services, 0)
        self._quota = quota

    def create_rate_limit_error(self, url: str, seconds: float) -> RateLimitError:
        if self._quota:
            return self._quota.record_rate_limit(TOKEN_BUCKET, seconds)
        return super().create_rate_limit_error(url, seconds)


def _create_pkce(
    client_id: str, config: Config, clock: Clock, quota: QuotaTracker | None = None
) -> SpotifyPKCE:
    pkce = SpotifyPKCE(
        client_id,
        config.login.redirect_uri,
        scope=SCOPES,
        requests_session=_TokenSession(config, clock, quota),
        open_browser=False,
        cache_handler=MemoryCacheHandler(),
    )
    pkce.OAUTH_AUTHORIZE_URL = f"{config.services.spotify_accounts}/authorize"
    pkce.OAUTH_TOKEN_URL = f"{config.services.spotify_accounts}/api/token"
    return pkce


def _request_grant(pkce: SpotifyPKCE, send_request: Callable[[], object]) -> Json:
    try:
        send_request()
        grant = pkce.cache_handler.get_cached_token()
        required_keys = ("access_token", "refresh_token", "expires_in")
        return {key: grant[key] for key in required_keys} | {"scope": grant.get("scope") or SCOPES}
    except ValueError, KeyError, TypeError:
        raise ServiceUnavailableError(
            "Spotify's login service returned no token. Retry later."
        ) from None


class AuthorizationFlow:
    """One login attempt: the user opens `authorization_url`, and its redirect has the code."""

    def __init__(self, client_id: str, config: Config, clock: Clock) -> None:
        self._pkce = _create_pkce(client_id, config, clock)
        self._clock = clock
        self._state = secrets.token_urlsafe(16)
        self.authorization_url: str = self._pkce.get_authorize_url(self._state)

    def is_expected_redirect(self, redirect_url: str) -> bool:
        return _parse_query(redirect_url).get("state") == self._state

    def exchange_code(self, redirect_url: str) -> Token:
        query = _parse_query(redirect_url)
        if "error" in query:
            raise AuthenticationError(
                "Access was not granted. Run `bot login` again and choose Agree."
            )
        if "code" not in query or not self.is_expected_redirect(redirect_url):
            raise AuthenticationError(
                "That URL is not the redirect of this login. Run `bot login` again, and paste "
                f"the whole URL that starts with {self._pkce.redirect_uri}."
            )
        try:
            grant = _request_grant(
                self._pkce, lambda: self._pkce.get_access_token(query["code"], False)
            )
        except SpotifyOauthError:
            raise AuthenticationError(
                "Spotify refused the login. Check the app's client id and redirect URI, and run "
                "`bot login` again."
            ) from None
        now = self._clock.now()
        expires_at = now + grant["expires_in"]
        return Token(
            grant["access_token"],
            grant["refresh_token"],
            expires_at,
            self._pkce.client_id,
            now,
            scope=grant["scope"],
        )


def _parse_query(url: str) -> dict[str, str]:
    query = urlsplit("?" + url.strip().strip("\"'<>").partition("?")[2]).query
    return {name: values[0] for name, values in parse_qs(query).items()}


class Credentials:
    """Supplies a valid access token. Each refreshed token is stored at `path`, if given."""

    def __init__(
        self, token: Token, path: Path | None, config: Config, clock: Clock, quota: QuotaTracker
    ) -> None:
        self.token = token
        self._path = path
        self._quota = quota
        self._config = config
        self._clock = clock

    def get_access_token(self) -> str:
        if self.token.ended or self.token.expires_at - MINUTE < self._clock.now():
            self.refresh_access_token()
        return self.token.access_token

    def refresh_access_token(self) -> None:
        self._quota.spend_units(TOKEN_BUCKET, 1)
        pkce = _create_pkce(self.token.client_id, self._config, self._clock, self._quota)
        try:
            grant = _request_grant(
                pkce, lambda: pkce.refresh_access_token(self.token.refresh_token)
            )
        except SpotifyOauthError as error:
            if error.error not in ("invalid_grant", "invalid_client"):
                raise BotError(
                    "Spotify rejected the token refresh. If this persists, run `bot login`."
                ) from None
            self._store_token(replace(self.token, ended=True))
            raise AuthenticationError(
                "Your Spotify login has ended: one lasts six months at most. Run `bot login`."
            ) from None
        self._store_token(
            replace(
                self.token,
                access_token=grant["access_token"],
                refresh_token=grant["refresh_token"] or self.token.refresh_token,
                expires_at=self._clock.now() + grant["expires_in"],
                ended=False,
            )
        )

    def _store_token(self, token: Token) -> None:
        self.token = token
        if self._path:
            token.save(self._path)
