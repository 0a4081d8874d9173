"""The writer of `--output` files: a CSV table, or a list of links."""

import csv
import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from bot.errors import BotError, UsageError
from bot.files.cells import escape_formula
from bot.model import Track
from bot.paths import write_private_file
from bot.text import sanitize_text

OUTPUT_SUFFIXES = (".csv", ".txt")
# `position` is first so that the byte order mark does not hide a column that importers match.
TRACK_COLUMNS = ("position", "title", "artist", "album", "isrc", "year", "duration_ms", "url")


def validate_output_path(path: Path) -> None:
    """Raise UsageError unless `write_picks` can write to `path`."""
    if path.suffix.lower() not in OUTPUT_SUFFIXES:
        raise UsageError(f"--output {path} must end in .csv (a table) or .txt (links).")
    if path.is_dir():
        raise UsageError(f"--output {path} is a directory. Give a file name.")
    directory = path.resolve().parent
    if not directory.is_dir():
        raise UsageError(f"--output {path}: the directory {directory} does not exist. Create it.")
    if not os.access(directory, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise UsageError(f"--output {path} is not writable. Give another path.")


def write_picks(
    path: Path, tracks: Sequence[Track], details: Sequence[Mapping[str, object]]
) -> None:
    """Replace `path` atomically with `tracks`, in the format that its suffix names.

    `details` is parallel to `tracks`, and holds each row's further CSV columns.
    """
    validate_output_path(path)
    if path.suffix.lower() == ".csv":
        # Excel reads UTF-8 only after a byte order mark.
        data = _format_table(tracks, details).encode("utf-8-sig")
    else:
        lines = (track.url or f"{track.artist} - {track.title}" for track in tracks)
        data = "".join(f"{sanitize_text(line)}\n" for line in lines).encode()
    try:
        write_private_file(path.resolve(), data)
    except OSError as error:
        raise BotError(
            f"Cannot write {path}: {error.strerror}. Close any program that has it open, or give "
            "another path."
        ) from None


def _format_table(tracks: Sequence[Track], details: Sequence[Mapping[str, object]]) -> str:
    detail_columns = list(
        dict.fromkeys(name for row in details for name in row if name not in TRACK_COLUMNS)
    )
    writer = csv.writer(buffer := io.StringIO())
    writer.writerow([*TRACK_COLUMNS, *detail_columns])
    for position, (track, detail) in enumerate(zip(tracks, details, strict=True), 1):
        values = [position, track.title, track.artists, track.album, track.isrc, track.year]
        values += [track.duration_ms, track.url]
        writer.writerow(map(_format_cell, [*values, *map(detail.get, detail_columns)]))
    return buffer.getvalue()


def _format_cell(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, int | float):
        return str(round(value, 4) if isinstance(value, float) else value)
    text = "; ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return escape_formula(sanitize_text(text).strip())
