"""Artists, releases and tracks, read with minimal quota. Empty results are not cached."""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from typing import Any

from bot.clock import DAY, HALF_YEAR, WEEK, Clock
from bot.errors import RequestRejectedError, UsageError
from bot.model import Artist, Json, Release, Track
from bot.songs.names import find_exact_matches, fold_text
from bot.spotify.client import PAGE_SIZE, Client, read_items
from bot.spotify.releases import ReleaseLister
from bot.spotify.responses import (
    InconsistentResponseError,
    Page,
    parse_artists,
    parse_page,
    parse_release,
    parse_track,
)
from bot.store.cache import Cache
from bot.store.quota import QuotaTracker
from bot.store.records import Album

ALBUM_BATCH_SIZE = 20
MAX_QUERY_LENGTH = 200


class Catalog:
    def __init__(
        self, client: Client, cache: Cache, quota: QuotaTracker, clock: Clock, account: str
    ) -> None:
        self._client = client
        self._cache = cache
        self._quota = quota
        self.releases = ReleaseLister(client, cache, quota, clock)
        # Which tracks are playable depends on the account's country.
        self._album_namespace = f"albums/{account}"

    def search_artists(self, name: str) -> list[Artist]:
        query = " ".join(name.split())[:MAX_QUERY_LENGTH]
        if not (rows := self._cache.get("artist search", fold_text(query))) and (
            rows := parse_artists(self._client.search_catalog(query, "artist"))
        ):
            lifetime = HALF_YEAR if find_exact_matches(name, rows) else WEEK
            self._cache.put("artist search", fold_text(query), rows, lifetime)
        return [Artist(*row) for row in rows]

    def search_tracks(self, text: str) -> list[Track]:
        query = text[:MAX_QUERY_LENGTH]

        def fetch_rows() -> list[Any]:
            return [parse_track(i).to_row() for i in self._client.search_catalog(query, "track")]

        return [*map(Track.from_row, self._get_rows("track search", fold_text(query), fetch_rows))]

    def get_artist(self, artist_id: str) -> Artist:
        return Artist(artist_id, self._get_entity("artist", artist_id)["name"])

    def get_album(self, album_id: str) -> Album:
        album = self._get_entity("album", album_id)
        artist = next(iter(parse_artists(album.get("artists") or [])), Artist("", ""))
        return Album(album["id"], album.get("name") or "", artist)

    def get_track(self, track_id: str) -> Track:
        return parse_track(self._get_entity("track", track_id))

    def get_sample_releases(self, artist: Artist) -> list[Release]:
        """Return the first page of releases of `artist`, to distinguish it from namesakes."""

        def fetch_rows() -> list[Any]:
            return [*map(parse_release, self._client.get_releases(artist.id, 0).items)]

        return [*map(Release._make, self._get_rows("some releases", artist.id, fetch_rows))]

    def read_tracks(
        self, releases: Sequence[Release], on_progress: Callable[[int, int], None]
    ) -> list[Track]:
        """Return the tracks of `releases`. `on_progress` gets the completed and total counts."""
        ids = [release.id for release in releases]
        rows_by_album = self._cache.get_many(self._album_namespace, ids)
        missing_ids = [album_id for album_id in ids if album_id not in rows_by_album]
        for album_id, album in self._fetch_entities("albums", missing_ids, ALBUM_BATCH_SIZE):
            rows = rows_by_album[album_id] = self._read_album_rows(album) if album else []
            if rows or not album:
                # An announced album is unplayable until its release date.
                is_playable = any(Track.from_row(row).playable for row in rows)
                lifetime = HALF_YEAR if is_playable else WEEK
                self._cache.put(self._album_namespace, album_id, rows, lifetime)
            on_progress(len(rows_by_album), len(ids))
        return [Track.from_row(row) for album_id in ids for row in rows_by_album[album_id]]

    def read_isrcs(self, ids: Sequence[str], max_count: int) -> dict[str, str]:
        """Return ISRCs by track id. Lookups beyond `max_count` or half the budget wait a day."""
        isrcs = self._cache.get_many("isrcs", ids)
        is_rate_limited = "tracks" in self._quota.get_rate_limits()
        budget = 0 if is_rate_limited else self._quota.get_remaining_units("tracks") // 2
        lookup_count = min(max_count, budget)
        missing_ids = [track_id for track_id in ids if track_id not in isrcs]
        self._cache.put_many("isrcs", dict.fromkeys(missing_ids[lookup_count:], ""), DAY)
        for id_, track in self._fetch_entities("tracks", missing_ids[:lookup_count], PAGE_SIZE):
            isrcs[id_] = parse_track(track or {}).isrc
            self._cache.put("isrcs", id_, isrcs[id_], HALF_YEAR if track else DAY)
        return isrcs

    def _get_rows(self, namespace: str, key: str, fetch_rows: Callable[[], list[Any]]) -> list[Any]:
        """Return the cached rows, or fetch them and cache them for a week unless there are none."""
        rows: list[Any] = self._cache.get(namespace, key)
        if not rows and (rows := fetch_rows()):
            self._cache.put(namespace, key, rows, WEEK)
        return rows

    def _get_entity(self, kind: str, id_: str) -> Json:
        if cached_entity := self._cache.get(f"{kind} links", id_):
            return dict(cached_entity)
        try:
            entity: Json = getattr(self._client, f"get_{kind}")(id_)
        except RequestRejectedError as error:
            if error.status not in (400, 404):
                raise
            raise UsageError(
                f"Spotify has no {kind} with the id {id_}. Copy the link again."
            ) from None
        self._cache.put(f"{kind} links", id_, entity, HALF_YEAR)
        return entity

    def _read_album_rows(self, album: Json) -> list[list[object]]:
        def get_page(offset: int) -> Page:
            if offset == 0 and album.get("tracks"):
                return parse_page(album["tracks"])
            return self._client.get_album_tracks(album["id"], offset)

        items = read_items(get_page).items
        if not items and album.get("total_tracks"):
            raise InconsistentResponseError
        return [parse_track(item, album).to_row() for item in items if item.get("id")]

    def _fetch_entities(
        self, kind: str, ids: Sequence[str], batch_size: int
    ) -> Iterator[tuple[str, Json | None]]:
        """Yield (id, entity) for the "albums" or "tracks" `ids`, with None after a 404.

        An id that a batch response omits, or whose batch Spotify rejects, is requested singly.
        """
        client = self._client
        get_batch, get_entity = (
            (client.get_albums, client.get_album)
            if kind == "albums"
            else (client.get_tracks, client.get_track)
        )
        for batch in batched(ids, batch_size, strict=False):
            entities: list[Json | None] = [None] * len(batch)
            is_within_budget = len(batch) <= self._quota.get_remaining_units(kind)
            if is_within_budget and not self._cache.get("no batches", kind):
                try:
                    entities = get_batch(batch)
                except RequestRejectedError as error:
                    if error.status not in (403, 404):
                        raise
                    self._cache.put("no batches", kind, True, DAY)
            for id_, entity in zip(batch, entities, strict=True):
                try:
                    entity = entity or get_entity(id_)
                except RequestRejectedError as error:
                    if error.status != 404:
                        raise
                yield id_, entity
