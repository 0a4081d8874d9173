"""The three providers of an artist's tracks: Spotify, a file and ReccoBeats."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple, Protocol

from bot.errors import BotError, ServiceUnavailableError, UsageError
from bot.model import Artist, Release, Track
from bot.songs.names import make_name_key
from bot.songs.releases import ReleaseKey, can_contain_candidates, get_release_key

if TYPE_CHECKING:
    from bot.sources.reccobeats import ReccoBeats
    from bot.spotify.catalog import Catalog


class TrackListing(NamedTuple):
    tracks: list[Track]
    unread_release_count: int = 0  # releases that cannot contain a candidate
    release_sizes: Mapping[ReleaseKey, int] = MappingProxyType({})  # with other artists' tracks


class CatalogProvider(Protocol):
    name: str
    accepts_ids: bool  # whether `list_tracks` accepts a Spotify id without a search

    def search_artists(self, name: str) -> list[Artist]: ...

    def get_artist(self, artist_id: str) -> Artist: ...

    def get_sample_titles(self, artist: Artist) -> list[str]:
        """Return release or track titles that distinguish `artist` from namesakes."""

    def list_tracks(self, artist: Artist, allowed_versions: Collection[str]) -> TrackListing:
        """May skip releases whose version types are not all in `allowed_versions`."""


class SpotifyProvider:
    name = "Spotify"
    accepts_ids = True

    def __init__(
        self,
        catalog: Catalog,
        report_progress: Callable[[str, int, int], None],
        get_releases: Callable[[Artist], list[Release]] | None = None,
    ) -> None:
        """`get_releases` replaces the catalog's release listing."""
        self._catalog = catalog
        self._report_progress = report_progress
        self._get_releases = get_releases or catalog.releases.get_releases

    def search_artists(self, name: str) -> list[Artist]:
        return self._catalog.search_artists(name)

    def get_artist(self, artist_id: str) -> Artist:
        return self._catalog.get_artist(artist_id)

    def get_sample_titles(self, artist: Artist) -> list[str]:
        return [release.name for release in self._catalog.get_sample_releases(artist)]

    def list_tracks(self, artist: Artist, allowed_versions: Collection[str]) -> TrackListing:
        releases = self._get_releases(artist)
        eligible = [item for item in releases if can_contain_candidates(item, allowed_versions)]
        progress = partial(self._report_progress, f"Reading {artist.name}")
        return TrackListing(
            self._catalog.read_tracks(eligible, progress), len(releases) - len(eligible)
        )


class FileProvider:
    accepts_ids = False

    def __init__(self, name: str, tracks: list[Track]) -> None:
        self.name = name
        self.tracks = tracks
        self._release_sizes = Counter(map(get_release_key, tracks))
        self._tracks_by_artist: dict[str, list[Track]] = defaultdict(list)
        self._artists: dict[str, Artist] = {}
        for track in tracks:
            for key, artist_name in {make_name_key(name): name for name in track.artists}.items():
                self._tracks_by_artist[key].append(track)
                self._artists.setdefault(key, Artist("", artist_name))

    def has_artist(self, name: str) -> bool:
        return make_name_key(name) in self._artists

    def search_artists(self, name: str) -> list[Artist]:
        artist = self._artists.get(make_name_key(name))
        return [artist] if artist else list(self._artists.values())

    def get_artist(self, artist_id: str) -> Artist:
        raise UsageError(f"{self.name} lists artists by name. Give the name, not a link.")

    def get_sample_titles(self, artist: Artist) -> list[str]:
        return [track.album or track.title for track in self.list_tracks(artist, ()).tracks]

    def list_tracks(self, artist: Artist, allowed_versions: Collection[str]) -> TrackListing:
        return TrackListing(
            self._tracks_by_artist[make_name_key(artist.name)], 0, self._release_sizes
        )


class ReccoBeatsProvider:
    name = "ReccoBeats"
    accepts_ids = False

    def __init__(self, source: ReccoBeats, warn: Callable[[str], None]) -> None:
        self._source = source
        self._warn = warn
        self._uuids: dict[Artist, str] = {}

    def search_artists(self, name: str) -> list[Artist]:
        return self._store_uuids(self._source.search_artists(name))

    def get_artist(self, artist_id: str) -> Artist:
        if not (artists := self._store_uuids(self._source.get_artists_by_id(artist_id))):
            raise UsageError(f"ReccoBeats has no artist with the id {artist_id}. Give the name.")
        return artists[0]

    def get_sample_titles(self, artist: Artist) -> list[str]:
        return [track.title for track in self.list_tracks(artist, ()).tracks]

    def list_tracks(self, artist: Artist, allowed_versions: Collection[str]) -> TrackListing:
        self._warn(
            "With no login, the catalog comes from ReccoBeats. It names no albums, so version "
            "filtering is weaker: a live take with a plain title can pass."
        )
        if not (tracks := self._source.get_artist_tracks(self._uuids[artist])):
            self._require_source()
        return TrackListing(tracks)

    def _store_uuids(self, uuids: dict[Artist, str]) -> list[Artist]:
        if not uuids:
            self._require_source()
        self._uuids |= uuids
        return list(uuids)

    def _require_source(self) -> None:
        if not self._source.enabled:
            raise BotError(
                "With no login the catalog comes from ReccoBeats, but sources.reccobeats is "
                "false. Give --catalog, or run `bot login`."
            )
        if self._source.failure:
            raise ServiceUnavailableError(
                "Without ReccoBeats there is no catalog. Retry later, or give --catalog."
            )
