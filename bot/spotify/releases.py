"""An artist's release listing, read with as few requests as possible.

Spotify lists albums, then singles, then compilations, newest first within each type. The page
that spans the last albums therefore shows both whether an album was added, which shifts them, and
the newest singles. `total` can be wrong, so it is only a reason to read more.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from bot.clock import HALF_YEAR, WEEK, Clock, format_date
from bot.errors import EmptyListingError, QuotaExhaustedError
from bot.model import Artist, Json, Release
from bot.spotify.client import SMALL_PAGE_SIZE, Client
from bot.spotify.responses import Page, parse_artists, parse_release
from bot.store.cache import Cache
from bot.store.quota import QuotaTracker
from bot.store.releases import ListingCursor

LISTING_NAMESPACE = "release listings"
PARTIAL_LISTING_NAMESPACE = "partial release listings"
# Up to this many albums, the first page also has room for two singles.
MAX_FIRST_PAGE_ALBUM_COUNT = SMALL_PAGE_SIZE - 2
OVERLAP_ALBUM_COUNT = 4


class ListingEntry(NamedTuple):
    release: Release
    is_own: bool  # False for a sampler, which is credited to "Various Artists"


class Listing(NamedTuple):
    """All of an artist's releases if `is_complete`, otherwise those on the pages that were read."""

    entries: list[ListingEntry]
    cursor: ListingCursor
    checked_at: float
    is_complete: bool

    @property
    def releases(self) -> list[Release]:
        return [entry.release for entry in self.entries if entry.is_own]


StopCondition = Callable[[Sequence[ListingEntry]], bool]


class ReleaseLister:
    """Never spends the last `reserved_units` of the daily budget."""

    def __init__(self, client: Client, cache: Cache, quota: QuotaTracker, clock: Clock) -> None:
        self.reserved_units = 0
        self._client = client
        self._cache = cache
        self._quota = quota
        self._clock = clock
        # By artist id and offset, so that a full read after a check repeats no request.
        self._pages: dict[str, dict[int, Page]] = defaultdict(dict)

    def get_cached_listing(self, artist: Artist) -> Listing | None:
        """Return the complete listing, however old, without a request."""
        if not (row := self._cache.get(LISTING_NAMESPACE, artist.id)):
            return None
        entries, cursor, checked_at, is_complete = row
        return Listing(_decode_entries(entries), ListingCursor(*cursor), checked_at, is_complete)

    def get_releases(self, artist: Artist, max_age: float = WEEK) -> list[Release]:
        """Return the releases that are out. A listing older than `max_age` is checked first."""
        now, listing = self._clock.now(), self.get_cached_listing(artist)
        if listing and now - listing.checked_at > max_age:
            known_ids = {entry.release.id for entry in listing.entries}
            self.check_listing(artist, listing.cursor, lambda release: release.id in known_ids)
            listing = self.get_cached_listing(artist)
        if not listing:
            self._cache_listing(artist, listing := self._read_from_start(artist, lambda _: False))
        today = format_date(now)
        return [release for release in listing.releases if release.release_date <= today]

    def check_listing(
        self,
        artist: Artist,
        cursor: ListingCursor | None,
        is_known: Callable[[Release], bool],
        read_first_page: bool = False,
    ) -> Listing:
        """Read the pages that can hold a release for which `is_known` is false; usually one.

        `cursor` is that of the previous check. `read_first_page` also finds an album that was
        added while another was withdrawn, which shifts nothing.
        """

        def has_known_single(entries: Sequence[ListingEntry]) -> bool:
            return any(
                release.group in ("single", "compilation") and is_known(release)
                for release, _ in entries
            )

        self._pages[artist.id].clear()
        listing = None
        if cursor and cursor.album_count > MAX_FIRST_PAGE_ALBUM_COUNT:
            listing = self._read_from_cursor(artist, cursor, has_known_single)
        if not listing:
            listing = self._read_from_start(artist, has_known_single)
        elif cursor and (read_first_page or listing.cursor[:2] != cursor[:2]):
            newest_albums = self._read_from_start(
                artist, lambda entries: any(is_known(release) for release, _ in entries)
            )
            listing = listing._replace(
                entries=_deduplicate_releases(newest_albums.entries, listing.entries)
            )

        if cursor and not listing.is_complete:
            unknown_count = sum(not is_known(release) for release, _ in listing.entries)
            if cursor.total is None:
                listing = listing._replace(cursor=listing.cursor._replace(total=None))
            elif (listing.cursor.total or 0) - cursor.total > unknown_count:
                listing = self._read_from_start(artist, lambda _: False)
        self._cache_listing(artist, listing)
        return listing

    def _cache_listing(self, artist: Artist, listing: Listing) -> None:
        """Merge a partial `listing` into the cached one, or evict that if the count is off."""
        if not listing.is_complete:
            if not (cached := self.get_cached_listing(artist)):
                return
            entries = _deduplicate_releases(cached.entries, listing.entries)
            total = None if cached.cursor.total is None else listing.cursor.total
            if total not in (None, len(entries)):
                self._cache.delete_entries(LISTING_NAMESPACE, artist.id)
                return
            cursor = listing.cursor._replace(total=total)
            listing = Listing(entries, cursor, listing.checked_at, is_complete=True)
        self._cache.put(LISTING_NAMESPACE, artist.id, listing, HALF_YEAR)

    def _read_from_cursor(
        self, artist: Artist, cursor: ListingCursor, should_stop: StopCondition
    ) -> Listing | None:
        """Return None if no album is left near `cursor`."""
        offset = cursor.album_count - OVERLAP_ALBUM_COUNT
        page = self._request_page(artist, offset)
        entries = _parse_entries(page.items, artist)
        if not any(release.group == "album" for release, _ in entries):
            return None
        if not should_stop(entries):
            for next_page in self._iterate_next_pages(artist, page, offset + len(entries)):
                entries += _parse_entries(next_page.items, artist)
                if should_stop(entries):
                    break
        cursor = _create_cursor(entries, offset, page.total)
        return Listing(entries, cursor, self._clock.now(), is_complete=False)

    def _read_from_start(self, artist: Artist, should_stop: StopCondition) -> Listing:
        """A read that the quota interrupts resumes after the last page that it received."""
        page = self._request_page(artist, 0)
        if not (entries := _parse_entries(page.items, artist)):
            raise _create_empty_listing_error(artist)
        total, is_complete = page.total, not _has_next_page(page, len(entries))
        if not (is_complete or should_stop(entries)):
            if partial := self._cache.get(PARTIAL_LISTING_NAMESPACE, artist.id):
                partial_entries = _decode_entries(partial[1])
                if partial[0] == total and partial_entries[: len(entries)] == entries:
                    entries = partial_entries
            try:
                for next_page in self._iterate_next_pages(artist, page, len(entries)):
                    entries += _parse_entries(next_page.items, artist)
                    if should_stop(entries) and _has_next_page(next_page, len(entries)):
                        break
                else:
                    is_complete = True
            except BaseException:
                self._cache.put(PARTIAL_LISTING_NAMESPACE, artist.id, [total, entries], 4 * WEEK)
                raise
            self._cache.delete_entries(PARTIAL_LISTING_NAMESPACE, artist.id)
        unique_entries = _deduplicate_releases(entries)
        if is_complete and total != len(unique_entries):
            total = None
        cursor = _create_cursor(entries, 0, total)
        return Listing(unique_entries, cursor, self._clock.now(), is_complete)

    def _iterate_next_pages(self, artist: Artist, page: Page, offset: int) -> Iterator[Page]:
        """Yield the pages after `page`, which ends at `offset`."""
        while _has_next_page(page, offset):
            if not (page := self._request_page(artist, offset)).items:
                # Either `total` is too high or the response is faulty. An overlap tells which.
                if not (page := self._request_page(artist, offset - 1)).items:
                    raise _create_empty_listing_error(artist)
                if not (page := page._replace(items=page.items[1:])).items:
                    return
            offset += len(page.items)
            yield page

    def _request_page(self, artist: Artist, offset: int) -> Page:
        if offset in self._pages[artist.id]:
            return self._pages[artist.id][offset]
        if self.reserved_units and not self._quota.has_spare_units(
            "artist_albums", self.reserved_units
        ):
            raise QuotaExhaustedError(
                "The refresh has spent its share of the daily budget quota.artist_albums. "
                "Progress is cached: a later run resumes."
            )
        if (page := self._client.get_releases(artist.id, offset)).items:
            self._pages[artist.id][offset] = page
        return page


def _has_next_page(page: Page, end_offset: int) -> bool:
    """A full page that ends beyond `total` shows that `total`, and so `next`, is too low."""
    is_total_low = page.total is not None and end_offset > page.total
    return page.has_more or (is_total_low and len(page.items) == SMALL_PAGE_SIZE)


def _create_cursor(
    entries: Sequence[ListingEntry], offset: int, total: int | None
) -> ListingCursor:
    """`entries` are consecutive, and the first one is at `offset` in the listing."""
    albums = [
        (offset + index + 1, release.id)
        for index, (release, _) in enumerate(entries)
        if release.group == "album"
    ]
    return ListingCursor(*max(albums, default=(0, "")), total)


def _create_empty_listing_error(artist: Artist) -> EmptyListingError:
    return EmptyListingError(
        f"Spotify returned an empty release listing for {artist.name}. Retry later, or omit the "
        "artist if they have no album or single of their own."
    )


def _deduplicate_releases(*groups: Sequence[ListingEntry]) -> list[ListingEntry]:
    return list({entry.release.id: entry for entries in groups for entry in entries}.values())


def _decode_entries(rows: Sequence[Sequence[Any]]) -> list[ListingEntry]:
    return [ListingEntry(Release(*fields), is_own) for fields, is_own in rows]


def _parse_entries(albums: Sequence[Json], artist: Artist) -> list[ListingEntry]:
    entries = []
    for album in albums:
        credited_ids = [credit.id for credit in parse_artists(album.get("artists") or [])]
        is_own = bool(album.get("id")) and (not credited_ids or artist.id in credited_ids)
        entries.append(ListingEntry(parse_release(album), is_own))
    return entries
