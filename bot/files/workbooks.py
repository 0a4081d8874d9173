"""The reader of Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import chain, islice

from bot.errors import InputError
from bot.files.archive import MAX_FILE_BYTES, Member, make_size_error
from bot.files.cells import format_cell
from bot.files.columns import find_columns
from bot.files.sheets import HEAD_ROW_COUNT, Sheet, build_table, find_header
from bot.files.table import Table, make_missing_column_error

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_EXCLUDED_SHEET = re.compile("dislike|banned", re.IGNORECASE)


def read_workbook(member: Member) -> Iterator[Table]:
    return map(build_table, iterate_sheets(member))


def iterate_sheets(member: Member) -> Iterator[Sheet]:
    """Yield each visible worksheet of `member` that lists tracks."""
    sheets = []
    closest_fields: dict[str, int] = {}
    for name, rows in iterate_worksheets(member.read_bytes(), member.label):
        head = list(islice(rows, HEAD_ROW_COUNT))
        header = find_header(head)
        if head and not header.has_title and sum(any(row[1:]) for row in head) == 0:
            header = header._replace(names=["title"], body_offset=0)  # "Artist - Title" rows
        fields = find_columns(header.names)
        closest_fields = max(closest_fields, fields, key=len)
        if "title" in fields and not _EXCLUDED_SHEET.search(name):
            body = islice(enumerate(chain(head, rows), 1), header.body_offset, None)
            sheet = Sheet(f'{member.label}, sheet "{name}"', header.names, body, "row")
            sheets.append(("artists" in fields, sheet))
    if not sheets:
        raise make_missing_column_error(member.label, closest_fields)
    # Deezer's export also has sheets of playlists and of account data, without an artist column.
    yield from [sheet for has_artists, sheet in sheets if has_artists] or [sheets[0][1]]


def iterate_worksheets(data: bytes, label: str) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Yield the name and the rows of each visible worksheet in the workbook `data`."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if zipfile.is_zipfile(file := io.BytesIO(data)):
            entries = zipfile.ZipFile(file).infolist()
            if sum(entry.file_size for entry in entries) > MAX_FILE_BYTES:
                raise make_size_error(label)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for metadata in workbook.sheets_metadata:
            if metadata.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=False)
                if sheet.height:
                    yield metadata.name, (list(map(format_cell, row)) for row in sheet.iter_rows())
    except CalamineError, zipfile.BadZipFile:
        raise InputError(
            f"{label} is damaged, encrypted or not a workbook. Save it again as .xlsx or CSV."
        ) from None
