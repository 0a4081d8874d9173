"""Parsing of typed or pasted lists: bullets, numbering, comments, headings and quotes."""

import re
from itertools import pairwise

MAX_HEADER_OFFSET = 10
ARTIST_HEADER = re.compile(
    r"(?:(?:artist|band|act|performer)s?(?:[ _]?names?)?(?:\(s\))?|artistes?|artistas?|künstler"
    r"|interpret(?:en)?|line[ -]?up|names?)",
    re.IGNORECASE,
)
# "#1 Dads" is a name.
_COMMENT = re.compile(r"^```.*|^#(?!\d).*|(?:^|\s)(?:#|//)(?:\s\D.*|$)|^//.*|^sep=.$")
_RULE_OR_BRACKET = re.compile(r"[-=_*~–—]{3,}|[-*•\[\]]")
# "*NSYNC", "+44" and "-M-" have no space after the mark.
_BULLET = re.compile(r"^(?:[-*+>–—]\s+|[•◦▪■●○‣·☐☑✓✔\uf0b7]\s*|\[[ xX]?\]\s+)+")
# "311 - Amber" is an artist and a title.
_NUMBERING = re.compile(r"^(?:\(?\d{1,4}\)|\d{1,4}[.:](?=\s|[^\W\d]{2})|\d\d? [-–] |\d{1,4}\t)\s*")
_LEADING_NUMBER = re.compile(r"#?(\d{1,4})[\s,;.]+(?=\S)")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]+)\]\(\S+\)")
_SPOTIFY_LINK = re.compile(r"(?:spotify:|(?:https?://)?open\.spotify\.com/)[^\s,;\"'<>()]+")
_ENCLOSED = re.compile(r'"((?:[^"]|"")*)"|\'(.*)\'|[“„«‘]([^“”«»]*)[”“»’]|\*\*(.+)\*\*|`(.+)`')


def strip_comment(line: str) -> str:
    """Return `line` without its comment, and without surrounding spaces and delimiters."""
    return _COMMENT.sub("", line.strip()).strip(",;\t ")


def parse_list(lines: list[str]) -> list[str]:
    """Return the items of `lines` without markup. An item with a Spotify link is that link."""
    items = list(filter(None, map(strip_comment, lines)))
    # "Friday:" and a line underlined with equals signs are headings.
    items = [
        _BULLET.sub("", item)
        for item, next_item in pairwise([*items, ""])
        if not (
            item.endswith(":") or next_item.startswith("===") or _RULE_OR_BRACKET.fullmatch(item)
        )
    ]
    for index, item in enumerate(items[:MAX_HEADER_OFFSET]):
        # Further down, "BAND" or "Names" can be an artist; "Artist" still marks the header.
        header = _unquote_line(item)
        if ARTIST_HEADER.fullmatch(header) and (not index or header.lower().startswith("artist")):
            items = [other_item for other_item in items[index:] if other_item != item]
            break
    return [name for name in map(_parse_item, _strip_shared_prefixes(items)) if name]


def _strip_shared_prefixes(items: list[str]) -> list[str]:
    """Remove prefixes that are markup only if every item has one: "1 Muse", "2 Blur"; "-Muse"."""
    if len(items) < 2:
        return items
    matches = [match for item in items if (match := _LEADING_NUMBER.match(item))]
    if [int(match[1]) for match in matches] == list(range(1, len(items) + 1)):
        return [_BULLET.sub("", match.string[match.end() :]) for match in matches]
    if {item[:1] for item in items} in ({"-"}, {"*"}) and not items[0].startswith("**"):
        return [item[1:] for item in items]
    return items


def _parse_item(item: str) -> str:
    if link := _SPOTIFY_LINK.search(item):
        return link[0]
    name = _MARKDOWN_LINK.sub(r"\1", _NUMBERING.sub("", item))
    return " ".join(_unquote_line(name).split())


def _unquote_line(text: str) -> str:
    match = _ENCLOSED.fullmatch(text)
    return match[match.lastindex or 0].replace('""', '"') if match else text
