"""The reader of text files: CSV with any delimiter, and lists of "Artist - Title" lines."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from bot.errors import InputError
from bot.files.archive import Member
from bot.files.columns import find_columns
from bot.files.credits import split_artist_and_title
from bot.files.lists import parse_list
from bot.files.sheets import HEAD_ROW_COUNT, NumberedRow, Sheet, build_table, find_header
from bot.files.table import (
    MAX_ROW_COUNT,
    Table,
    UnknownLayoutError,
    make_empty_file_error,
    make_missing_column_error,
    make_row_limit_error,
)
from bot.model import parse_link
from bot.text import decode_text

DELIMITERS = ",;\t|"
MAX_CELL_LENGTH = 1_000_000
_MAX_HEADER_LENGTH = 20_000
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_M3U_ENTRY = re.compile(r"^#EXTINF:[^,\r\n]*,([^\r\n]*)", re.MULTILINE)

csv.field_size_limit(MAX_CELL_LENGTH)


def read_delimited(member: Member) -> Iterator[Table]:
    yield build_table(parse_sheet(_read_within_row_limit(member), member.label))


def _read_within_row_limit(member: Member) -> str:
    """Return the text of `member`. Count rows while reading, to refuse before memory runs out."""
    chunks = []
    row_count = quote_count = 0
    for chunk in member.iterate_chunks():
        chunks.append(chunk)
        parts = chunk.split(b'"')
        unquoted = b"".join(parts[quote_count % 2 :: 2])
        quote_count += len(parts) - 1
        row_count += max(unquoted.count(b"\n"), unquoted.count(b"\r"))
        if row_count > MAX_ROW_COUNT + HEAD_ROW_COUNT:
            raise make_row_limit_error(member.label)
    data = b"".join(chunks)
    chunks.clear()
    return decode_text(data, member.label)


def parse_sheet(text: str, label: str) -> Sheet:
    """Detect the delimiter and header of `text`. Rows are parsed as they are consumed."""
    head = list(islice(_LINE.finditer(text), HEAD_ROW_COUNT))
    lines = [line[0][:_MAX_HEADER_LENGTH] for line in head]
    headers = {d: find_header([_split_line(line, d) for line in lines]) for d in DELIMITERS}
    delimiter = max(headers, key=lambda delimiter: headers[delimiter].quality)
    header = headers[delimiter]
    if header.has_title:
        offset = head[header.body_offset - 1].end() if header.body_offset else 0
        body = _CsvBody(text, label, header.names, delimiter)
        return Sheet(label, header.names, body.iterate_rows(offset, header.body_offset + 1))
    if text.startswith("#EXTM3U"):
        return _make_list_sheet(_M3U_ENTRY.findall(text), label)
    items = parse_list(lines)
    is_table = len(items) > 2 and any(all(d in item for item in items) for d in DELIMITERS)
    if not is_table and sum(bool(split_artist_and_title(item)) for item in items) > len(items) / 2:
        return _make_list_sheet(parse_list(text.splitlines()), label)
    if items and all(parse_link(line) for line in lines if line.strip()) and not is_table:
        raise UnknownLayoutError(
            f"{label} lists links without titles or artists. Paste them into a Spotify playlist, "
            "and export that with Exportify."
        )
    if not text.strip():
        raise make_empty_file_error(label)
    raise make_missing_column_error(label, find_columns(header.names))


def _make_list_sheet(items: list[str], label: str) -> Sheet:
    """Return a sheet of `items`, of which the first can be a header such as "Title - Artist"."""
    pairs = [list(pair) for item in items if (pair := split_artist_and_title(item))]
    if pairs and find_columns(pairs[0]).keys() == {"title", "artists"}:
        header = [f"{name} name" for name in ("artist", "track")]
        is_title_first = find_columns(pairs[0])["title"] == 0
        return Sheet(label, header[:: -1 if is_title_first else 1], enumerate(pairs[1:], 1), "item")
    return Sheet(label, ["title"], enumerate(([item] for item in items), 1), "item")


def _split_line(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True), [])


class _CsvBody:
    """Parses the rows below a header, so that a stray quote never merges rows."""

    def __init__(self, text: str, label: str, header: list[str], delimiter: str) -> None:
        self._text, self._label, self._delimiter = text, label, delimiter
        self._width = len(header)
        fields = find_columns(header)
        self._min_width = 1 + max(fields["title"], fields.get("artists", 0))
        self._lyrics_index = fields.get("lyrics")
        self._offset = 0
        # Without an artist column, this may be an unrelated file in a download.
        self._error_type = InputError if "artists" in fields else UnknownLayoutError

    def iterate_rows(self, offset: int, line_number: int) -> Iterator[NumberedRow]:
        """Yield the rows from the character `offset`, which is at the start of `line_number`."""
        while offset < len(self._text):
            reader = csv.reader(
                self._iterate_lines(offset),
                delimiter=self._delimiter,
                skipinitialspace=True,
                strict=True,
            )
            first_line_number = line_number
            try:
                for row in reader:
                    next_line_number = first_line_number + reader.line_num
                    if next_line_number > line_number + 1 and self._contains_other_rows(row):
                        break
                    if len(row) == self._width or self._pad_row(row, line_number):
                        yield line_number, row
                    offset, line_number = self._offset, next_line_number
                else:
                    return
            except csv.Error:
                pass
            row = self._parse_malformed_line(next(self._iterate_lines(offset)), line_number)
            if len(row) == self._width or self._pad_row(row, line_number):
                yield line_number, row
            offset, line_number = self._offset, line_number + 1

    def _iterate_lines(self, offset: int) -> Iterator[str]:
        for line in _LINE.finditer(self._text, offset):
            self._offset = line.end()
            yield line[0]

    def _contains_other_rows(self, row: list[str]) -> bool:
        """Return whether a multi-line `row` is several rows between two stray quotes."""
        cells = (cell for index, cell in enumerate(row) if index != self._lyrics_index)
        return any(
            ("\n" in cell or "\r" in cell)
            and all(self._delimiter in line for line in cell.splitlines()[1:-1])
            and cell.count(self._delimiter) >= (self._width - 1) * (len(cell.splitlines()) - 1) > 0
            for cell in cells
        )

    def _parse_malformed_line(self, line: str, line_number: int) -> list[str]:
        """Split a `line` with invalid quoting, if it has only one reading."""
        is_balanced = line.count('"') % 2 == 0
        cells = [cell.strip() for cell in line.rstrip("\r\n").split(self._delimiter)]
        if len(line) < MAX_CELL_LENGTH:
            if len(cells) == self._width and (is_balanced or self._lyrics_index is None):
                is_quoted = sum(cell.startswith('"') for cell in cells) > 1
                return [_unquote_cell(cell, is_quoted) for cell in cells]
            if is_balanced and len(row := _split_line(line, self._delimiter)) == self._width:
                return row
        raise self._error_type(
            f"{self._label}, line {line_number}: a quote is never closed, or a cell is over "
            f"{MAX_CELL_LENGTH:,} characters. Correct that line."
        )

    def _pad_row(self, row: list[str], line_number: int) -> bool:
        """Extend `row` to the header's width. Return False if it is a blank line or a remark."""
        if sum(bool(cell.strip()) for cell in row) < 2:
            return False
        if len(row) < self._min_width or any(map(str.strip, row[self._width :])):
            raise self._error_type(
                f"{self._label}, line {line_number}, has {len(row)} cells under {self._width} "
                "columns. Check its quotes and delimiters, or export the file again."
            )
        row += [""] * (self._width - len(row))
        return True


def _unquote_cell(cell: str, is_quoted_line: bool) -> str:
    """Remove enclosing quotes, or an opening one alone if the line quotes other cells too."""
    if cell.startswith('"') and (cell.endswith('"') or is_quoted_line):
        return cell[1:].removesuffix('"').replace('""', '"')
    return cell
