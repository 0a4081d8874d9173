"""Conversion of a pandas DataFrame to a track table."""

from typing import Any

import pandas as pd

from bot.errors import InputError
from bot.files.cells import format_cell
from bot.files.columns import find_columns, joins_artists_with_commas
from bot.files.table import Table, make_missing_column_error
from bot.model import FEATURES

_NUMERIC_FIELDS = {*FEATURES, "rank", "popularity", "duration_ms"}


def convert_frame_to_table(frame: pd.DataFrame, label: str) -> Table:
    """Convert `frame`, keeping every row. `label` identifies it in errors."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{label} must be a DataFrame or a path, not {type(frame).__name__}.")
    header = [str(name) for name in frame.columns]
    indexes = find_columns(header)
    if "title" not in indexes or "artists" not in indexes:
        raise make_missing_column_error(label, indexes)
    series = [column for _, column in frame.items()]
    columns = {
        field: _convert_column(series[index], field in _NUMERIC_FIELDS)
        for field, index in indexes.items()
    }
    names = {field: header[index] for field, index in indexes.items()}
    has_commas = joins_artists_with_commas(header, names["artists"])
    return Table(label, columns, names, lambda index: f"row {frame.index[index]}", has_commas)


def _convert_column(column: pd.Series[Any], is_numeric: bool) -> list[Any]:
    if is_numeric and column.dtype.kind in "fiub":
        return [value if value == value else None for value in column.to_numpy(float).tolist()]
    return [
        cell.strip() if isinstance(cell, str) else _format_value(cell) for cell in column.tolist()
    ]


def _format_value(value: Any) -> str:
    if pd.api.types.is_list_like(value):
        return ";".join(map(str, value))
    return "" if pd.isna(value) else format_cell(value)
