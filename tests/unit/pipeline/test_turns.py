from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.model import Artist, Track
from bot.pipeline.turns import allocate_turns, compute_artist_stats, compute_waits
from bot.store.records import Save, SaveState, WatchedArtist

STATES = {"k": SaveState.SAVED, "r": SaveState.REMOVED, "u": SaveState.UNDONE}


def create_save(artist_key, **fields):
    return Save(Track("", "", ()), artist_key=artist_key, **fields)


@pytest.mark.parametrize(
    ("history", "added_at", "expected_muted"),
    [
        ("rrrr", None, False),
        ("kkrrrrr", None, True),
        ("rrrurr", None, True),
        ("rrrkrrr", None, False),
        ("rrrrrk", None, False),
        ("rrrrrrr", 3, False),
        ("uuuuu", None, False),
    ],
)
def test_artist_is_muted_by_five_removals_in_a_row_since_it_was_added(
    history, added_at, expected_muted
):
    saves = [create_save("a", state=STATES[code], sent_at=i) for i, code in enumerate(history)]
    stats = compute_artist_stats(saves, [WatchedArtist(Artist("a", "A"), {}, added_at)])["a"]
    assert stats.is_muted == expected_muted
    assert stats[:3] == (len(history), history.count("k"), history.count("r"))


@given(st.integers(1, 30), st.integers(1, 12), st.integers(1, 20))
def test_equal_weights_give_turn_counts_within_one(artist_count, turn_count, run_count):
    weights, saves = dict.fromkeys(map(str, range(artist_count)), 1), []
    for run in range(run_count):
        turns = allocate_turns(compute_waits(saves, {}, weights), weights, {}, turn_count)
        saves += (create_save(key, run=run) for key in turns.elements())
        counts = Counter(save.artist_key for save in saves)
        assert max(counts.values()) - min(counts[key] for key in weights) <= 1


@given(st.dictionaries(st.text("abc", max_size=2), st.integers(0, 4)), st.integers(0, 20))
def test_turns_fill_the_capacities_without_exceeding_them(capacities, turn_count):
    ones = dict.fromkeys(capacities, 1)
    turns = allocate_turns(ones, ones, capacities, turn_count)
    assert turns <= Counter(capacities)
    assert turns.total() == min(turn_count, sum(capacities.values()))


def test_skipped_turn_moves_an_artist_to_the_end():
    saves = [create_save(key, run=run) for run, key in enumerate("abc")]
    assert compute_waits(saves, {"a": 3}, "abd") == {"a": 1, "b": 2, "d": 4}
