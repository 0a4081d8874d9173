"""How much of an interrupted run remains to be done."""

from collections import Counter
from typing import NamedTuple

from bot.clock import DAY, HOUR
from bot.model import Artist
from bot.store.ledger import Ledger
from bot.store.records import Run, RunState, SaveState

_UNKNOWN_STATES = (SaveState.INTENDED, SaveState.UNCONFIRMED)


class ArtistProgress(NamedTuple):
    resumed_run: Run | None
    pick_counts: dict[Artist, int]  # without the artists that are already added


def get_artist_progress(
    ledger: Ledger, destination_id: str, artists: list[Artist], pick_count: int, more: bool
) -> ArtistProgress:
    """Return how many songs `add-artist` still has to save for each of `artists`."""
    runs = {run.id: run for run in ledger.get_runs() if run.destination_id == destination_id}
    entries = [entry for entry in ledger.get_run_artists() if entry[0] in runs]
    latest_entries = {key: (runs[run], is_done) for run, key, is_done in entries}
    unfinished_runs = {
        artist: entry[0]
        for artist in artists
        if (entry := latest_entries.get(artist.key))
        and entry[0].state == RunState.OPEN
        and not entry[1]
    }
    resumed_run = max(unfinished_runs.values(), default=None)
    save_counts = Counter(
        (save.run, save.artist_key)
        for save in ledger.get_saves()
        if save.run in runs and save.state not in _UNKNOWN_STATES
        if save.state == SaveState.SAVED or runs[save.run].state != RunState.UNDONE
    )
    pick_counts = {}
    for artist in artists:
        finished_runs = {
            run
            for run, key, is_done in entries
            if is_done and key == artist.key and save_counts[run, key]
        }
        if artist in unfinished_runs:
            pick_counts[artist] = pick_count - save_counts[unfinished_runs[artist].id, artist.key]
        elif not finished_runs or (more and not (resumed_run and resumed_run.id in finished_runs)):
            pick_counts[artist] = pick_count
    return ArtistProgress(resumed_run, pick_counts)


def find_interrupted_run(
    ledger: Ledger, command: str, destination_id: str, pick_count: int, since: float
) -> tuple[Run | None, int]:
    """Return the latest run if it is open and started after `since`, and its missing pick count."""
    runs = [
        run
        for run in ledger.get_runs()
        if (run.command, run.destination_id) == (command, destination_id)
    ]
    if not runs or runs[-1].state != RunState.OPEN or runs[-1].started_at < since:
        return None, pick_count
    saves = [save for save in ledger.get_saves() if save.run == runs[-1].id]
    return runs[-1], max(pick_count - sum(s.state not in _UNKNOWN_STATES for s in saves), 0)


def get_retry_time(ledger: Ledger, run: Run) -> float:
    """Return when an unattended retry of `run` may write again.

    Each write with an unknown outcome holds back its songs, so the delay doubles from the third.
    """
    saves = [s for s in ledger.get_saves() if s.run == run.id and s.state in _UNKNOWN_STATES]
    if (batch_count := len({save.batch for save in saves})) < 3:
        return 0
    return saves[-1].sent_at + min(HOUR * 2 ** (batch_count - 1), DAY)
