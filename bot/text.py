"""Decoding of input text, and sanitizing and formatting of output text."""

import re
from collections.abc import Sequence

from bot.errors import InputError

# Control characters drive a terminal; direction overrides make one title read as another.
_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# What editors and spreadsheets write. Each further candidate adds misdetections.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "cp949", "gb18030"),
)


def decode_text(data: bytes, name: str) -> str:
    """Decode `data` in the encoding that chardet detects. `name` identifies it in errors."""
    import chardet

    encoding = chardet.detect(
        data,
        include_encodings=_ENCODINGS,
        max_bytes=len(data) + 1,
    )["encoding"]
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        raise InputError(f"{name} is not text in a known encoding. Save it as UTF-8.") from None


def sanitize_text(text: str) -> str:
    """Return `text` as one line, with control characters replaced."""
    return _CONTROL_CHARACTERS.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def format_feature_value(value: float) -> str:
    """Format an audio feature's value, such as 0.55, -7.2 or 118."""
    return f"{value:.{2 if abs(value) <= 1 else 1 if abs(value) < 30 else 0}f}"


def format_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def format_names(names: Sequence[str], max_count: int = 10) -> str:
    """Join the first `max_count` of `names`, and count the others."""
    remainder = [f"{len(names) - max_count:,} more"] if len(names) > max_count else []
    return ", ".join([*names[:max_count], *remainder])
