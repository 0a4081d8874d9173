"""Saves picks: check the destination, record the intent, write once, and read back."""

import logging
from collections.abc import Callable, Sequence
from itertools import batched, chain, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from bot.clock import Clock
from bot.errors import BotError, ServiceUnavailableError, UnknownOutcomeError, WriteNotAppliedError
from bot.model import Artist, Track
from bot.songs.editions import Song
from bot.songs.index import build_song_index
from bot.spotify.client import LIBRARY_BATCH_SIZE
from bot.spotify.liked import LikedSongs
from bot.spotify.playlists import Playlist
from bot.store.records import (
    PENDING_STATES,
    PRESENT_STATES,
    Run,
    RunState,
    Save,
    SaveState,
)
from bot.sync.reconcile import POLL_DELAYS_SECONDS, Reconciler
from bot.text import format_count

if TYPE_CHECKING:
    from bot.spotify.account import Destination

MAX_WRITE_ATTEMPT_COUNT = 3

log = logging.getLogger(__name__)


class PlannedSave(NamedTuple):
    song: Song
    method: str
    reasons: list[str]
    artist: Artist | None  # the artist that it was picked for; None in a pool

    @property
    def track(self) -> Track:
        return self.song.track


class SavePlan(NamedTuple):
    command: str
    destination: Destination
    picks: Sequence[PlannedSave]
    resumed_run: Run | None = None
    pending_artists: Sequence[Artist] = ()  # the run stays open until all are ranked
    ranked_artists: Sequence[Artist] = ()
    is_complete: bool = True


class SaveResult(NamedTuple):
    run_id: int | None
    saved_ids: frozenset[str] = frozenset()  # of the picks that were read back
    error: BotError | None = None


def find_present_songs(
    destination: Destination, songs: Sequence[Song], dry_run: bool = False
) -> set[str]:
    """Return the preferred track ids of those `songs` that `destination` holds in any edition.

    Other editions that an earlier call found absent are skipped: a like added since then is on the
    first page of Liked Songs. With `dry_run`, they only fill the spare capacity of one request.
    """
    skipped_ids = destination.checked_ids if isinstance(destination, LikedSongs) else set()
    editions = chain.from_iterable(zip_longest(*(song.tracks[1:] for song in songs)))
    ids = [song.track.id for song in songs]
    ids += (track.id for track in editions if track and track.url and track.id not in skipped_ids)
    if dry_run:
        del ids[max(len(songs), LIBRARY_BATCH_SIZE) :]
    present_ids = destination.find_present_ids(ids)
    return {song.track.id for song in songs if any(t.id in present_ids for t in song.tracks)}


def save_picks(plan: SavePlan, reconciler: Reconciler, warn: Callable[[str], None]) -> SaveResult:
    """Save the picks of `plan` as one run. A failure in mid-run is returned, not raised."""
    ledger, destination = reconciler.ledger, plan.destination
    if plan.command == "add-artist" and not (
        plan.pending_artists and (destination.id or plan.picks)
    ):
        return SaveResult(None)
    new_playlist = None
    if plan.picks and isinstance(destination, Playlist) and not destination.id:
        new_playlist = destination
        retry_unapplied_write(lambda: _create_playlist(reconciler, destination), reconciler.clock)
    with ledger.open_transaction():
        run = plan.resumed_run or ledger.start_run(plan.command, destination.id, destination.name)
        ledger.set_run_artists(run.id, (artist.key for artist in plan.pending_artists), done=False)

    error = None
    try:
        if new_playlist:  # Spotify may ignore `public: false`, and still echo it
            reconciler.account.check_visibility(new_playlist, warn)
        for batch in batched(plan.picks, LIBRARY_BATCH_SIZE, strict=False):
            _save_batch(reconciler, destination, run.id, batch, warn)
    except BotError as failure:
        error = failure
    else:
        with ledger.open_transaction():
            done_keys = (a.key for a in plan.pending_artists if a in plan.ranked_artists)
            ledger.set_run_artists(run.id, done_keys, done=True)
            if plan.is_complete and all(
                is_done for run_id, _, is_done in ledger.get_run_artists() if run_id == run.id
            ):
                ledger.close_run(run.id, RunState.DONE)
    reconciler.report_pending_saves({run.id}, warn)
    saved_ids = frozenset(
        s.track.id for s in ledger.get_saves() if s.run == run.id and s.state == SaveState.SAVED
    )
    log.info("run %d: %s in %s", run.id, format_count(len(saved_ids), "song"), destination.id)
    return SaveResult(run.id, saved_ids, error)


def retry_unapplied_write[T](attempt_write: Callable[[], T], clock: Clock) -> T:
    """Call `attempt_write` again after each WriteNotAppliedError. It must recheck its premises."""
    for _ in range(MAX_WRITE_ATTEMPT_COUNT - 1):
        try:
            return attempt_write()
        except WriteNotAppliedError as error:
            clock.sleep(error.retry_delay)
    return attempt_write()


def _create_playlist(reconciler: Reconciler, playlist: Playlist) -> None:
    try:
        playlist.create()
    except UnknownOutcomeError:  # a second request could create a second playlist
        for delay in POLL_DELAYS_SECONDS:
            reconciler.clock.sleep(delay)
            if playlist_id := reconciler.account.find_playlist(playlist.name).id:
                playlist.id = playlist_id
                return
        raise


def _save_batch(
    reconciler: Reconciler,
    destination: Destination,
    run_id: int,
    picks: Sequence[PlannedSave],
    warn: Callable[[str], None],
) -> None:
    """Write `picks` in one request. Raises unless a read shows that it was applied."""
    ledger = reconciler.ledger

    def attempt_write() -> tuple[list[Save], str]:
        new_saves = [
            Save(pick.track, pick.method, (*pick.reasons,), pick.artist.key if pick.artist else "")
            for pick in _filter_available_picks(reconciler, destination, picks, warn)
        ]
        if not new_saves:
            return [], ""
        saves = ledger.record_intent(run_id, new_saves, reconciler.account.client.server_time)
        try:
            destination.add_tracks([save.track.id for save in saves])
        except UnknownOutcomeError as error:
            return saves, f"The outcome of the write is unknown. {error}"
        except BotError:
            ledger.set_save_state(saves, SaveState.FAILED)
            raise
        ledger.set_save_state(saves, SaveState.ACKNOWLEDGED)
        return saves, "Spotify accepted the write, but does not show it yet. Retry later."

    saves, failure_message = retry_unapplied_write(attempt_write, reconciler.clock)
    if saves and all(s.state in PENDING_STATES for s in reconciler.read_back(destination, saves)):
        raise ServiceUnavailableError(failure_message)


def _filter_available_picks(
    reconciler: Reconciler,
    destination: Destination,
    picks: Sequence[PlannedSave],
    warn: Callable[[str], None],
) -> list[PlannedSave]:
    """Return `picks` without the songs that the user added or removed since they were selected."""
    ledger = reconciler.ledger
    editions = build_song_index(track for pick in picks for track in pick.song.tracks)
    other_ids = {
        save.destination_id
        for save in ledger.get_saves()
        if save.state in PRESENT_STATES and editions.find(save.track)
    } - {destination.id}
    tracks: list[Track] = []
    for destination_id in other_ids:
        other = reconciler.account.get_destination(destination_id)
        if state := reconciler.reconcile_former_destination(other):
            tracks += (save.track for save in state.unverified_saves)
    tracks += reconciler.reconcile_destination(destination).tracks
    tracks += (block.target for block in ledger.get_blocks() if isinstance(block.target, Track))
    unavailable_songs = build_song_index(tracks)
    present_ids = find_present_songs(destination, [pick.song for pick in picks])
    available_picks = []
    for pick in picks:
        if pick.track.id in present_ids or unavailable_songs.find(*pick.song.tracks):
            warn(f"Skipped {pick.track.label}: you added or removed it during this run.")
        else:
            available_picks.append(pick)
    return available_picks
