"""The table that every format is read into, and its conversion to tracks."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from bot.errors import InputError
from bot.files import cells
from bot.files.credits import CreditParser, split_list
from bot.model import (
    FEATURE_RANGES,
    FEATURES,
    TERMS,
    TasteEntry,
    Track,
    TrackAttributes,
    is_spotify_id,
)

MAX_ROW_COUNT = 2_000_000
_FRACTIONS = [name for name in FEATURES if FEATURE_RANGES[name] == (0, 1) and name != "mode"]


class UnknownLayoutError(InputError):
    """A file is not a list of tracks. In a directory or zip, such a file is skipped."""


class Table(NamedTuple):
    """Columns by field. A cell is stripped text; a numeric column can hold numbers and None."""

    label: str
    columns: Mapping[str, Sequence[Any]]
    names: Mapping[str, str]  # each field's name in the header
    describe_row: Callable[[int], str]  # "line 7" for a row index
    commas_join_artists: bool = False

    @property
    def row_count(self) -> int:
        return len(self.columns["title"])

    def select_rows(self, indexes: Sequence[int]) -> Table:
        describe_row = self.describe_row  # a reference to `self` would keep every row in memory
        return self._replace(
            columns={field: [column[i] for i in indexes] for field, column in self.columns.items()},
            describe_row=lambda index: describe_row(indexes[index]),
        )

    def drop_columns(self, *fields: str) -> Table:
        return self._replace(columns={f: c for f, c in self.columns.items() if f not in fields})


def describe_record(index: int) -> str:
    return f"record {index + 1}"


def make_missing_column_error(label: str, fields: Mapping[str, object]) -> UnknownLayoutError:
    missing = [name for name in ("title", "artist") if not {name, f"{name}s"} & fields.keys()]
    return UnknownLayoutError(
        f"{label} has no {' or '.join(missing)} column. A track table needs a header row with "
        '`title` and `artist`, or one "Artist - Title" on each line.'
    )


def make_empty_file_error(label: str) -> UnknownLayoutError:
    return UnknownLayoutError(f"{label} is empty. Export it again.")


def make_row_limit_error(label: str) -> InputError:
    return InputError(f"{label} has over {MAX_ROW_COUNT:,} rows. Give a part of it.")


def parse_entries(
    table: Table, warn: Callable[[str], None], with_lyrics: bool = False
) -> list[TasteEntry]:
    """Return one entry for each row of `table`, even a blank one.

    `with_lyrics` extracts keywords from the lyrics column, which is slow.
    """
    row_count = table.row_count

    def parse_field(field: str, parse: Callable[[Any], Any], default: Any = "") -> Sequence[Any]:
        return (
            parse_column(table, field, parse) if field in table.columns else [default] * row_count
        )

    popularity = parse_numbers(table, "popularity", cells.parse_number, 0, 100)
    if any(value and value < 1 for value in popularity) and all((v or 0) <= 1 for v in popularity):
        popularity = [value and 100 * value for value in popularity]
    keywords: Sequence[tuple[str, ...]] = [()] * row_count
    if with_lyrics:
        from bot.ranking.keywords import extract_keywords

        keywords = parse_field("lyrics", extract_keywords, ())
    attributes = {
        "features": _parse_features(table, warn),
        "popularity": popularity,
        "genres": parse_field("genres", lambda cell: split_list(cell.lower()), ()),
        "keywords": keywords,
    }
    ids = parse_field("id", cells.parse_id)
    if "link" in table.columns:
        linked_ids = parse_field("link", cells.parse_spotify_id)
        ids = [linked_id or own_id for linked_id, own_id in zip(linked_ids, ids, strict=True)]
    fields = {
        "id": ids,
        "title": list(map(cells.normalize_text, table.columns["title"])),
        **_parse_credits(table, has_spotify_ids=any(map(is_spotify_id, ids))),
        "album": parse_field("album", cells.normalize_text),
        "album_id": parse_field("album_id", cells.parse_id),
        "album_group": parse_field("album_group", str.lower),
        "year": parse_field("year", cells.parse_year, None),
        "duration_ms": _parse_durations(table),
        "isrc": parse_field("isrc", cells.parse_isrc),
        "explicit": parse_field("explicit", cells.parse_boolean, None),
        "attributes": _build_records(TrackAttributes, attributes, row_count),
    }
    tracks = _build_records(Track, fields, row_count)
    ranks = parse_numbers(table, "rank", cells.parse_integer, 0, float("inf"))
    return list(map(TasteEntry, tracks, parse_field("term", _parse_term), ranks, strict=True))


def _build_records(record_type: Any, columns: Mapping[str, Sequence[Any]], count: int) -> list[Any]:
    """Build `count` named tuples from `columns`, with the default for each absent field."""
    defaults = record_type._field_defaults
    ordered = [columns.get(name) or [defaults.get(name)] * count for name in record_type._fields]
    return list(map(record_type._make, zip(*ordered, strict=True)))


def _parse_credits(table: Table, has_spotify_ids: bool) -> dict[str, Sequence[Any]]:
    """Return the columns of the track's and the album's artists, and of their ids."""
    parser = CreditParser(table.columns["artists"], table.commas_join_artists, has_spotify_ids)

    @cache
    def parse_credit(credit: str, id_cell: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        ids = tuple(map(cells.parse_spotify_id, split_list(id_cell))) if id_cell else ()
        ids = ids if all(ids) else ()
        names = parser.split(cells.normalize_text(credit), len(ids))
        # Ids are parallel to names; if the counts differ, only the first pair is certain.
        return names, ids if len(ids) == len(names) else ids[: min(1, len(names))]

    columns: dict[str, Sequence[Any]] = {}
    for field, id_field in (("artists", "artist_ids"), ("album_artists", "album_artist_ids")):
        if field in table.columns:
            id_cells = table.columns.get(id_field) or [""] * table.row_count
            credits = list(map(parse_credit, table.columns[field], id_cells, strict=True))
            columns[field] = [names for names, _ in credits]
            columns[id_field] = [ids for _, ids in credits]
    return columns


def parse_column(table: Table, field: str, parse: Callable[[Any], Any]) -> list[Any]:
    """Apply `parse` once to each distinct cell of `field`. A ValueError names the cell."""
    column, values = table.columns[field], {}
    for cell in dict.fromkeys(column):
        try:
            values[cell] = parse(cell)
        except ValueError:
            raise _make_cell_error(table, field, column.index(cell), "cannot be read") from None
    return [values[cell] for cell in column]


def _make_cell_error(table: Table, field: str, row_index: int, problem: str) -> InputError:
    return InputError(
        f'{table.label}, {table.describe_row(row_index)}, column "{table.names[field]}": '
        f'"{str(table.columns[field][row_index])[:40]}" {problem}. Correct it or leave it empty.'
    )


def parse_numbers(
    table: Table, field: str, parse: Callable[[str], float | None], minimum: float, maximum: float
) -> Sequence[Any]:
    """Return the column `field` as numbers from `minimum` to `maximum`, or None if missing."""
    values = table.columns.get(field) or [None] * table.row_count
    if values and isinstance(values[0], str):
        values = parse_column(table, field, parse)
    _check_range(table, field, values, minimum, maximum)
    return values


def _check_range(
    table: Table, field: str, values: Sequence[Any], minimum: float, maximum: float
) -> None:
    known_values = [value for value in values if value is not None]
    if known_values and not minimum <= min(known_values) <= max(known_values) <= maximum:
        row_index = values.index(
            min(known_values) if min(known_values) < minimum else max(known_values)
        )
        raise _make_cell_error(
            table, field, row_index, f"is not between {minimum:g} and {maximum:g}"
        )


def _parse_term(cell: str) -> str:
    term = next((term for term in TERMS if term.startswith(cell.lower()[:4])), None)
    if term is None:
        raise ValueError(cell)
    return cell and term


def _parse_durations(table: Table) -> list[int | None]:
    values = parse_numbers(table, "duration_ms", cells.parse_duration, -1, 1e9)
    # The median, because a library in seconds can hold a three-hour audiobook.
    known_values = sorted(value for value in values if value and value > 0)
    median = known_values[len(known_values) // 2] if known_values else 0
    unit = 60_000 if median < 20 else 1000 if median < 5_000 else 1
    return [round(value * unit) if value and value > 0 else None for value in values]


def _parse_key(cell: str) -> float | None:
    return key_name[0] if (key_name := cells.parse_key_name(cell)) else cells.parse_number(cell)


def _parse_mode(cell: str) -> float | None:
    modes = {"major": 1, "minor": 0, "true": 1, "false": 0}
    return modes[cell.lower()] if cell.lower() in modes else cells.parse_number(cell)


def _parse_features(table: Table, warn: Callable[[str], None]) -> list[dict[str, float]]:
    features = {}
    for name in filter(table.columns.__contains__, FEATURES):
        minimum, maximum = (
            (0, 100) if name in _FRACTIONS else (-1, 11) if name == "key" else FEATURE_RANGES[name]
        )
        parse = {"key": _parse_key, "mode": _parse_mode}.get(name, cells.parse_number)
        features[name] = parse_numbers(table, name, parse, minimum, maximum)
    if "key" in features:
        features["key"] = [None if key == -1 else key for key in features["key"]]
        if "mode" not in features and table.names.get("tempo", "").lower() == "bpm":
            features["mode"] = parse_column(
                table, "key", lambda cell: (cells.parse_key_name(cell) or (0, None))[1]
            )

    fractions = [name for name in _FRACTIONS if name in features]
    sample = [*filter(None, chain.from_iterable(features[name][:200] for name in fractions))]
    is_percent_file = sum(value > 1 for value in sample) > len(sample) / 2
    for name in fractions:
        known_values = [value for value in features[name] if value]
        is_whole_percent = is_percent_file and all(value == int(value) for value in known_values)
        if is_whole_percent or sum(value > 1 for value in known_values) > len(known_values) / 2:
            features[name] = [value and value / 100 for value in features[name]]
        _check_range(table, name, features[name], 0, 1)

    # Min-max scaling of these columns cannot be reversed.
    for name in ("tempo", "loudness"):
        known_values = [value for value in features.get(name, ()) if value]
        if len(known_values) > 1 and 0 < min(known_values) <= max(known_values) <= 1:
            warn(f"{table.label}: {name} was rescaled to 0-1, so it is not used.")
            del features[name]

    if not features:
        return [{}] * table.row_count
    return [
        {name: value for name, value in zip(features, row, strict=True) if value is not None}
        if None in row
        else dict(zip(features, row, strict=True))
        for row in zip(*features.values(), strict=True)
    ]
