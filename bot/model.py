"""The record types and constants that every layer shares."""

import re
from collections.abc import Mapping, Sequence
from operator import attrgetter
from types import MappingProxyType
from typing import Any, NamedTuple

Json = dict[str, Any]
TrackKey = tuple[str, str, tuple[str, ...]]

FEATURE_RANGES = {
    "danceability": (0, 1),
    "energy": (0, 1),
    "key": (0, 11),
    "loudness": (-100, 20),
    "mode": (0, 1),
    "speechiness": (0, 1),
    "acousticness": (0, 1),
    "instrumentalness": (0, 1),
    "liveness": (0, 1),
    "valence": (0, 1),
    "tempo": (0, 400),
}
FEATURES = tuple(FEATURE_RANGES)
TERMS = ("short_term", "medium_term", "long_term")
TOP_LIST_LENGTH = 100
MIN_TRACK_COUNT = 20  # the smallest taste that picking accepts


class TrackAttributes(NamedTuple):
    """Data that a file supplies or a source looks up for a track."""

    features: Mapping[str, float] = MappingProxyType({})
    popularity: float | None = None  # on Spotify's scale of 0 to 100
    release_count: int | None = None  # releases of the artist that contain the song
    genres: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()  # extracted from the lyrics
    neighbors: Sequence[tuple[str, str, float]] = ()  # credit, title and co-listening score


class Track(NamedTuple):
    """One edition of a song. An unknown value is empty or None, never zero or False."""

    id: str
    title: str
    artists: tuple[str, ...]
    artist_ids: tuple[str, ...] = ()  # parallel to `artists`, or shorter if ids are unknown
    album: str = ""
    album_id: str = ""
    album_group: str = ""
    album_artists: tuple[str, ...] = ()  # the release's credits
    album_artist_ids: tuple[str, ...] = ()
    year: int | None = None
    duration_ms: int | None = None
    isrc: str = ""
    playable: bool = True
    explicit: bool | None = None
    attributes: TrackAttributes = TrackAttributes()

    @property
    def artist(self) -> str:
        return self.artists[0] if self.artists else ""

    @property
    def artist_id(self) -> str:
        return self.artist_ids[0] if self.artist_ids else ""

    @property
    def features(self) -> Mapping[str, float]:
        return self.attributes.features

    @property
    def popularity(self) -> float | None:
        return self.attributes.popularity

    @property
    def key(self) -> TrackKey:
        """A hashable identity that also distinguishes table rows without an id."""
        return self.id, self.title, self.artists

    @property
    def credit(self) -> str:
        return ", ".join(self.artists)

    @property
    def label(self) -> str:
        return f'"{self.title}" by {self.artist}'

    @property
    def url(self) -> str | None:
        return f"https://open.spotify.com/track/{self.id}" if is_spotify_id(self.id) else None

    def replace_attributes(self, **attributes: Any) -> Track:
        return self._replace(attributes=self.attributes._replace(**attributes))

    def to_row(self) -> list[Any]:
        """Serialize the catalog fields, without `attributes`, as a JSON list for the cache."""
        return list(_get_catalog_fields(self))

    @staticmethod
    def from_row(row: list[Any]) -> Track:
        fields: list[Any] = [tuple(value) if type(value) is list else value for value in row]
        return Track(*fields)


_get_catalog_fields = attrgetter(*(name for name in Track._fields if name != "attributes"))


class TasteEntry(NamedTuple):
    """A track of the taste, with its position in a top list if it has one."""

    track: Track
    term: str = ""
    rank: int | None = None


class LibraryEntry(NamedTuple):
    """A track in Liked Songs or a playlist."""

    track: Track
    added_at: str = ""  # Spotify's ISO 8601 timestamp; empty if the response has none


class Artist(NamedTuple):
    id: str  # empty for an artist known only from a file
    name: str

    @property
    def key(self) -> str:
        return self.id or f"name:{self.name.casefold()}"

    @property
    def url(self) -> str | None:
        return f"https://open.spotify.com/artist/{self.id}" if is_spotify_id(self.id) else None


class Release(NamedTuple):
    id: str
    name: str
    group: str
    year: int | None
    release_date: str = ""  # "YYYY", "YYYY-MM" or "YYYY-MM-DD"

    @property
    def url(self) -> str:
        return f"https://open.spotify.com/album/{self.id}"


class Link(NamedTuple):
    kind: str
    id: str

    @property
    def description(self) -> str:
        """The kind with its article, such as "an album"."""
        return f"{'an' if self.kind[0] in 'ae' else 'a'} {self.kind}"


_ID = re.compile(r"[0-9A-Za-z]{22}")
_LINK = re.compile(
    r"(?:spotify:|(?:https?://)?open\.spotify\.com/(?:[\w-]+/)*?)"
    r"(track|album|artist|playlist|episode|show)[:/]([0-9A-Za-z]{22})(?![0-9A-Za-z])"
)


def is_spotify_id(text: str) -> bool:
    return bool(_ID.fullmatch(text))


def parse_link(text: str) -> Link | None:
    """Parse a Spotify share link or URI. Return None if `text` is neither."""
    match = _LINK.match(text.strip())
    return Link(match[1], match[2]) if match else None
