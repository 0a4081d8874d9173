"""Deletes the entries that one run added, as far as they are still the bot's."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched
from typing import TYPE_CHECKING, NamedTuple

from bot.errors import BotError, ServiceUnavailableError, UnknownOutcomeError, UsageError
from bot.model import Track
from bot.songs.index import build_song_index
from bot.songs.lookup import find_songs, format_song_suggestions, require_single_song
from bot.spotify.client import LIBRARY_BATCH_SIZE
from bot.store.records import (
    OWNED_STATES,
    UNDOING_STATES,
    Run,
    RunState,
    Save,
    SaveState,
)
from bot.sync.reconcile import Reconciler
from bot.sync.writer import MAX_WRITE_ATTEMPT_COUNT, retry_unapplied_write
from bot.text import format_count

if TYPE_CHECKING:
    from bot.spotify.account import Destination


class UndoResult(NamedTuple):
    run: Run | None
    removed: list[Save]
    kept: list[Save]  # the user added these, or may have


def undo_saves(
    reconciler: Reconciler,
    run_id: int | None,
    song_query: str | None,
    dry_run: bool,
    warn: Callable[[str], None],
) -> UndoResult:
    """Undo the run `run_id`, or the latest with saves. With `song_query`, undo only that song."""
    ledger = reconciler.ledger
    runs = {run.id: run for run in ledger.get_runs()}
    if run_id is not None and run_id not in runs:
        raise UsageError(f"There is no run {run_id}. `bot history` lists the runs.")
    interrupted_ids = {save.id for save in ledger.get_saves() if save.state in UNDOING_STATES}
    library = reconciler.reconcile_library(None, warn)
    unverified_ids = {save.id for save in library.unverified_saves}
    saves = [
        save
        for save in ledger.get_saves()
        if run_id in (None, save.run) and save.destination_id not in library.deleted_ids
    ]
    if song_query is not None:
        saves = _find_song_saves(song_query, saves, run_id)
        run_id = max(saves, key=lambda save: (save.state in OWNED_STATES, save.run)).run
    elif run_id is None:
        # Repeating an interrupted undo must finish it, and not undo the preceding run as well.
        candidates = [save for save in saves if save.id in interrupted_ids] or [
            save for save in saves if _is_undoable(save, runs[save.run], save.id in unverified_ids)
        ]
        if not candidates:
            return UndoResult(None, [], [])
        run_id = max(save.run for save in candidates)
    run, saves = runs[run_id], [save for save in saves if save.run == run_id]

    if unseen_count := sum(
        s.id in unverified_ids or s.state == SaveState.ACKNOWLEDGED for s in saves
    ):
        warn(
            f"Spotify does not show {format_count(unseen_count, 'song')} of run {run.id}. Unless "
            f"you removed them, run `bot undo {run.id}` again later."
        )
    saves = [save for save in saves if save.id not in unverified_ids]
    copy_counts = Counter(track.id for track in library.playlists.get(run.destination_id, ()))
    saves = _adopt_duplicates(saves, copy_counts)
    owned_saves = [save for save in saves if save.state in OWNED_STATES]
    if not dry_run:
        with ledger.open_transaction():
            ledger.update_saves(saves)
            if song_query is None:
                ledger.close_run(run.id, RunState.UNDONE)
        for batch in batched(owned_saves, LIBRARY_BATCH_SIZE, strict=False):
            _delete_batch(reconciler, run, batch)
        save_ids = {save.id for save in saves}
        saves = [save for save in ledger.get_saves() if save.id in save_ids]
        undone_ids = {save.id for save in saves if save.state == SaveState.UNDONE}
        owned_saves = [save for save in owned_saves if save.id in undone_ids]
    kept_saves = [s for s in saves if s.state in (SaveState.ADOPTED, SaveState.UNCLAIMED)]
    return UndoResult(run, owned_saves, kept_saves)


def _is_undoable(save: Save, run: Run, is_unverified: bool) -> bool:
    """A run with an unresolved save counts once, so that `undo` does not skip to an older run."""
    if is_unverified or save.state in (SaveState.ACKNOWLEDGED, SaveState.UNCLAIMED):
        return run.state != RunState.UNDONE
    return save.state in OWNED_STATES or run.state == RunState.OPEN


def _find_song_saves(song_query: str, saves: Sequence[Save], run_id: int | None) -> list[Save]:
    """Return those of `saves` that are of the one song that `song_query` names."""
    tracks: list[Track] = [save.track for save in saves]
    tracks += (save.track._replace(id=save.stored_id) for save in saves if save.stored_id)
    if not (matches := find_songs(song_query, tracks)):
        subject = "The bot" if run_id is None else f"Run {run_id}"
        raise UsageError(
            f'{subject} did not save "{song_query}".{format_song_suggestions(song_query, tracks)} '
            "`bot history` lists the saves."
        )
    song = build_song_index([require_single_song(song_query, matches)])
    return [save for save in saves if song.find(save.track)]


def _adopt_duplicates(saves: Sequence[Save], copy_counts: Counter[str]) -> list[Save]:
    """Spotify deletes every copy of a track from a playlist, including the user's own."""
    return [
        save._replace(state=SaveState.ADOPTED)
        if save.state in OWNED_STATES and copy_counts[save.listed_id] > 1
        else save
        for save in saves
    ]


def _delete_batch(reconciler: Reconciler, run: Run, saves: Sequence[Save]) -> None:
    """Delete `saves`. A delete is idempotent, so one with an unknown outcome can be repeated."""
    destination = reconciler.account.get_destination(run.destination_id)
    send_delete = partial(_send_delete, reconciler, destination, {save.id for save in saves})
    for _ in range(MAX_WRITE_ATTEMPT_COUNT):
        saves = reconciler.read_back(
            destination, retry_unapplied_write(send_delete, reconciler.clock)
        )
        # This process watched the delete, so it and not the user removed the absent entries.
        gone_saves = [save for save in saves if save.state == SaveState.GONE]
        reconciler.ledger.set_save_state(gone_saves, SaveState.UNDONE)
        if not any(save.state == SaveState.SAVED for save in saves):
            break
    if remaining_count := sum(save.state in OWNED_STATES for save in saves):
        raise ServiceUnavailableError(
            f"Spotify still shows {format_count(remaining_count, 'song')} of run {run.id}. "
            "Run the same command later."
        )


def _send_delete(
    reconciler: Reconciler, destination: Destination, save_ids: set[int]
) -> list[Save]:
    """Send one delete for those of `save_ids` that a new read shows to be still the bot's."""
    ledger = reconciler.ledger
    tracks, unverified_saves = reconciler.reconcile_destination(destination)
    save_ids = save_ids - {save.id for save in unverified_saves}
    saves = _adopt_duplicates(
        [save for save in ledger.get_saves() if save.id in save_ids],
        Counter(track.id for track in tracks),
    )
    server_time = reconciler.account.client.server_time
    sent_saves = [
        save._replace(state=SaveState.UNDOING, server_time=server_time)
        for save in saves
        if save.state in OWNED_STATES
    ]
    ledger.update_saves([*saves, *sent_saves])
    try:
        destination.remove_tracks([save.listed_id for save in sent_saves])
    except UnknownOutcomeError:
        return sent_saves
    except BotError:
        ledger.set_save_state(sent_saves, SaveState.SAVED)
        raise
    ledger.set_save_state(sent_saves, SaveState.UNDO_ACKNOWLEDGED)
    return sent_saves
