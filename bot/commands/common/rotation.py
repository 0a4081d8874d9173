"""Divides a refresh's picks between new releases and the artists whose turn it is."""

from collections.abc import Sequence
from itertools import islice

from bot.commands.common.releases import ARTIST_ERRORS, ReleaseWatcher
from bot.commands.common.request import Outcome, Request
from bot.commands.common.session import PickSession
from bot.errors import BotError, QuotaExhaustedError
from bot.model import Artist
from bot.pipeline.results import Allocation, CandidateGroup, Pick, Ranking
from bot.pipeline.turns import allocate_turns, compute_artist_stats, compute_waits
from bot.runtime import Runtime
from bot.songs.editions import Song
from bot.store.records import Run, Save, WatchedArtist
from bot.store.releases import ReleaseRecord, ReleaseState

NEW_RELEASE_LABEL = "new release"
SKIPPED_TURNS_KEY = "skipped turns"


class Rotation:
    """Loads and ranks only the artists that get picks. `saves` is oldest first."""

    def __init__(
        self,
        runtime: Runtime,
        request: Request,
        watcher: ReleaseWatcher,
        watch_list: Sequence[WatchedArtist],
        saves: Sequence[Save],
    ) -> None:
        self.errors: list[BotError] = []  # of the artists that could not be loaded
        self._runtime = runtime
        self._request = request
        self._watcher = watcher
        self._saves = saves
        stats = compute_artist_stats(saves, watch_list)
        self.muted_artists = [e.artist for e in watch_list if stats[e.artist.key].is_muted]
        self._entries = {
            entry.artist.key: entry
            for entry in watch_list
            if entry.artist.id and not stats[entry.artist.key].is_muted
        }
        self._weights = {key: stats[key].weight for key in self._entries}
        self._skipped_turns = runtime.ledger.get_value(SKIPPED_TURNS_KEY) or {}
        self._waits = compute_waits(saves, self._skipped_turns, self._entries)
        self._groups: dict[str, CandidateGroup | None] = {}
        self._capacities: dict[str, int] = {}  # by artist or release id, once known to be short
        self._pending = watcher.store.find_records(ReleaseState.PENDING)

    def recommend(self, session: PickSession, pick_count: int, resumed_run: Run | None) -> Outcome:
        """Return up to `pick_count` picks. What one allocation cannot fill goes to the next."""
        records, max_release_count = self._list_release_candidates(resumed_run)
        max_release_count = min(max_release_count, pick_count)
        allocations = self._allocate_picks(records, max_release_count, pick_count)
        while True:
            outcome = session.recommend("refresh", [*allocations.values()], with_review=False)
            for key, ranking in zip(allocations, outcome.rankings, strict=True):
                if (count := len(_find_picks(outcome, ranking))) < ranking.allocation.pick_count:
                    self._capacities[key] = count
            if len(outcome.picks) == pick_count:
                break
            next_allocations = self._allocate_picks(records, max_release_count, pick_count)
            # Otherwise this outcome is the last, and it explains why the picks are too few.
            if sum(item.pick_count for item in next_allocations.values()) <= len(outcome.picks):
                break
            allocations = next_allocations
        if self._request.review_prompt:
            outcome = session.recommend("refresh", [*allocations.values()])
        self._label_release_picks(outcome, dict(zip(allocations, outcome.rankings, strict=True)))
        return outcome

    def record_skipped_turns(self) -> None:
        """Move the artists that had no song left to the end of the queue."""
        skipped_turns = {key: n for key, n in self._skipped_turns.items() if key in self._entries}
        for key, group in self._groups.items():
            if group and self._capacities.get(key) == 0:
                skipped_turns[key] = len(self._saves)
        self._runtime.ledger.set_value(SKIPPED_TURNS_KEY, skipped_turns)

    def _list_release_candidates(self, resumed_run: Run | None) -> tuple[list[ReleaseRecord], int]:
        """Return the releases that have no pick yet, in order, and how many may get one."""
        run_ids = {save.track.id: save.run for save in self._saves}
        max_count = (self._runtime.config.count + 1) // 2
        records = []
        for record in self._pending:
            if runs := {run_ids[track_id] for track_id in record.track_ids if track_id in run_ids}:
                max_count -= bool(resumed_run and resumed_run.id in runs)
            elif record.artist.key in self._entries:
                records.append(record)
        priorities = {key: wait * self._weights[key] for key, wait in self._waits.items()}
        records.sort(key=lambda r: (-priorities[r.artist.key], r.release.group != "album"))
        first_records = {record.artist.key: record for record in reversed(records)}
        records.sort(key=lambda record: record is not first_records[record.artist.key])
        return records, max(max_count, 0)

    def _allocate_picks(
        self, records: Sequence[ReleaseRecord], max_release_count: int, pick_count: int
    ) -> dict[str, Allocation]:
        """Return the allocations by release id or artist id, with those of `records` first."""
        eligible_records = (
            record
            for record in records
            if record.release.id not in self._capacities and self._load_group(record.artist)
        )
        allocations, waits = {}, dict(self._waits)
        for record in islice(eligible_records, max_release_count):
            allocations[record.release.id] = self._create_allocation(record.artist.key, 1, record)
            waits[record.artist.key] = 1
        turn_count = pick_count - len(allocations)
        while True:
            turns = allocate_turns(waits, self._weights, self._capacities, turn_count)
            if all(self._load_group(self._entries[key].artist) for key in turns):
                return allocations | {k: self._create_allocation(k, n) for k, n in turns.items()}

    def _create_allocation(
        self, artist_key: str, pick_count: int, record: ReleaseRecord | None = None
    ) -> Allocation:
        """Return one for the new songs of `record`, or else for the songs of no new release."""
        group = self._groups[artist_key]
        assert group
        records = [record] if record else self._pending
        new_ids = {track_id for item in records for track_id in item.track_ids}
        new_songs: list[Song] = []
        old_songs: list[Song] = []
        for song in group.songs:
            is_new = any(track.id in new_ids for track in song.tracks)
            (new_songs if is_new else old_songs).append(song)
        if record:
            group = CandidateGroup(group.artist, new_songs, withheld_songs=old_songs)
        else:
            group = group._replace(songs=old_songs, withheld_songs=new_songs)
        config = self._runtime.config.apply_overrides(**self._entries[artist_key].settings)
        return Allocation(group, pick_count, config.apply_overrides(**self._request.overrides))

    def _load_group(self, artist: Artist) -> CandidateGroup | None:
        if artist.key not in self._groups:
            self._groups[artist.key] = None
            try:
                if message := self._watcher.store.checks[artist.key].error:
                    self.errors.append(BotError(message))
                else:
                    self._groups[artist.key] = self._watcher.load_group(artist)
            except QuotaExhaustedError as error:  # the next artist may be cached
                self.errors.append(error)
            except ARTIST_ERRORS as error:
                self._runtime.warn(f'Skipped the watched artist "{artist.name}". {error}')
                self.errors.append(error)
        if not (group := self._groups[artist.key]):
            self._capacities[artist.key] = 0
        return group

    def _label_release_picks(self, outcome: Outcome, rankings: dict[str, Ranking]) -> None:
        reasons = {
            pick.track.id: f"from the new {record.release.group or 'release'}"
            for record in self._pending
            if record.release.id in rankings
            for pick in _find_picks(outcome, rankings[record.release.id])
        }
        outcome.labels |= dict.fromkeys(reasons, NEW_RELEASE_LABEL)
        outcome.picks = [
            pick._replace(reasons=[reasons[pick.track.id], *pick.reasons])
            if pick.track.id in reasons
            else pick
            for pick in outcome.picks
        ]


def _find_picks(outcome: Outcome, ranking: Ranking) -> list[Pick]:
    """Two rankings can hold one song, so this compares the picks' identities."""
    ranked_ids = set(map(id, ranking.ranked))
    return [pick for pick in outcome.picks if id(pick) in ranked_ids]
