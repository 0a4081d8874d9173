"""Liked Songs. A read updates the previous snapshot with as few pages as possible."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from bot.clock import DAY, WEEK, Clock
from bot.model import LibraryEntry
from bot.spotify.client import PAGE_SIZE, Client, read_items
from bot.spotify.responses import InconsistentResponseError, parse_track
from bot.store.cache import Cache
from bot.store.records import LIKED_SONGS, LikedSnapshot, decode_entry, encode_entry

FULL_READ_INTERVAL_SECONDS = 90 * DAY
_PARTIAL_READ_NAMESPACE = "unfinished liked"


class LikedSongs:
    id = LIKED_SONGS
    name = "Liked Songs"
    url = None

    def __init__(
        self,
        client: Client,
        cache: Cache,
        clock: Clock,
        account_id: str,
        on_progress: Callable[[int, int], None],
    ) -> None:
        self._client = client
        self._cache = cache
        self._clock = clock
        self._account_id = account_id
        self._on_progress = on_progress
        self.checked_ids: set[str] = set()  # those that `find_present_ids` found absent

    def read_snapshot(self, previous: LikedSnapshot) -> LikedSnapshot:
        """Return the complete current list, using `previous` to skip pages that are unchanged."""
        now = self._clock.now()
        with suppress(InconsistentResponseError):  # retried once, without `previous`
            head, total = self._read_page(0, None)
            if previous.entries and 0 <= now - previous.read_at < FULL_READ_INTERVAL_SECONDS:
                return previous._replace(entries=self._read_changes(head, total, previous.entries))
            return LikedSnapshot(self._read_remaining_pages(head, total), now)
        return LikedSnapshot(self._read_remaining_pages(*self._read_page(0, None)), now)

    def find_present_ids(self, ids: Sequence[str]) -> set[str]:
        """Ask Spotify which of `ids` are liked. It also knows those listed under another id."""
        flags = self._client.check_liked(ids)
        present_ids = {id_ for id_, is_liked in zip(ids, flags, strict=True) if is_liked}
        self.checked_ids = self.checked_ids.union(ids) - present_ids
        return present_ids

    def add_tracks(self, ids: Sequence[str]) -> None:
        self._client.like_tracks(ids)

    def remove_tracks(self, ids: Sequence[str]) -> None:
        self._client.unlike_tracks(ids)

    def _read_page(self, offset: int, total: int | None) -> tuple[list[LibraryEntry], int]:
        page = read_items(self._client.get_liked_tracks, offset, PAGE_SIZE, total)
        if page.total is None:
            raise InconsistentResponseError
        entries = (
            LibraryEntry(parse_track(item.get("track") or {}), item.get("added_at") or "")
            for item in page.items
        )
        # Reduced to the stored fields, so that an unchanged entry equals the snapshot's.
        return [decode_entry(encode_entry(entry)) for entry in entries], page.total

    def _read_remaining_pages(self, entries: list[LibraryEntry], total: int) -> list[LibraryEntry]:
        """Extend the first page, `entries`, to `total`. An interrupted read resumes next time."""
        partial_read = self._cache.get(_PARTIAL_READ_NAMESPACE, self._account_id)
        if partial_read:
            self._cache.delete_entries(_PARTIAL_READ_NAMESPACE, self._account_id)
            cached_entries = [*map(decode_entry, partial_read["rows"])]
            if partial_read["total"] == total and cached_entries[: len(entries)] == entries:
                entries = cached_entries
        try:
            while len(entries) < total:
                self._on_progress(len(entries), total)
                entries += self._read_page(len(entries), total)[0]
        except BaseException:
            partial_read = {"total": total, "rows": [*map(encode_entry, entries)]}
            self._cache.put(_PARTIAL_READ_NAMESPACE, self._account_id, partial_read, WEEK)
            raise
        self._on_progress(total, total)
        return entries

    def _read_changes(
        self, head: list[LibraryEntry], total: int, previous: list[LibraryEntry]
    ) -> list[LibraryEntry]:
        """New likes are at the top. Below them is `previous`, without the removed entries."""
        indexes = {_get_key(entry): index for index, entry in enumerate(previous) if entry.track.id}
        while len(head) < total and _get_key(head[-1]) not in indexes:
            head += self._read_page(len(head), total)[0]
        if len(head) == total:
            return head
        head_ids = {entry.track.id for entry in head if entry.track.id}
        tail = previous[indexes[_get_key(head[-1])] + 1 :]
        tail = [entry for entry in tail if entry.track.id not in head_ids]
        return head + self._find_remaining_entries(tail, len(head), total, total)

    def _find_remaining_entries(
        self, previous: list[LibraryEntry], start: int, end: int, total: int
    ) -> list[LibraryEntry]:
        """Return the entries of `previous` that now fill offsets `start` to `end`, by bisection."""
        if len(previous) == end - start or start == end:
            return previous[: end - start]
        if len(previous) < end - start:
            raise InconsistentResponseError
        middle = max(start, (start + end - PAGE_SIZE) // 2)
        page = self._read_page(middle, total)[0][: end - middle]
        keys = [*map(_get_key, previous)]
        first_key, last_key = _get_key(page[0]), _get_key(page[-1])
        if keys.count(first_key) != 1 or keys.count(last_key) != 1:
            raise InconsistentResponseError
        above, below = previous[: keys.index(first_key)], previous[keys.index(last_key) + 1 :]
        return [
            *self._find_remaining_entries(above, start, middle, total),
            *page,
            *self._find_remaining_entries(below, middle + len(page), end, total),
        ]


def _get_key(entry: LibraryEntry) -> tuple[str, str]:
    return entry.track.id, entry.added_at
