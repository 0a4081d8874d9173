"""The entry point for reading tracks from a file, directory or zip of any supported format."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from bot.errors import InputError
from bot.files.archive import Member, is_bundle, open_members
from bot.files.cleanup import clean_table
from bot.files.credits import list_possible_artists
from bot.files.extended_history import find_extended_history, has_plays_since
from bot.files.formats import READERS, is_download_file, read_tables, select_track_files
from bot.files.history import PlayLog, convert_to_history
from bot.files.records import read_json
from bot.files.table import (
    MAX_ROW_COUNT,
    Table,
    UnknownLayoutError,
    make_row_limit_error,
    parse_entries,
)
from bot.model import MIN_TRACK_COUNT, TasteEntry, Track, is_spotify_id
from bot.songs.index import build_song_index

TRACK_FILE_SUFFIXES = frozenset({*READERS, ".gz", ".zip"})


class TrackFile(NamedTuple):
    entries: list[TasteEntry]
    owned: list[Track]  # the tracks of libraries and playlists, but not of top lists or histories

    @property
    def tracks(self) -> list[Track]:
        return [entry.track for entry in self.entries]


def read_tracks(path: Path, warn: Callable[[str], None], with_lyrics: bool = False) -> TrackFile:
    """Read a file, directory or zip. `with_lyrics` extracts keywords from a lyrics column."""
    collector = _Collector(str(path), warn, with_lyrics)
    errors = []
    with _manage_memory(path), open_members(path, select_track_files) as members:
        history_members = find_extended_history(members) if is_bundle(path) else []
        collector.add_extended_history(history_members)
        for member in filterfalse(set(history_members).__contains__, members):
            try:
                collector.add_tables(read_tables(member), is_download_file(member))
            except UnknownLayoutError as error:
                errors.append((member, error))
        if not collector.table_count:
            if len(errors) == 1:
                raise errors[0][1]
            raise InputError(
                f"{path} holds no music files. Give a CSV export, or a service's data download "
                "with its library or play history."
            )
        # Downloads and directories commonly hold notes and other files that are not track lists.
        skipped_errors = [
            error
            for member, error in errors
            if not is_download_file(member) and member.suffix != ".txt"
        ]
        if skipped_errors:
            warn(f"Skipped {len(skipped_errors)} of the files in {path}. {skipped_errors[0]}")
        return collector.build_track_file()


def convert_table_to_tracks(
    table: Table, warn: Callable[[str], None], with_lyrics: bool = False
) -> TrackFile:
    """Interpret `table` as `read_tracks` does a file, so that a history becomes top lists."""
    collector = _Collector(table.label, warn, with_lyrics)
    collector.add_tables(iter([table]), is_download=False)
    return collector.build_track_file()


@contextmanager
def _manage_memory(path: Path) -> Iterator[None]:
    """Suspend the cycle collector, which only rescans the rows, and report a MemoryError."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    except MemoryError:
        raise InputError(f"Ran out of memory while reading {path}. Give a part of it.") from None
    finally:
        if was_enabled:
            gc.enable()


class _Collector:
    """Combines the histories, libraries and other tables of one source."""

    def __init__(self, label: str, warn: Callable[[str], None], with_lyrics: bool) -> None:
        self._label, self._warn, self._with_lyrics = label, warn, with_lyrics
        self._plays = PlayLog()
        self._short_histories: list[Table] = []
        self._has_extended_history = self._has_history = False
        self._entries: list[TasteEntry] = []
        self._added_entries: list[TasteEntry] = []  # those that are not part of a download
        self.table_count = 0

    def add_tables(self, tables: Iterator[Table], is_download: bool) -> None:
        """Add the `tables` of one file. `is_download`: it is part of a service's download."""
        entries = []
        for raw_table in tables:
            table = clean_table(raw_table, self._warn)
            self.table_count += 1
            if (history := convert_to_history(table)) is None:
                entries += parse_entries(table, self._warn, self._with_lyrics)
                continue
            self._has_history = is_download = True
            time_name = history.names["played_at"]
            self._has_extended_history |= time_name == "ts" and history.row_count > 0
            if time_name == "endTime":
                self._short_histories.append(history)
            else:
                self._plays.add_table(history, self._warn)
        self._entries += entries
        self._added_entries += [] if is_download else entries
        if len(self._entries) > MAX_ROW_COUNT:
            raise make_row_limit_error(self._label)

    def add_extended_history(self, members: list[Member]) -> None:
        """Add Spotify's history files. With `members` newest first, most need no parsing."""
        for member in members:
            if has_plays_since(member, start_date := self._plays.get_start_date()):
                self.add_tables(read_json(member, start_date), is_download=True)
        if members and not self._plays.has_full_long_term():
            for member in members:  # older plays fill the list; a repeated play counts once
                self.add_tables(read_json(member), is_download=True)

    def build_track_file(self) -> TrackFile:
        library = [track for track, term, rank in self._entries if not term and rank is None]
        # Spotify's short history repeats its extended one, and does not mark private sessions.
        for history in [] if self._has_extended_history else self._short_histories:
            self._plays.add_table(history, self._warn)
        top_entries = self._plays.build_top_lists(self._warn)
        if not top_entries and not self._entries:
            raise InputError(
                f"{self._label} holds no music: podcasts, audiobooks, private sessions and plays "
                "under 30 seconds do not count. Give a library or a history of music."
                if self._has_history
                else f"{self._label} has a header but no tracks. Export it again."
            )
        owned = [
            track
            if is_spotify_id(track.id)
            else track._replace(artists=list_possible_artists(track.artists))
            for track in library
        ]
        if not top_entries:
            return TrackFile(self._entries, owned)
        song_count = len({entry.track.key for entry in top_entries})
        needs_library = song_count < MIN_TRACK_COUNT <= song_count + len(library)
        other_entries = self._entries if needs_library else self._added_entries
        return TrackFile(_copy_ids(top_entries, library) + other_entries, owned)


def _copy_ids(entries: list[TasteEntry], library: list[Track]) -> list[TasteEntry]:
    """Give each of `entries` that has no id the id of the same song in `library`."""
    index = build_song_index(track for track in library if track.id)
    return [
        entry._replace(track=entry.track._replace(id=match.id))
        if not entry.track.id and (match := index.find(entry.track))
        else entry
        for entry in entries
    ]
