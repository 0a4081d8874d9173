"""Reads the destinations, and records in the ledger what was written and what the user changed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from bot.clock import DAY, Clock
from bot.errors import RequestRejectedError, TransientError
from bot.model import LibraryEntry, Track
from bot.songs.index import SongIndex, build_song_index
from bot.spotify.liked import LikedSongs
from bot.store.ledger import Ledger
from bot.store.records import (
    LIKED_SONGS,
    OWNED_STATES,
    PENDING_STATES,
    PRESENT_STATES,
    UNDOING_STATES,
    Block,
    Save,
    SaveState,
)
from bot.sync.transitions import (
    Observation,
    derive_saves,
    is_liked_after_save,
    is_write_window_open,
)
from bot.text import format_count

if TYPE_CHECKING:
    from bot.spotify.account import Account, Destination

POLL_DELAYS_SECONDS = (0.5, 1, 2, 4)  # together longer than the write window
EMPTY_CONFIRMATION_SECONDS = DAY
MIN_PROTECTED_LIKE_COUNT = 10
_ACTIVE_STATES = (*PENDING_STATES, *PRESENT_STATES)
_IN_FLIGHT_STATES = (SaveState.INTENDED, SaveState.ACKNOWLEDGED, *UNDOING_STATES)

_IndexLoader = Callable[[], SongIndex[LibraryEntry]]


class Library(NamedTuple):
    liked: list[Track]
    playlists: dict[str, list[Track]]  # by id: the destination, and those that hold saves
    deleted_ids: set[str]  # of playlists that held saves
    unverified_saves: Sequence[Save] = ()  # no reliable read shows whether the user removed them


class DestinationState(NamedTuple):
    tracks: list[Track]
    unverified_saves: list[Save]


class Reconciler:
    def __init__(self, account: Account, ledger: Ledger, clock: Clock) -> None:
        self.account = account
        self.ledger = ledger
        self.clock = clock

    def reconcile_library(
        self, destination: Destination | None, warn: Callable[[str], None]
    ) -> Library:
        """Reconcile Liked Songs, `destination` and every playlist that may hold a save."""
        previous_saves = self.ledger.get_saves()
        destinations: dict[str, Destination] = {LIKED_SONGS: self.account.liked}
        for save in previous_saves:
            if save.state in _ACTIVE_STATES:
                destinations[save.destination_id] = self.account.get_destination(
                    save.destination_id
                )
        if destination and destination.id:
            destinations[destination.id] = destination

        tracks_by_id, deleted_ids, unverified_saves = {}, set(), []
        for destination_id, current in destinations.items():
            state = (
                self.reconcile_destination(current)
                if current in (destination, self.account.liked)
                else self.reconcile_former_destination(current)
            )
            if not state:
                deleted_ids.add(destination_id)
                continue
            server_time = self.account.client.server_time
            recent_ids = {
                save.id
                for save in self._get_saves(current)
                if save.state in _IN_FLIGHT_STATES and is_write_window_open(save, server_time)
            }
            state = self._poll_destination(current, recent_ids, state)
            tracks_by_id[destination_id] = state.tracks
            unverified_saves += state.unverified_saves

        run_ids = {save.run for save in previous_saves if save.state in _IN_FLIGHT_STATES}
        self.report_pending_saves({*run_ids, *(save.run for save in previous_saves[-1:])}, warn)
        return Library(tracks_by_id.pop(LIKED_SONGS), tracks_by_id, deleted_ids, unverified_saves)

    def read_back(self, destination: Destination, saves: Sequence[Save]) -> list[Save]:
        """Poll `destination` until it shows the write of `saves`, and return their new records."""
        save_ids = {save.id for save in saves}
        self._poll_destination(destination, save_ids, self.reconcile_destination(destination))
        return [save for save in self._get_saves(destination) if save.id in save_ids]

    def report_pending_saves(self, run_ids: Collection[int], warn: Callable[[str], None]) -> None:
        """Warn about each of the runs `run_ids` that has saves which no read has shown."""
        tracks_by_run = defaultdict(list)
        for save in self.ledger.get_saves():
            if save.run in run_ids and save.state in PENDING_STATES:
                tracks_by_run[save.run].append(save.track)
        for run_id, tracks in tracks_by_run.items():
            warn(
                f"Run {run_id} has {format_count(len(tracks), 'unconfirmed save')}: not seen in "
                "Spotify, and not sent again, since you may have removed them. `bot block` lists "
                f"them, and `bot block --lift --run {run_id}` allows them again."
            )

    def reconcile_destination(self, destination: Destination) -> DestinationState:
        """Read `destination` once, and commit all consequences in one transaction."""
        ledger, snapshot = self.ledger, self.ledger.liked_snapshot
        previous_likes = snapshot.entries
        if isinstance(destination, LikedSongs):
            snapshot = destination.read_snapshot(snapshot)
            entries = snapshot.entries
        else:
            entries = destination.read_entries()
        is_reliable = self._check_empty_read(destination.id, is_empty=not entries)
        get_likes = cache(lambda: _build_entry_index(snapshot.entries))

        old_saves = self._get_saves(destination)
        observations = _observe_saves(destination, old_saves, entries, get_likes, is_reliable)
        batches = defaultdict(list)
        for save in old_saves:
            batches[save.batch].append(save)
        server_time = self.account.client.server_time
        saves = [
            save
            for batch in batches.values()
            for save in derive_saves(batch, [observations[s.id] for s in batch], server_time)
        ]
        old_saves_by_id = {save.id: save for save in old_saves}
        changed_saves = [save for save in saves if save != old_saves_by_id[save.id]]

        with ledger.open_transaction():
            ledger.update_saves(changed_saves)
            removed_tracks = [s.track for s in changed_saves if s.state == SaveState.REMOVED]
            if destination.id == LIKED_SONGS and is_reliable:
                removed_tracks += _find_removed_likes(previous_likes, entries, saves)
                saved_count = sum(save.state in OWNED_STATES for save in saves)
                ledger.set_value("own likes", len(entries) - saved_count)
                ledger.set_liked_snapshot(snapshot)
            elif destination.id == LIKED_SONGS:
                absent_keys = {
                    (s.listed_id, s.added_at) for s in saves if s.state not in PRESENT_STATES
                }
                entries = [e for e in previous_likes if (e.track.id, e.added_at) not in absent_keys]
            self._update_removal_blocks(removed_tracks, get_likes, destination.id == LIKED_SONGS)

        unverified_saves = [
            save
            for save in saves
            if save.state in PRESENT_STATES
            and not (observations[save.id].is_reliable or observations[save.id].has_track)
        ]
        return DestinationState([e.track for e in entries if e.track.title], unverified_saves)

    def reconcile_former_destination(self, destination: Destination) -> DestinationState | None:
        """Like `reconcile_destination`, but return None if `destination` was deleted."""
        try:
            return self.reconcile_destination(destination)
        except RequestRejectedError as error:
            if error.status == 404:  # deleting a playlist does not reject its songs
                return None
            if error.status != 403:
                raise
        saves = self._get_saves(destination)
        return DestinationState([], [save for save in saves if save.state in PRESENT_STATES])

    def _get_saves(self, destination: Destination) -> list[Save]:
        return [save for save in self.ledger.get_saves() if save.destination_id == destination.id]

    def _poll_destination(
        self, destination: Destination, save_ids: set[int], state: DestinationState
    ) -> DestinationState:
        for delay in POLL_DELAYS_SECONDS if save_ids else ():
            saves = self._get_saves(destination)
            if not any(save.id in save_ids and save.state in _IN_FLIGHT_STATES for save in saves):
                break
            self.clock.sleep(delay)
            state = self.reconcile_destination(destination)
        return state

    def _check_empty_read(self, destination_id: str, is_empty: bool) -> bool:
        """Return whether the read is reliable. An empty list is only if it stays empty for a day.

        Raises TransientError if an unreliable read hides many of the user's own likes.
        """
        name, now = f"{destination_id} empty since", self.clock.now()
        empty_since = min(self.ledger.get_value(name) or now, now) if is_empty else None
        self.ledger.set_value(name, empty_since)
        if empty_since is None or now - empty_since >= EMPTY_CONFIRMATION_SECONDS:
            return True
        like_count = self.ledger.get_value("own likes") or 0
        if destination_id == LIKED_SONGS and like_count >= MIN_PROTECTED_LIKE_COUNT:
            raise TransientError(
                f"Spotify returned an empty Liked Songs, which held {like_count:,} of your own "
                "likes. Retry later: the bot accepts the empty list after 24 hours."
            )
        return False

    def _update_removal_blocks(
        self, removed_tracks: Iterable[Track], get_likes: _IndexLoader, lift_liked: bool
    ) -> None:
        """Block the removed songs that are not liked. With `lift_liked`, unblock liked ones."""
        song_blocks = [
            (b, b.target) for b in self.ledger.get_blocks() if isinstance(b.target, Track)
        ]
        blocked_songs = build_song_index(track for _, track in song_blocks)
        removed_saves = SongIndex(
            (save.track, save)
            for save in self.ledger.get_saves()
            if save.state == SaveState.REMOVED
        )

        def is_liked(track: Track) -> bool:
            """A like that is older than a removed playlist save does not revoke the removal."""
            like = get_likes().find(track)
            return like is not None and all(
                is_liked_after_save(like, save) for save in removed_saves.find_all(track)
            )

        new_blocks = []
        for track in removed_tracks:
            if not (blocked_songs.find(track) or is_liked(track)):
                blocked_songs.add(track, track)
                new_blocks.append(Block(track, unliked=True))
        self.ledger.add_blocks(new_blocks)
        if lift_liked:
            self.ledger.delete_blocks(
                block for block, track in song_blocks if block.unliked and is_liked(track)
            )


def _build_entry_index(entries: Iterable[LibraryEntry]) -> SongIndex[LibraryEntry]:
    return SongIndex((entry.track, entry) for entry in entries)


def _observe_saves(
    destination: Destination,
    saves: Sequence[Save],
    entries: Sequence[LibraryEntry],
    get_likes: _IndexLoader,
    is_reliable: bool,
) -> dict[int, Observation]:
    """Return what `entries`, a read of `destination`, shows of each of `saves`, by save id."""
    if not saves:
        return {}
    index = get_likes() if destination.id == LIKED_SONGS else _build_entry_index(entries)
    closest_entries = {save.id: _find_closest_entry(save, index) for save in saves}
    listed_ids = {entry.track.id for entry in entries}
    # Spotify may list a track under an id and a title that the index cannot match.
    unlisted_ids = [
        save.track.id
        for save in saves
        if save.state in (*PRESENT_STATES, SaveState.INTENDED, SaveState.ACKNOWLEDGED)
        and save.listed_id not in listed_ids
    ]
    present_ids = listed_ids | destination.find_present_ids(unlisted_ids)
    # A null row may be a save whose track Spotify failed to load.
    null_row_dates = {
        entry.added_at for entry in entries if not entry.track.id and not entry.track.title
    }
    return {
        save.id: Observation(
            closest_entries[save.id],
            has_track=save.listed_id in present_ids or save.track.id in present_ids,
            like=None if closest_entries[save.id] else get_likes().find(save.track),
            is_reliable=is_reliable and save.added_at not in null_row_dates,
        )
        for save in saves
    }


def _find_closest_entry(save: Save, index: SongIndex[LibraryEntry]) -> LibraryEntry | None:
    """Prefer the entry with the timestamp of `save`, then with its id, then the oldest."""
    return min(
        index.find_all(save.track._replace(id=save.listed_id)),
        key=lambda e: (e.added_at != save.added_at, e.track.id != save.listed_id, e.added_at),
        default=None,
    )


def _find_removed_likes(
    previous: Sequence[LibraryEntry], current: Sequence[LibraryEntry], saves: Iterable[Save]
) -> list[Track]:
    """Return the tracks of `previous` that `current` lacks, other than the entries of `saves`."""
    if previous == current:
        return []
    current_ids = {entry.track.id for entry in current}
    save_keys = {(save.stored_id, save.added_at) for save in saves}
    return [
        track
        for track, added_at in previous
        if track.id and track.id not in current_ids and (track.id, added_at) not in save_keys
    ]
