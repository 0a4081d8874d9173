"""Splitting of artist credits into names, and of "Artist - Title" into its parts."""

import ast
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

_FEATURING = re.compile(r" \(?(?:feat\.?|ft\.|featuring) | [·|] ", re.IGNORECASE)
_COMMA = re.compile(r"(?<!\\),")
# "Tyler, The Creator", "Hank Williams, Jr." and "10,000 Maniacs" are each one artist.
_ARTIST_COMMA = re.compile(r"(?<!\\),(?!\d{3}\b| (?:[Tt]he Creator|[Tt]he$|[JS]r\b|Inc\b))")
_UNSPACED_COMMA = re.compile(r"(?<!\\),(?! |\d{3}\b)")
# "Earth, Wind & Fire", "Crosby, Stills, Nash & Young": single words, enumerated.
_ENUMERATED_NAME = re.compile(r"(?:^|(?<=, ))(?:[^\s,]+, ){1,3}[^\s,]+,? (?:&|and) [^\s,]+(?=,|$)")
# "Bob Marley & The Wailers" is one artist.
_AMPERSAND = re.compile(r" & (?!(?:the|his|her) )", re.IGNORECASE)
_ANY_SEPARATOR = re.compile(r", | (?:&|and|x|×|vs\.?|with|/) ", re.IGNORECASE)
_DASH = re.compile(r"\s[-–—]\s")
_VERSION_LABEL = re.compile(
    r"(?:\d{4} )?(?:\w+ )?(?:remaster(?:ed)?|version|(?:re)?mix|edit)(?: \d{4})?"
    r"|(?:live|demo|mono|stereo|acoustic|instrumental)(?: (?:at|in|from) .*)?",
    re.IGNORECASE,
)
_VIDEO_LABEL = re.compile(
    r" ?[(\[](?:(?:official|music|lyrics?|video|audio|visuali[sz]er|hd|hq|4k|mv) ?){1,4}[)\]]",
    re.IGNORECASE,
)
_CHANNEL_LABEL = re.compile(r" - Topic$|(?<=.)VEVO$")


def split_list(cell: str, separator: re.Pattern[str] | None = _COMMA) -> tuple[str, ...]:
    """Split a Python list literal, or text joined by semicolons or else by `separator`."""
    if cell.startswith(("['", '["', "[]")) and len(cell) < 10_000:
        with suppress(ValueError, SyntaxError, TypeError):
            return tuple(str(name) for name in ast.literal_eval(cell))
    parts = separator.split(cell) if separator and ";" not in cell else cell.split(";")
    return tuple(name for part in parts if (name := part.replace("\\,", ",").strip()))


class CreditParser:
    """Splits the credits of one table, using all of `credits` as evidence of its conventions.

    `has_commas`: commas can join artists. `has_spotify_ids`: without them, such a table is from
    another service, where a credit can also be "A feat. B" or "A & B".
    """

    def __init__(self, credits: Iterable[str], has_commas: bool, has_spotify_ids: bool) -> None:
        cells = set(credits)
        self._is_free_text = is_free_text = has_commas and not has_spotify_ids
        self._whole_credits = {cell.casefold() for cell in cells}
        self._separator: re.Pattern[str] | None = None
        if has_commas and (is_free_text or not any(";" in cell for cell in cells)):
            is_unspaced = not is_free_text and any(map(_UNSPACED_COMMA.search, cells))
            self._separator = _UNSPACED_COMMA if is_unspaced else _ARTIST_COMMA

    def split(self, credit: str, artist_count: int = 0) -> tuple[str, ...]:
        """Return the names in `credit`. `artist_count` is the number of its ids, if known."""
        if artist_count:
            for separator in (None, _UNSPACED_COMMA, _ARTIST_COMMA, _COMMA):
                if len(names := split_list(credit, separator)) == artist_count:
                    return names
        if self._separator is _ARTIST_COMMA and ", " in credit and ";" not in credit:
            credit = _ENUMERATED_NAME.sub(self._escape_group_name, credit)
        names = split_list(credit, self._separator)
        if not self._is_free_text:
            return names
        is_enumeration = len(names) > 1 and ";" not in credit
        parts = (
            part
            for name in names
            for unfeatured in _split_featured(name)
            for part in self._split_pair(unfeatured, is_enumeration and name is names[-1])
        )
        return tuple(dict.fromkeys(filter(None, parts)))

    def _escape_group_name(self, match: re.Match[str]) -> str:
        is_group = not self._has_solo_artist(_ANY_SEPARATOR.split(match[0]))
        return match[0].replace(",", "\\,") if is_group else match[0]

    def _split_pair(self, name: str, ends_enumeration: bool) -> list[str]:
        """Split "A & B" if it ends "X, A & B", or if A or B also has a credit alone."""
        if " & " not in name or "," in name:
            return [name]
        parts = _AMPERSAND.split(name)
        return parts if ends_enumeration or self._has_solo_artist(parts) else [name]

    def _has_solo_artist(self, names: Sequence[str]) -> bool:
        return any(name.casefold() in self._whole_credits for name in names)


def _split_featured(name: str) -> list[str]:
    parts = _FEATURING.split(name)
    if len(parts) > 1 and parts[-1].count(")") > parts[-1].count("("):
        parts[-1] = parts[-1].removesuffix(")")
    return [part.strip() for part in parts]


def list_possible_artists(names: tuple[str, ...]) -> tuple[str, ...]:
    """Return `names`, then the other readings of the credit: "A & B" as two, "A, B" as one."""
    readings = [
        part
        for name in names
        for lead in _split_featured(name)
        for part in (lead, *_ANY_SEPARATOR.split(lead))
        if part
    ]
    if len(names) > 1:
        readings += [f"{names[-2]} & {names[-1]}", f"{', '.join(names[:-1])} & {names[-1]}"]
        readings.append(", ".join(names))
    return tuple(dict.fromkeys([*names, *readings]))


def split_artist_and_title(text: str) -> tuple[str, str] | None:
    """Split "Artist - Title". Return None for other text, such as "Title - 2009 Remaster"."""
    parts = [part.strip() for part in _DASH.split(text, maxsplit=1)]
    if len(parts) < 2 or not all(parts) or _VERSION_LABEL.fullmatch(parts[1]):
        return None
    return parts[0], _VIDEO_LABEL.sub("", parts[1]) or parts[1]


def parse_video(title: str, channel: str) -> tuple[str, str]:
    """Return (artist, title) for a row whose artist can be the name of a YouTube `channel`."""
    artist = _CHANNEL_LABEL.sub("", channel)
    parts = None if channel.endswith(" - Topic") else split_artist_and_title(title)
    if parts and (
        _VIDEO_LABEL.search(title) or _compact_name(parts[0]).startswith(_compact_name(artist))
    ):
        return parts
    return artist, _VIDEO_LABEL.sub("", title) or title


def _compact_name(name: str) -> str:
    return name.casefold().replace(" ", "")
