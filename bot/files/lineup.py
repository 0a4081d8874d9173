"""The reader of lineups: lists with one artist name or link on each line."""

import csv
import re
import sys
import unicodedata
from pathlib import Path

from bot.errors import InputError
from bot.files.lists import ARTIST_HEADER, MAX_HEADER_OFFSET, parse_list, strip_comment
from bot.files.workbooks import WORKBOOK_SUFFIXES, iterate_worksheets
from bot.model import parse_link
from bot.text import decode_text

MAX_LINEUP_BYTES = 1_000_000
MAX_ARTIST_COUNT = 1_000
MAX_LINE_LENGTH = 2_000

_INVISIBLE_CHARACTERS = re.compile("[\ufeff\u200b\u200e\u200f\u2060]")


def read_lineup(path: Path) -> list[str]:
    """Return the distinct artist names and links in `path`, in order. `-` is standard input."""
    label = "Standard input" if str(path) == "-" else str(path)
    data = _read_bytes(path, label)
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        _, rows = next(iterate_worksheets(data, label), ("", iter(())))
        text = "\n".join("\t".join(" ".join(cell.split()) for cell in row) for row in rows)
    else:
        text = decode_text(data, label)
    lines = unicodedata.normalize("NFC", _INVISIBLE_CHARACTERS.sub("", text)).splitlines()
    for line_number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_LENGTH or "\0" in line:
            raise InputError(
                f"{label}, line {line_number}, is binary or over {MAX_LINE_LENGTH:,} characters. "
                "Give a text file with one artist name or link on each line."
            )
    lines = [line for line in lines if strip_comment(line)]
    names: dict[str, str] = {}
    try:
        column = _read_artist_column(lines)
    except csv.Error:
        raise InputError(f"{label} is a table with a misplaced quote. Correct it.") from None
    for name in parse_list(lines) if column is None else column:
        link = parse_link(name)
        names.setdefault(link.id if link else name.casefold(), name)
    if not names:
        raise InputError(f"{label} has no artists. Put one name or link on each line.")
    if len(names) > MAX_ARTIST_COUNT:
        raise InputError(
            f"{label} has {len(names):,} artists; the limit is {MAX_ARTIST_COUNT:,}. Split it."
        )
    return list(names.values())


def _read_bytes(path: Path, label: str) -> bytes:
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read(MAX_LINEUP_BYTES + 1)
        else:
            with path.open("rb") as file:
                data = file.read(MAX_LINEUP_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {label}: {error.strerror}. Check the path.") from None
    if len(data) > MAX_LINEUP_BYTES:
        raise InputError(f"{label} is over 1 MB, the limit for a lineup. Check its content.")
    return data


def _read_artist_column(lines: list[str]) -> list[str] | None:
    """Return the artist column, or None unless `lines` are several columns under a header."""
    for header_index, line in enumerate(lines[:MAX_HEADER_OFFSET]):
        for delimiter in ",;\t|":
            header = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
            indexes = [index for index, cell in enumerate(header) if ARTIST_HEADER.fullmatch(cell)]
            if indexes and sum(map(bool, header)) > 1:
                column = min(indexes, key=lambda index: header[index].lower().startswith("name"))
                body = (f"{row}\n" for row in lines[header_index + 1 :] if row != line)
                rows = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
                names = (" ".join(row[column].split()) for row in rows if len(row) > column)
                return [name for name in names if name.strip("-:")]
    return None
