"""ReccoBeats: audio features, Spotify's popularity, and catalogs for users without a login."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import median, median_low
from typing import Any, NotRequired, Required, TypedDict

from bot.clock import DAY, WEEK
from bot.model import FEATURE_RANGES, Artist, Json, Track
from bot.sources.service import Service

BATCH_SIZE = 40
PAGE_SIZE = 50
MAX_PAGE_COUNT = 200
MAX_LOOKUP_COUNT = 10_000
PROBE_TRACK_ID = "7pKfPomDEeI4TPT6EOYjn9"


class _Rows[T](TypedDict):
    content: list[T]


class _Page[T](_Rows[T]):
    totalPages: int


class _Artist(TypedDict):
    id: str
    name: str
    href: NotRequired[str | None]


class _Track(TypedDict, total=False):
    trackTitle: Required[str]
    href: str | None
    artists: list[_Artist] | None
    durationMs: int | None
    isrc: str | None
    popularity: float | None


class ReccoBeats(Service):
    name = "ReccoBeats"
    switch_key = url_key = "reccobeats"
    data_description = "track data"
    interval_seconds = 1.2
    burst_size = 30

    def get_features(self, ids: Iterable[str]) -> dict[str, dict[str, float]]:
        """Return the audio features for each known Spotify id or ISRC in `ids`."""
        return self._look_up(
            "features",
            filter(str.isalnum, ids),  # one malformed id would fail its whole batch
            self._fetch_features,
            batch_size=BATCH_SIZE,
            max_fetch_count=MAX_LOOKUP_COUNT,
        )

    def get_popularity(self, spotify_ids: Iterable[str]) -> dict[str, float]:
        rows = self._look_up(
            "popularity",
            spotify_ids,
            self._fetch_popularity,
            batch_size=BATCH_SIZE,
            lifetime=30 * DAY,
            max_fetch_count=MAX_LOOKUP_COUNT,
        )
        return {track_id: row["popularity"] for track_id, row in rows.items()}

    def search_artists(self, name: str) -> dict[Artist, str]:
        """Return the artists that match `name`, each with their ReccoBeats UUID."""
        return self._look_up_artists("/artist/search", searchText=name.strip(), size=PAGE_SIZE)

    def get_artists_by_id(self, spotify_id: str) -> dict[Artist, str]:
        """Return the artist with `spotify_id`, if there is one, with their ReccoBeats UUID."""
        return self._look_up_artists("/artist", ids=spotify_id)

    def get_artist_tracks(self, uuid: str) -> list[Track]:
        """Return the tracks of the artist `uuid`, guest appearances included, without albums."""

        def fetch_tracks() -> list[tuple[list[Any], float | None]]:
            tracks: list[_Track] = []
            for page_index in range(MAX_PAGE_COUNT):
                page = self._request_json(
                    _Page[_Track], f"/artist/{uuid}/track", page=page_index, size=PAGE_SIZE
                )
                tracks += page["content"]
                if page_index + 1 >= page["totalPages"]:
                    break
            return [(_parse_track(row).to_row(), row.get("popularity")) for row in tracks]

        return [
            Track.from_row(row).replace_attributes(popularity=popularity)
            for row, popularity in self._look_up_list("artist tracks", uuid, fetch_tracks, WEEK)
        ]

    def _send_probe(self) -> None:
        self._fetch_features([PROBE_TRACK_ID])

    def _look_up_artists(self, path: str, **params: object) -> dict[Artist, str]:
        def fetch_artists() -> list[list[str]]:
            response = self._request_optional_json(_Rows[_Artist], path, **params)
            rows = response["content"] if response else []
            return [[_parse_spotify_id(row), row["name"], row["id"]] for row in rows]

        rows = self._look_up_list("artists", repr(params), fetch_artists, WEEK)
        return {Artist(spotify_id, name): uuid for spotify_id, name, uuid in rows}

    def _fetch_features(self, ids: Sequence[str]) -> dict[str, dict[str, float]]:
        rows_by_id = defaultdict(list)
        for row in self._request_json(_Rows[Json], "/audio-features", ids=",".join(ids))["content"]:
            rows_by_id[_parse_spotify_id(row)].append(row)
            rows_by_id[str(row.get("isrc")).upper()].append(row)
        return {key: _merge_features(rows_by_id[key] or rows_by_id[key.upper()]) for key in ids}

    def _fetch_popularity(self, spotify_ids: Sequence[str]) -> dict[str, Json]:
        rows = self._request_json(_Rows[_Track], "/track", ids=",".join(spotify_ids))["content"]
        return {
            _parse_spotify_id(row): {"popularity": row["popularity"]}
            for row in rows
            if row.get("popularity") is not None
        }


def _parse_spotify_id(row: Mapping[str, object]) -> str:
    return str(row.get("href") or "").partition("?")[0].rpartition("/")[2]


def _merge_features(rows: Sequence[Json]) -> dict[str, float]:
    """Return the median of each feature's valid values. The `rows` of one ISRC can disagree."""
    features = {}
    for name, (low, high) in FEATURE_RANGES.items():
        numbers = (row[name] for row in rows if isinstance(row.get(name), int | float))
        if values := [number for number in numbers if low <= number <= high]:
            features[name] = (median_low if name in ("key", "mode") else median)(values)
    return features


def _parse_track(row: _Track) -> Track:
    artists = row.get("artists") or []
    return Track(
        _parse_spotify_id(row),
        row["trackTitle"],
        tuple(artist["name"] for artist in artists),
        tuple(map(_parse_spotify_id, artists)),
        duration_ms=row.get("durationMs"),
        isrc=row.get("isrc") or "",
    )
