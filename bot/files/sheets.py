"""Rows of cells under a header, as CSV files and workbooks hold them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.files.cells import unescape_formula
from bot.files.columns import (
    HEADERLESS_LAYOUTS,
    find_columns,
    find_further_artist_columns,
    joins_artists_with_commas,
)
from bot.files.table import MAX_ROW_COUNT, Table, make_row_limit_error
from bot.files.timestamps import is_timestamp

HEAD_ROW_COUNT = 30  # the rows that are searched for a header

NumberedRow = tuple[int, list[str]]


class Sheet(NamedTuple):
    label: str
    header: list[str]
    rows: Iterator[NumberedRow]  # each at least as wide as the header
    row_noun: str = "line"


class Header(NamedTuple):
    names: list[str]
    body_offset: int  # the index of the first row below it
    quality: tuple[bool, bool, int]  # sorts the candidates of one file

    @property
    def has_title(self) -> bool:
        return self.quality[1]


def find_header(head: Sequence[list[str]]) -> Header:
    """Return the best header for the first rows of a file: one of them, or a headerless layout."""
    candidates = [(row, index + 1) for index, row in enumerate(head)]
    width = max(map(len, head), default=0)
    candidates += [
        ([*layout, *[""] * (width - len(layout))], 0)
        for layout in HEADERLESS_LAYOUTS
        if _fits_layout(head, layout)
    ]
    headers = [Header([], 0, (False, False, 0))]
    for names, body_offset in candidates:
        fields = find_columns(names)
        has_title = "title" in fields and len(names) > 1
        quality = has_title and "artists" in fields, has_title, len(fields) if body_offset else 1
        headers.append(Header(names, body_offset, quality))
    return max(headers, key=lambda header: header.quality)


def _fits_layout(head: Sequence[list[str]], layout: Sequence[str]) -> bool:
    rows = [row for row in head if sum(map(bool, row)) > 1]
    match_count = sum(
        len(row) >= len(layout)
        # Further columns would make a layout of three ambiguous.
        and (len(layout) > 3 or not any(row[len(layout) :]))
        and is_timestamp(row[layout.index("played_at")].strip())
        and ("time" not in layout or ":" in row[layout.index("time")][:3])
        for row in rows
    )
    return match_count > len(rows) / 2


def build_table(sheet: Sheet) -> Table:
    """Read the rows of `sheet`, keeping the columns that have a field."""
    indexes = find_columns(sheet.header)
    further_artists = find_further_artist_columns(sheet.header)
    columns: dict[str, list[str]] = {field: [] for field in indexes}
    appenders = [(columns[field].append, index) for field, index in indexes.items()]
    row_numbers: list[int] = []
    for row_number, row in sheet.rows:
        if len(row_numbers) == MAX_ROW_COUNT:
            raise make_row_limit_error(sheet.label)
        if row == sheet.header:  # concatenated exports repeat it
            continue
        row_numbers.append(row_number)
        for index in further_artists:
            if row[index] and "artists" in indexes:
                row[indexes["artists"]] += f";{row[index]}"
        for append, index in appenders:
            cell = row[index].strip()
            append(unescape_formula(cell) if "'" in cell else cell)
    names = {field: sheet.header[index].strip() for field, index in indexes.items()}
    row_noun = sheet.row_noun
    return Table(
        sheet.label,
        columns,
        names,
        lambda index: f"{row_noun} {row_numbers[index]}",
        joins_artists_with_commas(sheet.header, names.get("artists", "")),
    )
