"""Each function validates and normalizes one kind of setting, or raises ValueError."""

import ipaddress
import re
from collections.abc import Callable, Collection
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec

from bot.config.intervals import parse_feature_range, parse_years
from bot.errors import UsageError
from bot.songs.names import format_suggestions

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MAX_PICK_COUNT = 100
_BOOLEAN_WORDS = dict.fromkeys(["yes", "y", "on", "t"], True) | dict.fromkeys(
    ["no", "n", "off", "f"], False
)

Parser = Callable[[object], Any]


def validate_choice(value: object, choices: Collection[str], noun: str) -> str:
    if (name := parse_text(value).lower()) not in choices:
        raise UsageError(
            f'"{value}" is not a {noun}.{format_suggestions(name, choices)} '
            f"Choose from: {', '.join(choices)}."
        )
    return name


def create_list_parser(parse_item: Parser, accepts_single_item: bool = False) -> Parser:
    """Return a parser of lists. It drops duplicates and empty items."""

    def parse_list(value: object) -> tuple[str, ...]:
        value = [value] if accepts_single_item and isinstance(value, str) else value
        items = _convert_value(value, list, 'must be a list such as ["one", "two"]')
        return tuple(dict.fromkeys(parse_item(item) for item in items if item != ""))

    return parse_list


def parse_text(value: object) -> str:
    return str(_convert_value(value, str, "must be text in quotes")).strip()


def parse_boolean(value: object) -> bool:
    value = _BOOLEAN_WORDS.get(str(value).lower(), value)
    return bool(_convert_value(value, bool, "must be true or false"))


def parse_count(value: object) -> int:
    number_type = Annotated[int, msgspec.Meta(ge=1)]
    return int(_convert_value(value, number_type, "must be a whole number of 1 or more"))


def parse_pick_count(value: object) -> int:
    number_type = Annotated[int, msgspec.Meta(ge=1, le=MAX_PICK_COUNT)]
    return int(
        _convert_value(value, number_type, f"must be a whole number from 1 to {MAX_PICK_COUNT}")
    )


def parse_pace(value: object) -> float:
    number_type = Annotated[float, msgspec.Meta(ge=0, le=100)]
    return float(
        _convert_value(
            int(value) if isinstance(value, bool) else value,
            number_type,
            "must be a number from 0 to 100",
        )
    )


def parse_contact(value: object) -> str:
    if not re.fullmatch(r"[ -~]{0,200}", contact := parse_text(value)):
        raise ValueError("must be an email address or URL of at most 200 ASCII characters")
    return contact


def parse_service_url(value: object) -> str:
    parts = urlsplit(url := parse_text(value))
    try:
        is_loopback = ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        is_loopback = parts.hostname == "localhost"
    if not parts.hostname or parts.scheme not in (("https", "http") if is_loopback else ("https",)):
        raise ValueError("must be an https:// URL (or http:// on this machine)")
    return url.rstrip("/")


def parse_redirect_uri(value: object) -> str:
    uri = parse_text(value)
    if not re.fullmatch(r"http://127\.0\.0\.1:\d{1,5}(/\S*)?", uri) or not urlsplit(uri).port:
        raise ValueError("must look like http://127.0.0.1:8888/callback")
    return uri


def parse_weekday(value: object) -> str:
    name = parse_text(value)
    return validate_choice(
        next((day for day in WEEKDAYS if day[:3] == name.lower()), name), WEEKDAYS, "day name"
    )


def parse_time(value: object) -> str:
    if not (match := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(?::00)?", str(value).strip())):
        raise ValueError('must be a 24-hour time such as "18:30"')
    return f"{match[1]:0>2}:{match[2]}"


def parse_timezone(value: object) -> str:
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    name = parse_text(value)
    try:
        return name and ZoneInfo(name).key
    except ZoneInfoNotFoundError, ValueError, OSError:
        raise ValueError(f'"{name}" is not a time zone name such as "Europe/Berlin"') from None


def validate_years(value: object) -> str:
    if text := str(value).strip():
        parse_years(text)
    return text


def validate_feature_range(value: object) -> str:
    parse_feature_range(text := parse_text(value))
    return text


def _convert_value(value: object, target_type: object, message: str) -> Any:
    """`message` never contains `value`, which may be a secret."""
    try:
        return msgspec.convert(value, target_type, strict=False)
    except msgspec.ValidationError:
        raise ValueError(message) from None
