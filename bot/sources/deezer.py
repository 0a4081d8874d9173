"""Deezer: the ranks of an artist's top tracks, new ones included, and related artists."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from bot.clock import DAY, WEEK
from bot.errors import RateLimitError, ServiceUnavailableError
from bot.model import Track
from bot.songs.index import SongIndex
from bot.songs.names import make_name_key
from bot.sources.service import Service

MISS_CODE, QUOTA_CODE = 800, 4
QUOTA_WINDOW_SECONDS = 5
MAX_QUOTA_ATTEMPT_COUNT = 3
MAX_NAMESAKE_COUNT = 5


class _Error(TypedDict):
    code: int


class _Page[T](TypedDict, total=False):
    data: list[T]
    error: _Error


class _Name(TypedDict):
    name: str


class _Artist(_Name):
    id: int
    nb_fan: NotRequired[int]


class _Track(TypedDict):
    title: str
    rank: float


class Deezer(Service):
    """An artist is identified by a `name` and by `tracks` that are known to be theirs."""

    name = "Deezer"
    switch_key = url_key = "deezer"
    data_description = "popularity and related artists"
    interval_seconds = 0.12

    def get_ranks(self, name: str, tracks: Sequence[Track]) -> list[float | None]:
        """Return Deezer's rank, up to 1,000,000, for each of `tracks` in the artist's top 100."""
        artist_id = self._find_artist_id(name, tracks)
        return (
            self._match_top_tracks(artist_id, name, tracks) if artist_id else [None] * len(tracks)
        )

    def get_related_artists(self, name: str, tracks: Sequence[Track]) -> list[str]:
        """Return the names of up to 20 related artists, closest first."""
        if not (artist_id := self._find_artist_id(name, tracks)):
            return []

        def fetch_names() -> list[str]:
            rows = self._request_rows(_Page[_Name], f"/artist/{artist_id}/related", limit=20)
            return [row["name"] for row in rows]

        return self._look_up_list("related by id", str(artist_id), fetch_names, 30 * DAY)

    def _send_probe(self) -> None:
        self._search_artist_ids("John Lennon")

    def _find_artist_id(self, name: str, tracks: Sequence[Track]) -> int | None:
        """Among namesakes, select the one whose top tracks include the most of `tracks`."""
        artist_ids: list[int] = self._look_up_list(
            "artist ids", make_name_key(name), lambda: self._search_artist_ids(name), 30 * DAY
        )
        if len(artist_ids) < 2:
            return next(iter(artist_ids), None)
        match_counts = [
            sum(rank is not None for rank in self._match_top_tracks(artist_id, name, tracks))
            for artist_id in artist_ids
        ]
        return artist_ids[match_counts.index(max(match_counts))] if any(match_counts) else None

    def _search_artist_ids(self, name: str) -> list[int]:
        rows = self._request_rows(_Page[_Artist], "/search/artist", q=name)
        namesakes = [row for row in rows if make_name_key(row["name"]) == make_name_key(name)]
        namesakes.sort(key=lambda row: -row.get("nb_fan", 0))
        return [row["id"] for row in namesakes[:MAX_NAMESAKE_COUNT]]

    def _match_top_tracks(
        self, artist_id: int, name: str, tracks: Sequence[Track]
    ) -> list[float | None]:
        def fetch_ranks() -> list[tuple[str, float]]:
            rows = self._request_rows(_Page[_Track], f"/artist/{artist_id}/top", limit=100)
            return [(row["title"], row["rank"]) for row in rows if row["rank"] > 0]

        ranked_titles = self._look_up_list("ranks by id", str(artist_id), fetch_ranks, WEEK)
        ranks = SongIndex((Track("", title, (name,)), rank) for title, rank in ranked_titles)
        return [max(ranks.find_all(track), default=None) for track in tracks]

    def _request_rows[T](self, schema: type[_Page[T]], path: str, **params: object) -> list[T]:
        """Return the rows of a list endpoint. Deezer reports its errors with HTTP 200."""
        for _ in range(MAX_QUOTA_ATTEMPT_COUNT):
            page = self._request_json(schema, path, None, **params)
            if "data" in page:
                return page["data"]
            if "error" not in page:
                raise ServiceUnavailableError(
                    "The response of Deezer was not in the expected shape (no `data` or `error`)."
                )
            if (code := page["error"]["code"]) == MISS_CODE:
                return []
            if code != QUOTA_CODE:
                raise ServiceUnavailableError(f"Deezer rejected a request (error code {code}).")
            self._clock.sleep(QUOTA_WINDOW_SECONDS * self._config.services.pace)
        raise RateLimitError("Deezer's request quota is exhausted.")
