from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.clock import DAY
from bot.model import LibraryEntry, Track
from bot.store.records import OWNED_STATES, PENDING_STATES, Save, SaveState
from bot.sync.transitions import Observation, derive_saves

SENT_TIME = 1_800_000_000
TRACK = Track("sent", "Song", ("Nova",))
ABSENT, DOUBTED, UNLISTED = Observation(), Observation(is_reliable=False), Observation(None, True)


def format_delay(delay):
    return "" if delay is None else datetime.fromtimestamp(SENT_TIME + delay, UTC).isoformat()


def observe_track(delay):
    """The sent track, added `delay` seconds after the write, or undated if `delay` is None."""
    return Observation(LibraryEntry(TRACK, format_delay(delay)), has_track=True)


def observe_edition(delay):
    return Observation(LibraryEntry(TRACK._replace(id="edition"), format_delay(delay)))


def observe_like(delay):
    return Observation(like=LibraryEntry(TRACK, format_delay(delay)))


def derive_states(state, observations, age, server_time=SENT_TIME, **fields):
    batch = [
        Save(TRACK, state=state, id=index, server_time=server_time, **fields)
        for index in range(len(observations))
    ]
    return [save.state for save in derive_saves(batch, observations, SENT_TIME + age)]


@pytest.mark.parametrize(
    ("observations", "age", "expected"),
    [
        ([observe_track(0), observe_track(1)], 1, "saved saved"),
        ([observe_track(None), UNLISTED], 1, "saved saved"),
        ([observe_track(30)], DAY, "saved"),
        ([observe_track(0), observe_track(4)], 5, "saved adopted"),
        ([observe_track(600)], DAY, "adopted"),
        ([observe_track(-DAY)], 1, "adopted"),
        ([observe_track(-400)] * 2, 1, "saved saved"),
        ([observe_track(0), ABSENT], 60, "saved acknowledged"),
        ([observe_track(0), ABSENT], DAY, "saved removed"),
        ([DOUBTED], DAY, "acknowledged"),
        ([observe_track(0), observe_edition(0)], 1, "saved saved"),
        ([observe_edition(0)], 1, "acknowledged"),
        ([observe_edition(0)], 8, "saved"),
        ([observe_edition(0), ABSENT], DAY, "adopted removed"),
    ],
)
def test_acknowledged_write_transitions(observations, age, expected):
    assert derive_states(SaveState.ACKNOWLEDGED, observations, age) == expected.split()


@pytest.mark.parametrize(
    ("observations", "age", "expected"),
    [
        ([observe_track(0)] * 2, DAY, "saved saved"),
        ([observe_track(0)], DAY, "saved"),
        ([observe_track(None)] * 2, DAY, "saved saved"),
        ([observe_track(None)], DAY, "unclaimed"),
        ([ABSENT] * 2, 2, "intended intended"),
        ([ABSENT] * 2, 8, "unconfirmed unconfirmed"),
        ([observe_track(0), observe_track(0), ABSENT], DAY, "unclaimed unclaimed unconfirmed"),
        ([observe_track(30), observe_track(30), ABSENT], DAY, "unclaimed unclaimed unconfirmed"),
        ([observe_track(30), observe_track(40), ABSENT], DAY, "adopted adopted failed"),
        ([observe_track(600), observe_track(600), ABSENT], DAY, "adopted adopted failed"),
        ([observe_track(600), ABSENT, ABSENT], DAY, "adopted unconfirmed unconfirmed"),
        ([observe_track(600)] * 2, DAY, "adopted adopted"),
    ],
)
def test_unknown_outcome_transitions(observations, age, expected):
    assert derive_states(SaveState.INTENDED, observations, age) == expected.split()


@pytest.mark.parametrize(
    ("state", "observation", "expected"),
    [
        ("saved", observe_track(0), "saved"),
        ("saved", observe_edition(0), "saved"),
        ("saved", UNLISTED, "saved"),
        ("saved", DOUBTED, "saved"),
        ("saved", observe_track(5), "adopted"),
        ("saved", observe_edition(5), "adopted"),
        ("saved", observe_like(600), "adopted"),
        ("saved", observe_like(-600), "removed"),
        ("saved", ABSENT, "removed"),
        ("adopted", observe_track(0), "adopted"),
        ("adopted", ABSENT, "removed"),
        ("unclaimed", ABSENT, "removed"),
        ("removed", observe_track(0), "saved"),
        ("removed", observe_track(600), "adopted"),
        ("undoing", observe_track(0), "saved"),
        ("undoing", observe_track(600), "adopted"),
        ("undoing", ABSENT, "gone"),
        ("undo_acknowledged", observe_track(0), "undo_acknowledged"),
        ("undo_acknowledged", ABSENT, "undone"),
        ("undone", observe_track(600), "undone"),
        ("lifted", ABSENT, "lifted"),
    ],
)
def test_confirmed_save_transitions(state, observation, expected):
    assert derive_states(state, [observation], DAY, added_at=format_delay(0)) == [expected]


def test_removed_song_in_undated_playlist_is_not_claimed_again():
    assert derive_states(SaveState.REMOVED, [observe_track(None)], DAY) == ["adopted"]


@given(
    st.sampled_from(PENDING_STATES),
    st.lists(
        st.just(ABSENT)
        | st.builds(observe_track, st.integers(61, DAY))
        | st.builds(observe_edition, st.integers(61, DAY)),
        min_size=1,
        max_size=6,
    ),
    st.floats(0, 2e9),
)
def test_entry_added_after_write_window_is_never_claimed(state, observations, local_time):
    assert not set(derive_states(state, observations, DAY, sent_at=local_time)) & set(OWNED_STATES)
