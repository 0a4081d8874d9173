"""Parsers of single cells, as exporters write them and as spreadsheets rewrite them."""

import re
import unicodedata
from datetime import date, timedelta

from bot.model import is_spotify_id, parse_link

MISSING_VALUES = frozenset(["", "nan", "na", "n/a", "#n/a", "null", "none", "undefined", "-", "?"])
_NOTES = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
_KEY = re.compile(r"([a-g])([#♯b♭]?)(?:/\S+)?\s*(m|min|minor|maj|major)?")
_GROUPED = re.compile(r"\d{1,3}(?:[.,'’ \xa0\u202f]\d{3})+(?:[.,]\d{1,2})?")
_UNIT = re.compile(r"(?<=\d)\s?(?:ms|db|bpm)$", re.IGNORECASE)
_ACCOUNTING_NEGATIVE = re.compile(r"\(([\d.]+)\)|([\d.]+)-")
_BOOLEANS = {
    **dict.fromkeys(
        ["true", "1", "1.0", "yes", "y", "t", "e", "explicit", "wahr", "vrai", "ja"], True
    ),
    **dict.fromkeys(["verdadero", "verdadeiro", "vero", "waar", "истина"], True),
    **dict.fromkeys(
        ["false", "0", "0.0", "no", "n", "f", "clean", "cleaned", "notexplicit"], False
    ),
    **dict.fromkeys(["falsch", "faux", "nein", "falso", "onwaar", "ложь"], False),
}
_CLOCK = re.compile(r"(\d+):(\d\d)(?::(\d\d))?(?:\s*[ap]m)?", re.IGNORECASE)
# A spreadsheet in a decimal-comma locale also starts a cell after each semicolon.
_FORMULA_START = re.compile(r"(?:^|(?<=;))(?='*[-=+@＝＋－＠])")
_FORMULA_ESCAPE = re.compile(r"(?:^|(?<=;))'(?='*[-=+@＝＋－＠])")


def escape_formula(text: str) -> str:
    """Insert an apostrophe wherever a spreadsheet would start to evaluate `text`."""
    return _FORMULA_START.sub("'", text)


def unescape_formula(cell: str) -> str:
    """Reverse `escape_formula`."""
    return _FORMULA_ESCAPE.sub("", cell)


def parse_number(cell: str) -> float | None:
    """Return None if `cell` marks a missing value. Raise ValueError if it is not a number."""
    try:
        value = float(cell)
    except ValueError:
        if cell.lower() in MISSING_VALUES or (cell.startswith("#") and cell.endswith(("!", "?"))):
            return None
        text = (
            _UNIT.sub("", unicodedata.normalize("NFKC", cell).lstrip("'"))
            .replace("−", "-")
            .replace(",", ".")
        )
        if negative := _ACCOUNTING_NEGATIVE.fullmatch(text):
            text = f"-{negative[1] or negative[2]}"
        value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    return None if value != value else value


def parse_integer(cell: str) -> float | None:
    """Like `parse_number`, but the comma in "187,692" is a thousands separator."""
    if _GROUPED.fullmatch(cell):
        return float(re.sub(r"[.,]\d{1,2}$|\D", "", cell))
    return parse_number(cell)


def parse_duration(cell: str) -> float | None:
    """Return milliseconds for "4:10", and a plain number in its own unit."""
    if seconds := re.fullmatch(r"([\d.]+) ?s(?:ec)?", cell):
        return 1000 * float(seconds[1])
    if not (clock := _CLOCK.fullmatch(cell)):
        return parse_integer(cell)
    first, second, third = (int(part or 0) for part in clock.groups())
    # A spreadsheet takes "4:10" for a time of day, and saves it as "04:10:00".
    has_hours = clock[3] and (third or not first)
    return 1000 * (3600 * first + 60 * second + third if has_hours else 60 * first + second)


def parse_year(cell: str) -> int | None:
    """Return the year of a date in any order of day and month, or None."""
    if match := re.search(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)|^(?:19|20)\d\d(?=\d{4}$)", cell):
        return int(match[0])
    if match := re.fullmatch(r"\d{1,2}[/. -]\w+[/. -](\d\d)(?: .*)?", cell):
        return int(match[1]) + (2000 if int(match[1]) < 40 else 1900)
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", cell):  # a spreadsheet's serial date
        return (date(1899, 12, 30) + timedelta(int(cell[:5]))).year
    return None


def parse_key_name(cell: str) -> tuple[int, int] | None:
    """Return (key, mode) for a name such as "F#/G♭ minor", or None."""
    if not (match := _KEY.fullmatch(cell.lower())):
        return None
    shift = {"": 0, "#": 1, "♯": 1}.get(match[2], -1)
    return (_NOTES[match[1]] + shift) % 12, int(match[3] not in ("m", "min", "minor"))


def normalize_text(cell: str) -> str:
    """Compose accents, and remove the no-break spaces and NUL padding of copied text."""
    return unicodedata.normalize("NFC", cell).replace("\xa0", " ").replace("\0", "")


def parse_boolean(cell: str) -> bool | None:
    return _BOOLEANS.get(cell.lower())


def parse_isrc(cell: str) -> str:
    """Return "" for a number: TuneMyMusic writes Deezer's track id in the ISRC column."""
    return "" if cell.isdigit() or cell.lower() in MISSING_VALUES else cell.upper().replace("-", "")


def parse_id(cell: str) -> str:
    """Return the id in a Spotify link or URI. Any other text is a table's own id."""
    if link := parse_link(cell):
        return link.id
    is_missing = cell.startswith(("spotify:", "http:", "https:")) or cell.lower() in MISSING_VALUES
    return "" if is_missing else cell


def parse_spotify_id(cell: str) -> str:
    """Like `parse_id`, but return "" for the ids and links of other services."""
    return parsed_id if is_spotify_id(parsed_id := parse_id(cell)) else ""


def format_cell(value: object) -> str:
    """Convert a typed value of a workbook, JSON document or DataFrame to cell text."""
    if isinstance(value, str):
        return value.strip()
    # A title such as 1979 arrives as a float.
    return "" if value is None else str(value).removesuffix(".0")
