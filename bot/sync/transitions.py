"""The state machine of a save, as pure functions of the ledger's records and one read.

All times are on Spotify's clock: the Date header before a write, and `added_at` after it.
"""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from bot.clock import HOUR, MINUTE
from bot.model import LibraryEntry
from bot.store.records import PENDING_STATES, PRESENT_STATES, UNDOING_STATES, Save, SaveState

# Timestamps have a resolution of one second, and come from several servers.
TIMESTAMP_TOLERANCE_SECONDS = 1
WRITE_WINDOW_SECONDS = 6  # a write is normally applied, and readable, within this time
SLOW_WRITE_SECONDS = MINUTE  # no write is applied later than this
MAX_READ_LAG_SECONDS = HOUR  # an acknowledged write that is absent after this was removed


class Observation(NamedTuple):
    """What one complete read of a destination shows of one save's song."""

    entry: LibraryEntry | None = None  # the closest entry, of any edition
    has_track: bool = False  # the sent track is there, though perhaps listed under another id
    like: LibraryEntry | None = None  # the song in Liked Songs, if there is no `entry`
    is_reliable: bool = True  # if False, absence proves nothing


def derive_saves(
    batch: Sequence[Save], observations: Sequence[Observation], server_time: float | None
) -> list[Save]:
    """Return the saves of one write request, `batch`, in their next states.

    `observations` is parallel to `batch`, and was read at `server_time`.
    """
    evidence = _WriteEvidence()
    if pending_save := next((save for save in batch if save.state in PENDING_STATES), None):
        is_open = is_write_window_open(pending_save, server_time)
        evidence = _assess_write(batch, observations, pending_save, is_open)
    results = []
    for save, observation in zip(batch, observations, strict=True):
        if save.state == SaveState.ACKNOWLEDGED:
            state = _derive_acknowledged_state(save, observation, evidence, server_time)
        elif save.state in PENDING_STATES:
            state = _derive_unknown_state(save, observation, evidence, server_time)
        else:
            state = _derive_settled_state(save, observation, server_time)
        save = save._replace(state=state)
        if state == SaveState.SAVED and (entry := observation.entry):
            save = save._replace(stored_id=entry.track.id, added_at=entry.added_at)
        results.append(save)
    return results


def is_write_window_open(save: Save, server_time: float | None) -> bool:
    """Return whether the latest write of `save` may still become readable after `server_time`."""
    age = _get_age(save, server_time)
    return age is not None and _is_within(age, WRITE_WINDOW_SECONDS)


def is_liked_after_save(like: LibraryEntry, save: Save) -> bool:
    return (_parse_timestamp(like) or math.inf) >= (save.server_time or 0)


class _WriteEvidence(NamedTuple):
    candidate_ids: frozenset[int] = frozenset()  # saves whose entries this write can have created
    is_proven: bool = False  # applied, even without an acknowledgement
    is_disproven: bool = False


def _assess_write(
    batch: Sequence[Save],
    observations: Sequence[Observation],
    pending_save: Save,
    is_window_open: bool,
) -> _WriteEvidence:
    """A write is atomic: its entries share one timestamp, which precedes the user's own."""
    # Another edition may be Spotify's relink of the sent track, but only once the write is visible.
    may_be_relinked = any(observation.has_track for observation in observations) or (
        not is_window_open and all(observation.entry for observation in observations)
    )
    timestamps = {
        save.id: _parse_timestamp(observation.entry)
        for save, observation in zip(batch, observations, strict=True)
        if observation.has_track or (may_be_relinked and _parse_timestamp(observation.entry))
    }
    sent_time = pending_save.server_time
    first_time = min((time for time in timestamps.values() if time is not None), default=None)
    candidate_ids = frozenset(
        save_id
        for save_id, time in timestamps.items()
        if time is None or first_time is None or time - first_time <= TIMESTAMP_TOLERANCE_SECONDS
    )
    is_complete = len(candidate_ids) == len(batch)
    if sent_time is None or first_time is None:
        # Without times, only several songs together, at the first read, cannot be the user's.
        is_first_read = pending_save.state == SaveState.INTENDED
        return _WriteEvidence(candidate_ids, is_complete and is_first_read and len(batch) > 1)

    delay = first_time - sent_time
    is_prompt = _is_within(delay, WRITE_WINDOW_SECONDS)
    is_acknowledged = pending_save.state == SaveState.ACKNOWLEDGED
    if is_acknowledged and is_window_open and is_complete and len(batch) > 1:
        return _WriteEvidence(candidate_ids)  # absent seconds ago, so their timestamp is immaterial
    if is_prompt or (
        _is_within(delay, SLOW_WRITE_SECONDS) and (is_acknowledged or len(candidate_ids) > 1)
    ):
        return _WriteEvidence(candidate_ids, is_complete and is_prompt)
    # The user added every entry. If that is most of the batch, the write had not added them.
    return _WriteEvidence(is_disproven=2 * len(timestamps) > len(batch))


def _derive_acknowledged_state(
    save: Save, observation: Observation, evidence: _WriteEvidence, server_time: float | None
) -> str:
    if save.id in evidence.candidate_ids:
        return SaveState.SAVED
    if observation.has_track:
        return SaveState.ADOPTED
    if (_get_age(save, server_time) or 0) <= MAX_READ_LAG_SECONDS:
        return save.state
    return SaveState.ADOPTED if observation.entry else _derive_absent_state(save, observation)


def _derive_unknown_state(
    save: Save, observation: Observation, evidence: _WriteEvidence, server_time: float | None
) -> str:
    if evidence.is_proven:
        return SaveState.SAVED
    if is_write_window_open(save, server_time):
        return save.state
    if save.id in evidence.candidate_ids:
        return SaveState.UNCLAIMED
    if observation.has_track or observation.entry:
        return SaveState.ADOPTED
    is_failed = evidence.is_disproven and observation.is_reliable
    return SaveState.FAILED if is_failed else SaveState.UNCONFIRMED


def _derive_settled_state(save: Save, observation: Observation, server_time: float | None) -> str:
    is_present = observation.has_track or observation.entry
    if save.state == SaveState.REMOVED and is_present:
        # The same timestamp means that the read which missed the entry was stale.
        is_stale_read = save.added_at and _is_own_entry(save, observation)
        return SaveState.SAVED if is_stale_read else SaveState.ADOPTED
    if save.state not in PRESENT_STATES:
        return save.state
    if save.state in UNDOING_STATES:
        return _derive_undo_state(save, observation, server_time)
    if not is_present:
        return _derive_absent_state(save, observation)
    if save.state == SaveState.SAVED and not _is_own_entry(save, observation):
        return SaveState.ADOPTED
    return save.state


def _derive_undo_state(save: Save, observation: Observation, server_time: float | None) -> str:
    if save.state == SaveState.UNDO_ACKNOWLEDGED:
        return save.state if _is_own_entry(save, observation) else SaveState.UNDONE
    if _is_own_entry(save, observation):
        return save.state if is_write_window_open(save, server_time) else SaveState.SAVED
    return SaveState.ADOPTED if observation.entry else SaveState.GONE


def _derive_absent_state(save: Save, observation: Observation) -> str:
    if not observation.is_reliable:
        return save.state
    # A playlist's song that was liked after its save was moved to Liked Songs, not rejected.
    like = observation.like
    return SaveState.ADOPTED if like and is_liked_after_save(like, save) else SaveState.REMOVED


def _is_own_entry(save: Save, observation: Observation) -> bool:
    """Return whether the entry is the one that the write of `save` created."""
    entry = observation.entry
    if entry and entry.added_at and save.added_at:
        return entry.added_at == save.added_at
    if not entry or not observation.has_track:
        return observation.has_track
    timestamp = _parse_timestamp(entry)
    if timestamp is None or save.server_time is None:
        return entry.track.id == save.listed_id
    return _is_within(timestamp - save.server_time, SLOW_WRITE_SECONDS)


def _get_age(save: Save, server_time: float | None) -> float | None:
    if server_time is None or save.server_time is None:
        return None
    return server_time - save.server_time


def _is_within(delay: float, max_delay: float) -> bool:
    return -2 * TIMESTAMP_TOLERANCE_SECONDS <= delay <= max_delay


def _parse_timestamp(entry: LibraryEntry | None) -> float | None:
    try:
        date = datetime.fromisoformat(entry.added_at if entry else "")
    except ValueError:
        return None
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
