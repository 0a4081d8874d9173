"""The reader of playlist corpora: a table, exports, or Million Playlist Dataset slices."""

import hashlib
import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from bot.errors import InputError
from bot.files import cells
from bot.files.archive import Member, open_members
from bot.files.cleanup import clean_table
from bot.files.columns import find_columns
from bot.files.delimited import parse_sheet
from bot.files.records import parse_json
from bot.files.sheets import Sheet, build_table
from bot.files.table import Table, parse_entries
from bot.files.workbooks import WORKBOOK_SUFFIXES, iterate_sheets
from bot.paths import write_private_file
from bot.ranking.corpus import Corpus, Entry, can_fit_als, fit_corpus
from bot.version import __version__

MAX_CACHED_FITS = 3


def load_corpus(path: Path, cache_directory: Path) -> Corpus:
    """Return the corpus at `path`, fitted once for each state of its files.

    The fit is stored in `cache_directory` as plain arrays.
    """
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    file_states = [
        (str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns)
        for file in files
        if file.exists()
    ]
    digest = hashlib.sha256(repr((__version__, file_states)).encode()).hexdigest()[:24]
    cache_path = cache_directory / f"{digest}.npz"
    load_errors = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)
    with suppress(*load_errors), np.load(cache_path, allow_pickle=False) as arrays:
        if (corpus := Corpus(dict(arrays))).has_factors or not can_fit_als():
            return corpus

    corpus = build_corpus(read_playlists(path), str(path))
    with suppress(OSError):  # the cache directory can be read-only
        for old_path in sorted(
            cache_directory.glob("*.npz"), key=lambda file: -file.stat().st_mtime
        )[MAX_CACHED_FITS - 1 :]:
            old_path.unlink()
        np.savez(buffer := io.BytesIO(), allow_pickle=False, **corpus.arrays)
        write_private_file(cache_path, buffer.getvalue())
    return corpus


def build_corpus(entries: Iterable[Entry], label: str) -> Corpus:
    """Fit a corpus to `entries`. `label` identifies their source in errors."""
    if (arrays := fit_corpus(entries)) is None:
        raise InputError(
            f"{label} holds fewer than two playlists, too few for a corpus. Give a table with a "
            "playlist_id column, or a directory with one export for each playlist."
        )
    return Corpus(arrays)


def iterate_corpus_entries(table: Table) -> Iterator[Entry]:
    """Yield an entry for each row. A table without a playlist column is one playlist."""
    names = table.columns.get("playlist_name") or [""] * table.row_count
    playlists = table.columns.get("playlist") or [f"{table.label}/{name}" for name in names]
    for playlist, (track, _, _) in zip(
        playlists, parse_entries(table, _ignore_warning), strict=True
    ):
        yield playlist, track.id, track.title, track.artist


def read_playlists(path: Path) -> Iterator[Entry]:
    """Yield the entries of every playlist in the file, directory or zip at `path`."""
    with open_members(path, _select_corpus_files) as members:
        for member in members:
            if member.suffix == ".json":
                yield from _read_slice_entries(member)
            elif member.suffix in WORKBOOK_SUFFIXES:
                for sheet in iterate_sheets(member):
                    yield from _read_sheet_entries(sheet)
            else:
                yield from _read_sheet_entries(parse_sheet(member.read_text(), member.label))


def _select_corpus_files(members: list[Member]) -> list[Member]:
    suffixes = (".csv", ".tsv", ".m3u", ".m3u8", ".json", *WORKBOOK_SUFFIXES)
    return [member for member in members if member.suffix in suffixes]


def _ignore_warning(_: str) -> None:
    """A corpus uses no audio features, and a few skipped rows do not affect it."""


def _read_sheet_entries(sheet: Sheet) -> Iterator[Entry]:
    indexes = find_columns(sheet.header)
    if "playlist" not in indexes or "artists" not in indexes:
        yield from iterate_corpus_entries(clean_table(build_table(sheet), _ignore_warning))
        return
    # Streamed, and exempt from the row limit: a corpus has too many rows to hold as tracks.
    playlist_index, title_index, artist_index = map(
        indexes.__getitem__, ("playlist", "title", "artists")
    )
    id_index = indexes.get("id")
    parse_id = lru_cache(maxsize=1 << 17)(cells.parse_id)
    for _, row in sheet.rows:
        if row[title_index] and row != sheet.header:
            yield (
                row[playlist_index].strip(),
                "" if id_index is None else parse_id(row[id_index].strip()),
                row[title_index].strip(),
                row[artist_index].partition(";")[0].strip(),
            )


def _read_slice_entries(member: Member) -> Iterator[Entry]:
    try:
        for index, playlist in enumerate(
            parse_json(member.read_text(), member.label)[0]["playlists"]
        ):
            name = f"{member.label}/{index}"
            for track in playlist["tracks"]:
                title, artist = (cells.format_cell(track[k]) for k in ("track_name", "artist_name"))
                yield name, cells.parse_id(track.get("track_uri") or ""), title, artist
    except LookupError, TypeError, AttributeError:
        raise InputError(
            f"{member.label} is not a slice of the Million Playlist Dataset. "
            "Remove it from the corpus."
        ) from None
