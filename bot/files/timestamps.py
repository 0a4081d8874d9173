"""Parsing of a column of play times into Unix timestamps."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache, partial

from bot.clock import DAY
from bot.files.cells import MISSING_VALUES, parse_integer
from bot.files.table import Table, parse_column

_EPOCH = datetime(1970, 1, 1)
_SERIAL_DATE_OF_EPOCH = 25_569
_TIME = re.compile(
    r"(?<!\d)(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*(?:([ap])\.?m\b\.?)?"
    r"\s*(?:Z|UTC|GMT)?(?:([-+])(\d\d):?(\d\d)?)?",
    re.IGNORECASE,
)
_MONTHS = {
    prefix: month
    for month, prefixes in enumerate(
        [
            "jan|ene|gen",
            "feb|fév|fev",
            "mar|mär|mrz",
            "apr|avr|abr",
            "may|mai|mei",
            "jun|juin",
            "jul|juil",
            "aug|aoû|ago",
            "sep|set",
            "oct|okt|out",
            "nov",
            "dec|dez|déc|dic",
        ],
        1,
    )
    for prefix in prefixes.split("|")
}
_NUMERIC_DATE = re.compile(r"\d\d?([-/.])\s?\d\d?\1\s?\d\d")


def parse_timestamps(
    table: Table, field: str, warn: Callable[[str], None]
) -> Sequence[float | None]:
    """Parse the column `field`. A time without a zone is UTC, and an empty cell is None."""
    column = table.columns[field]
    if column and column[0][4:5] == "-":
        with suppress(ValueError, TypeError):  # fast path: the whole column is ISO 8601
            moments = list(map(datetime.fromisoformat, column))
            epoch = _EPOCH.replace(tzinfo=UTC) if moments[0].tzinfo else _EPOCH
            return [(moment - epoch).total_seconds() for moment in moments]
    is_day_first = _detect_day_first(table, field, warn)
    return parse_column(table, field, partial(parse_timestamp, is_day_first=is_day_first))


def is_timestamp(cell: str) -> bool:
    """Return whether `cell` is a date after 1990, with either order of day and month."""
    for is_day_first in (True, False):
        with suppress(ValueError):
            return (parse_timestamp(cell, is_day_first) or 0) > 20 * 365 * DAY
    return False


def parse_timestamp(cell: str, is_day_first: bool) -> float | None:
    """Parse a Unix time, serial date or written date. Raise ValueError for other text."""
    if cell.isdecimal():
        return _convert_number(float(cell))
    if time := _TIME.search(cell):
        hour = int(time[1]) % 12 + 12 * (time[4] in "pP") if time[4] else int(time[1])
        seconds = 3600 * hour + 60 * int(time[2]) + float(time[3] or 0)
        if time[5]:
            seconds -= int(f"{time[5]}1") * (3600 * int(time[6]) + 60 * int(time[7] or 0))
        return _parse_date(f"{cell[: time.start()]} {cell[time.end() :]}", is_day_first) + seconds
    if cell.lower() in MISSING_VALUES:
        return None
    try:
        number = parse_integer(cell)
    except ValueError:
        return _parse_date(cell, is_day_first)
    return None if number is None else _convert_number(number)


def _convert_number(number: float) -> float:
    if not 0 <= number < 1e19:
        raise ValueError(number)
    if 30_000 < number < 80_000:
        return (number - _SERIAL_DATE_OF_EPOCH) * DAY
    if 19_000_101 <= number <= 21_001_231:
        return (datetime.fromisoformat(str(int(number))) - _EPOCH).total_seconds()
    while number > 1e11:  # milliseconds, microseconds or nanoseconds
        number /= 1000
    return number


@lru_cache(maxsize=1 << 14)
def _parse_date(text: str, is_day_first: bool) -> float:
    numbers = re.findall(r"\d+", text)
    words = re.findall(r"[^\W\d]{3,}", text.lower())
    months = [month for word in words if (month := _MONTHS.get(word[:4]) or _MONTHS.get(word[:3]))]
    if months:
        numbers.insert(1, str(months[-1]))
    if len(numbers) != 3 or max(map(len, numbers)) > 4:
        raise ValueError(text)
    day, month, year = map(int, numbers)
    if len(numbers[0]) == 4:
        year, day = day, year
    elif not months and not is_day_first:
        day, month = month, day
    if year < 100:
        year += 2000 if year < 70 else 1900
    return (date(year, month, day) - _EPOCH.date()).days * DAY


def _detect_day_first(table: Table, field: str, warn: Callable[[str], None]) -> bool:
    """Decide from the whole column whether 01/02/2024 is in February."""
    dates = sorted(
        {cell.split()[0].rstrip(",") for cell in table.columns[field] if _NUMERIC_DATE.match(cell)}
    )
    readings = {}
    for is_day_first in (True, False):
        with suppress(ValueError):
            readings[is_day_first] = [_parse_date(text, is_day_first) for text in dates]
    if len(readings) < 2 or readings[True] == readings[False] or "." in dates[0]:
        return True in readings or not readings
    is_day_first = min(readings, key=lambda order: max(readings[order]) - min(readings[order]))
    warn(
        f'{table.label}, column "{table.names[field]}": dates such as {dates[-1]} are ambiguous, '
        f"and were read with the {'day' if is_day_first else 'month'} first. If that is wrong, "
        "write them as YYYY-MM-DD."
    )
    return is_day_first
