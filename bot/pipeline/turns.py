"""Which watched artists get a refresh's picks: the longest wait first, less after removals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from bot.store.records import KEPT_STATES, REMOVED_STATES, Save, WatchedArtist

MAX_CONSECUTIVE_REMOVALS = 5
PRIOR_KEPT_COUNT = 2  # so that one removal says little


class ArtistStats(NamedTuple):
    """`weight` and `is_muted` count only the picks since the artist was last added."""

    pick_count: int
    kept_count: int
    removed_count: int
    weight: float  # of the artist's wait, from 0 to 1
    is_muted: bool  # gets no picks


def compute_artist_stats(
    saves: Iterable[Save], watch_list: Iterable[WatchedArtist]
) -> dict[str, ArtistStats]:
    """Return the statistics of each artist in `watch_list`, by key. `saves` is oldest first."""
    saves_by_artist = defaultdict(list)
    for save in saves:
        saves_by_artist[save.artist_key].append(save)
    stats = {}
    for artist, _, added_at in watch_list:
        artist_saves = saves_by_artist[artist.key]
        kept_flags = [
            save.state in KEPT_STATES
            for save in artist_saves
            if save.sent_at >= (added_at or 0) and save.state in (*KEPT_STATES, *REMOVED_STATES)
        ]
        kept_share = (sum(kept_flags) + PRIOR_KEPT_COUNT) / (len(kept_flags) + PRIOR_KEPT_COUNT)
        stats[artist.key] = ArtistStats(
            len(artist_saves),
            sum(save.state in KEPT_STATES for save in artist_saves),
            sum(save.state in REMOVED_STATES for save in artist_saves),
            kept_share**2,
            kept_flags[-MAX_CONSECUTIVE_REMOVALS:] == [False] * MAX_CONSECUTIVE_REMOVALS,
        )
    return stats


def compute_waits(
    saves: Sequence[Save], skipped_turns: Mapping[str, int], artist_keys: Iterable[str]
) -> dict[str, int]:
    """Return how many turns ago each of `artist_keys` had one; each save is a turn.

    `skipped_turns` holds the number of saves at the time when an artist had no song left.
    """
    # A run stores its picks by artist, but they were taken in rounds.
    round_numbers: Counter[tuple[int, str]] = Counter()
    turns = []
    for index, save in enumerate(saves):
        round_numbers[save.run, save.artist_key] += 1
        turns.append((save.run, round_numbers[save.run, save.artist_key], index, save.artist_key))
    last_turns = {key: number for number, (*_, key) in enumerate(sorted(turns), 1)}
    return {
        key: max(len(saves) - max(last_turns.get(key, 0), skipped_turns.get(key, 0)), 0) + 1
        for key in artist_keys
    }


def allocate_turns(
    waits: Mapping[str, int],
    weights: Mapping[str, float],
    capacities: Mapping[str, int],
    turn_count: int,
) -> Counter[str]:
    """Give each of `turn_count` turns to the key of `waits` with the longest weighted wait.

    A key in `capacities` gets at most that many. The result is in the order of first turns.
    """
    waits = dict(waits)
    turn_counts: Counter[str] = Counter()
    for _ in range(turn_count):
        keys = [key for key in waits if turn_counts[key] < capacities.get(key, turn_count)]
        if not keys:
            break
        next_key = max(keys, key=lambda key: waits[key] * weights[key])
        turn_counts[next_key] += 1
        waits = {key: 1 if key == next_key else wait + 1 for key, wait in waits.items()}
    return turn_counts
