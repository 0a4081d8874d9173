"""The Web API calls that a Personal-tier app may make, within their limits."""

from collections.abc import Callable, Sequence
from itertools import batched
from typing import TYPE_CHECKING, Any

from bot.model import Json
from bot.spotify.responses import (
    InconsistentResponseError,
    Page,
    parse_page,
    require_fields,
    require_length,
)

if TYPE_CHECKING:
    from bot.spotify.session import SpotifySession

PAGE_SIZE = 50
SMALL_PAGE_SIZE = 10  # search and an artist's releases
PLAYLIST_BATCH_SIZE = 100
LIBRARY_BATCH_SIZE = 40
MAX_PAGE_COUNT = 10_000
# Any market turns on relinking and `is_playable`, and the account's own country overrides it.
# "from_token" would require the scope user-read-private.
MARKET = "US"
RELEASE_GROUPS = "album,single,compilation"


def read_items(
    get_page: Callable[[int], Page],
    offset: int = 0,
    max_count: int | None = None,
    expected_total: int | None = None,
    may_end_early: bool = False,
) -> Page:
    """Return a list's items from `offset`, at most `max_count`, as one page.

    `get_page` takes an offset. A page's `next` URL is never followed, since it would receive the
    token. Raises InconsistentResponseError unless every page has the same total, `expected_total`
    if given, and the items add up to it. With `may_end_early`, a full page without `next` also
    ends the list.
    """
    items: list[Json] = []
    total = expected_total
    short_page_items: list[Json] = []
    for _ in range(MAX_PAGE_COUNT):
        page = get_page(offset + len(items))
        items += page.items
        end = offset + len(items)
        total = page.total if total is None else total
        has_more = page.has_more if total is None else end < total
        # If a short page omitted items from its middle, the next page repeats its last ones.
        has_overlap = any(item and item in short_page_items for item in page.items)
        if page.total != total or (total is not None and end > total) or has_overlap:
            break
        if has_more and not page.items:
            break
        if may_end_early and len(page.items) == PAGE_SIZE:
            has_more = page.has_more
        if not has_more or (max_count and len(items) >= max_count):
            return Page(items[:max_count], total, has_more)
        short_page_items = page.items if len(page.items) < PAGE_SIZE else []
    raise InconsistentResponseError


class Client:
    def __init__(self, session: SpotifySession, base_url: str) -> None:
        from bot.spotify.sdk import Spotify

        self._api = Spotify(requests_session=session)
        self._api.prefix = base_url + "/"
        self._session = session

    @property
    def server_time(self) -> float | None:
        """Spotify's clock at its latest response."""
        return self._session.server_time

    def get_profile(self) -> Json:
        return require_fields(self._api.me(), "id")

    def get_top_tracks(self, term: str, offset: int) -> Page:
        return parse_page(self._api.current_user_top_tracks(PAGE_SIZE, offset, term))

    def search_catalog(self, query: str, kind: str) -> list[Json]:
        response = require_fields(self._api.search(query, SMALL_PAGE_SIZE, type=kind), f"{kind}s")
        page = parse_page(response[f"{kind}s"])
        if page.total and not page.items:
            raise InconsistentResponseError
        return [item for item in page.items if item.get("id")]

    def get_artist(self, artist_id: str) -> Json:
        return require_fields(self._api.artist(artist_id), "id", "name")

    def get_releases(self, artist_id: str, offset: int) -> Page:
        return parse_page(
            self._api.artist_albums(
                artist_id, include_groups=RELEASE_GROUPS, limit=SMALL_PAGE_SIZE, offset=offset
            )
        )

    def get_album(self, album_id: str) -> Json:
        return require_fields(self._api.album(album_id, MARKET), "id")

    def get_albums(self, ids: Sequence[str]) -> list[Json | None]:
        return require_length(
            require_fields(self._api.albums(ids, MARKET), "albums")["albums"], len(ids)
        )

    def get_album_tracks(self, album_id: str, offset: int) -> Page:
        return parse_page(self._api.album_tracks(album_id, PAGE_SIZE, offset, MARKET))

    def get_track(self, track_id: str) -> Json:
        return require_fields(self._api.track(track_id), "id")

    def get_tracks(self, ids: Sequence[str]) -> list[Json | None]:
        return require_length(require_fields(self._api.tracks(ids), "tracks")["tracks"], len(ids))

    def get_followed_artists(self, after: str | None) -> tuple[Page, str | None]:
        response = require_fields(
            self._api.current_user_followed_artists(PAGE_SIZE, after), "artists"
        )["artists"]
        return parse_page(response), (response.get("cursors") or {}).get("after")

    def get_liked_tracks(self, offset: int) -> Page:
        return parse_page(self._api.current_user_saved_tracks(PAGE_SIZE, offset))

    def check_liked(self, ids: Sequence[str]) -> list[bool]:
        return [
            is_liked
            for batch in batched(ids, LIBRARY_BATCH_SIZE, strict=False)
            for is_liked in require_length(
                self._api.current_user_saved_tracks_contains(batch), len(batch)
            )
        ]

    def like_tracks(self, ids: Sequence[str]) -> None:
        self._api.current_user_saved_tracks_add(ids)

    def unlike_tracks(self, ids: Sequence[str]) -> None:
        for batch in batched(ids, LIBRARY_BATCH_SIZE, strict=False):
            self._api.current_user_saved_tracks_delete(batch)

    def get_playlists(self, offset: int) -> Page:
        return parse_page(self._api.current_user_playlists(PAGE_SIZE, offset))

    def get_playlist(self, playlist_id: str) -> Json:
        return require_fields(self._api.playlist(playlist_id), "id")

    def create_playlist(self, name: str) -> Json:
        response = self._api.current_user_playlist_create(
            name, public=False, description="Picked by library-bot"
        )
        return require_fields(response, "id")

    def get_playlist_items(self, playlist_id: str, offset: int) -> Page:
        return parse_page(self._api.playlist_items(playlist_id, limit=PAGE_SIZE, offset=offset))

    def add_to_playlist(self, playlist_id: str, ids: Sequence[str]) -> None:
        # spotipy's own method posts a bare array, not the documented object.
        payload: Any = {"uris": [f"spotify:track:{track_id}" for track_id in ids]}
        self._api._post(f"playlists/{playlist_id}/items", payload=payload)

    def remove_from_playlist(self, playlist_id: str, ids: Sequence[str]) -> None:
        for batch in batched(ids, PLAYLIST_BATCH_SIZE, strict=False):
            self._api.playlist_remove_all_occurrences_of_items(playlist_id, batch)
