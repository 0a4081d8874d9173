"""Play histories: recognizing one, and reducing its plays to three top lists."""

import heapq
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from itertools import islice
from math import inf
from operator import itemgetter
from typing import NamedTuple

from bot.clock import DAY
from bot.files import cells
from bot.files.table import Table, parse_entries, parse_numbers
from bot.files.timestamps import is_timestamp, parse_timestamps
from bot.model import FEATURES, MIN_TRACK_COUNT, TERMS, TOP_LIST_LENGTH, TasteEntry, Track
from bot.songs.index import make_version_key
from bot.songs.names import make_name_key

MIN_PLAY_MS = 30_000
MAX_PLAYS_PER_ROW = 100
TERM_DAYS = dict(zip(TERMS, (28, 182, 365), strict=True))
_SAMPLE_ROW_COUNT = 500
_LIKES_FILE_NAME = re.compile(r"(?:loved|liked|favou?rite)[^/\\]*$", re.IGNORECASE)
# Clock values that are not plausible as the duration of a song: 14:05, 9:05:31.
_TIME_OF_DAY = re.compile(r"[12]\d:\d\d(?::\d\d)?|0?[1-9]:\d\d:(?!00)\d\d|.* [AP]M")
_PLAY_FIELDS = ("played_at", "date", "played_ms", "played_seconds", "play_count", "term", "rank")


def convert_to_history(table: Table) -> Table | None:
    """Return `table` with its play times in `played_at`, or None if it is not a history."""
    columns = table.columns
    if "played_ms" in columns and "played_at" in columns:
        return table
    sample = table.select_rows(range(min(table.row_count, _SAMPLE_ROW_COUNT)))
    songs = list(zip(sample.columns["title"], sample.columns["artists"], strict=True))
    if _LIKES_FILE_NAME.search(table.label) and len(set(songs)) == len(songs):
        return None  # Last.fm's loved tracks have the columns of its scrobbles
    if any(columns.get("played_at", ())):
        return table
    if columns.keys().isdisjoint(["play_count", "term", "rank", "playlist", "playlist_name"]):
        # A column named "Time" is mapped to the duration, but can hold play times instead.
        for field in ("date", "duration_ms"):
            if field in columns and _holds_play_times(sample, field, songs):
                return table._replace(
                    columns={**table.drop_columns(field).columns, "played_at": columns[field]},
                    names={**table.names, "played_at": table.names[field]},
                )
    return None


def _holds_play_times(sample: Table, field: str, songs: list[tuple[str, str]]) -> bool:
    """Return whether `field` has dates with times of day, or several dates for the same songs."""
    column = sample.columns[field]
    if field == "duration_ms" and not _has_time_column(sample):
        return False
    indexes = [i for i, cell in enumerate(column) if isinstance(cell, str) and is_timestamp(cell)]
    if field == "duration_ms":  # 45000 is a duration here, not a serial date
        indexes = [index for index in indexes if len(column[index]) > 7]
    if len(indexes) <= sum(map(bool, column)) / 2:
        return False
    if not sample.columns.keys().isdisjoint(FEATURES) and len(set(songs)) == len(songs):
        return False  # a catalog, with the time at which each row was fetched
    timestamps = parse_timestamps(sample.select_rows(indexes), field, lambda _: None)
    times_of_day = {(timestamp or 0) % DAY for timestamp in timestamps}
    if len(times_of_day) > min(3, len(indexes) - 1) and times_of_day != {0}:
        return True
    if "played_ms" in sample.columns or "played_seconds" in sample.columns:
        return True
    if field == "date" and _has_time_column(sample):
        time_cells = map(str, sample.columns["duration_ms"])
        if sum(map(bool, map(_TIME_OF_DAY.fullmatch, time_cells))) > len(column) / 4:
            return True
    dated_songs = {(songs[index], column[index]) for index in indexes}
    return len(dated_songs) > 1.1 * len({song for song, _ in dated_songs})


def _has_time_column(table: Table) -> bool:
    return table.names.get("duration_ms", "").lower() == "time"


class _Edition(NamedTuple):
    """The plays of one title, artist and id, and the row that describes it."""

    timestamps: list[float]
    table_index: int
    row_index: int


class _Song(NamedTuple):
    play_count: int
    last_played_at: float
    key: str
    edition: _Edition  # the most played one, preferably with an id


_EditionKey = tuple[str, str, str]  # title, artist, id


class _Group(NamedTuple):
    """Editions that can be one song, and all their plays in order."""

    keys: list[_EditionKey]
    timestamps: list[float]


class PlayLog:
    """Accumulates the plays of several tables, keeping one row for each edition."""

    def __init__(self) -> None:
        self._editions: dict[_EditionKey, _Edition] = {}
        self._tables: list[Table] = []
        self._last_played_at = -inf

    def add_table(self, table: Table, warn: Callable[[str], None]) -> None:
        """Add the plays of `table`, a result of `convert_to_history`."""
        ids = table.columns.get("id") or table.columns.get("link") or [""] * table.row_count
        keys = list(zip(table.columns["title"], table.columns["artists"], ids, strict=True))
        editions, table_index = self._editions, len(self._tables)
        last_played_at = self._last_played_at
        new_indexes: list[int] = []
        for index, timestamp in _list_plays(table, keys, warn):
            if timestamp > last_played_at:
                last_played_at = timestamp
            if (edition := editions.get(keys[index])) is None:
                editions[keys[index]] = _Edition([timestamp], table_index, len(new_indexes))
                new_indexes.append(index)
            else:
                edition.timestamps.append(timestamp)
        self._last_played_at = last_played_at
        # A scrobble has its credit as the player displayed it: "A, B & C".
        if "played_ms" not in table.columns:
            table = table._replace(commas_join_artists=True)
        unused_fields = [*_PLAY_FIELDS, *["duration_ms"] * _has_time_column(table)]
        self._tables.append(table.drop_columns(*unused_fields).select_rows(new_indexes))

    def get_start_date(self) -> str:
        """Return a date (YYYY-MM-DD) before the long term starts, or "" without plays."""
        start = max(self._get_term_start(TERMS[-1]) - DAY, 0)
        return f"{datetime.fromtimestamp(start, UTC):%Y-%m-%d}" if start else ""

    def has_full_long_term(self) -> bool:
        """Return whether the long term has enough songs for a whole top list."""
        start, song_keys = self._get_term_start(TERMS[-1]), set()
        for (title, artist, _), edition in self._editions.items():
            if max(edition.timestamps) > start:
                song_keys.add(make_version_key(artist, title))
                if len(song_keys) == TOP_LIST_LENGTH:
                    return True
        return False

    def build_top_lists(self, warn: Callable[[str], None]) -> list[TasteEntry]:
        """Rank songs by play count in each term, which ends at the last play."""
        groups = self._group_editions(self._get_term_start(TERMS[-1]))
        top_lists = {term: self._rank_songs(groups, self._get_term_start(term)) for term in TERMS}
        long_term = top_lists[TERMS[-1]]
        if len(long_term) < TOP_LIST_LENGTH:
            # A few stray plays can follow the years in which the service was really used.
            keys = {song.key for song in long_term}
            all_time_songs = self._rank_songs(self._group_editions(-inf), -inf)
            older_songs = [song for song in all_time_songs if song.key not in keys]
            song_count = len(long_term) + len(older_songs)
            if song_count >= TOP_LIST_LENGTH or len(long_term) < MIN_TRACK_COUNT <= song_count:
                long_term += older_songs[: TOP_LIST_LENGTH - len(long_term)]
        # A song is the same edition in every list: that of its longest term.
        editions = {song.key: song.edition for songs in top_lists.values() for song in songs}
        tracks = self._parse_tracks(editions, warn)
        return [
            TasteEntry(tracks[song.key], term, rank)
            for term, songs in top_lists.items()
            for rank, song in enumerate(songs, 1)
        ]

    def _get_term_start(self, term: str) -> float:
        return self._last_played_at - TERM_DAYS[term] * DAY

    def _group_editions(self, start: float) -> list[_Group]:
        """Group the editions played after `start` by artist and the title's first letters."""
        groups: dict[tuple[str, str], _Group] = defaultdict(lambda: _Group([], []))
        for key, (timestamps, _, _) in self._editions.items():
            if max(timestamps) > start:
                group = groups[make_name_key(key[1]), key[0][:2].lower()]
                group.keys.append(key)
                group.timestamps.extend(timestamps)
        for group in groups.values():
            group.timestamps.sort()
        return list(groups.values())

    def _rank_songs(self, groups: list[_Group], start: float) -> list[_Song]:
        """Return the most played songs after `start`. Editions count as one song."""
        # Parsing a title is slow. A group's play count bounds its songs', so most need no parsing.
        bounds = [
            (len(timestamps) - bisect_right(timestamps, start), timestamps[-1], keys)
            for keys, timestamps in groups
            if timestamps[-1] > start
        ]
        bounds.sort(key=itemgetter(0), reverse=True)
        heap: list[_Song] = []
        songs: dict[str, list[_EditionKey]] = defaultdict(list)
        for play_count, last_played_at, group_keys in bounds:
            if len(heap) == TOP_LIST_LENGTH and (play_count, last_played_at) < heap[0][:2]:
                continue
            group_songs = defaultdict(list)
            for key in group_keys:
                if max(self._editions[key].timestamps) > start:
                    group_songs[make_version_key(key[1], key[0])].append(key)
            for song_key, keys in group_songs.items():
                if song_key not in songs:
                    push = heapq.heappush if len(heap) < TOP_LIST_LENGTH else heapq.heappushpop
                    push(heap, self._count_plays(song_key, keys, start))
                songs[song_key] += keys
        ranking = [self._count_plays(song.key, songs[song.key], start) for song in heap]
        return sorted(ranking, key=lambda song: (-song.play_count, -song.last_played_at, song.key))

    def _count_plays(self, song_key: str, keys: list[_EditionKey], start: float) -> _Song:
        # Sets, because overlapping downloads repeat each other's plays.
        plays = {key: {t for t in self._editions[key].timestamps if t > start} for key in keys}
        best_key = min(keys, key=lambda key: (not key[2], -len(plays[key]), key))
        last_played_at = max(map(max, plays.values()))
        return _Song(
            sum(map(len, plays.values())), last_played_at, song_key, self._editions[best_key]
        )

    def _parse_tracks(
        self, editions: dict[str, _Edition], warn: Callable[[str], None]
    ) -> dict[str, Track]:
        """Return the track for each song key in `editions`."""
        keys_by_table = defaultdict(list)
        for song_key, edition in editions.items():
            keys_by_table[edition.table_index].append(song_key)
        tracks = {}
        for table_index, keys in keys_by_table.items():
            table = self._tables[table_index].select_rows([editions[key].row_index for key in keys])
            for key, (track, _, _) in zip(keys, parse_entries(table, warn), strict=True):
                tracks[key] = track._replace(id=cells.parse_spotify_id(track.id))
        return tracks


def _list_plays(
    table: Table, keys: Sequence[_EditionKey], warn: Callable[[str], None]
) -> Iterable[tuple[int, float]]:
    """Return the row index and the timestamp of each play that counts."""
    timestamps = parse_timestamps(table, "played_at", warn)
    field, unit = ("played_ms", 1) if "played_ms" in table.columns else ("played_seconds", 1000)
    durations = parse_numbers(table, field, cells.parse_integer, -inf, inf)
    minimum = MIN_PLAY_MS / unit
    plays = (
        (index, timestamp)
        for index, (timestamp, duration) in enumerate(zip(timestamps, durations, strict=True))
        if timestamp is not None and (duration is None or duration >= minimum)
    )
    if any(timestamp % DAY for timestamp in islice(filter(None, timestamps), _SAMPLE_ROW_COUNT)):
        return plays
    # With dates alone, a millisecond apiece keeps the plays of one day distinct.
    play_counts = parse_numbers(table, "play_count", cells.parse_integer, 0, inf)
    day_counts: Counter[tuple[_EditionKey, float]] = Counter()
    distinct_plays = []
    for index, timestamp in plays:
        play_count = 1 if play_counts[index] is None else play_counts[index]
        for _ in range(int(min(play_count, MAX_PLAYS_PER_ROW))):
            day_counts[keys[index], timestamp] += 1
            distinct_plays.append((index, timestamp + day_counts[keys[index], timestamp] / 1000))
    return distinct_plays
