"""Conversion between a track's artists and a MusicBrainz credit such as "A feat. B & C"."""

import re
from functools import lru_cache

from bot.model import Track
from bot.songs.names import make_name_key
from bot.songs.titles import strip_labels

_TITLE_GUESTS = re.compile(
    r"\s[(\[](?:feat\.?|ft\.?|featuring|with)\s([^()\[\]]+)[)\]]"
    r"|\s(?:- )?(?:feat\.|ft\.|featuring)\s((?:(?! - )[^()\[\]])+)",
    re.IGNORECASE,
)
_GUEST_SEPARATOR = re.compile(r"\s(?:feat\.?|ft\.?|featuring|with)\s", re.IGNORECASE)
_ARTIST_SEPARATOR = re.compile(r"[,;]\s|\s(?:&|and|x|×|\+|/|vs\.?)\s", re.IGNORECASE)


def generate_credits(track: Track) -> tuple[str, list[str]]:
    """Return the title of `track` as MusicBrainz lists it, and its credits, likeliest first.

    MusicBrainz names guests in the credit, and Spotify in the title or as further artists.
    """
    title = strip_labels(_TITLE_GUESTS.sub("", track.title)).strip()
    if not (title and track.artist):
        return title, []
    guest_lists = [match[1] or match[2] for match in _TITLE_GUESTS.finditer(track.title)]
    if len(track.artists) > 1:
        guest_lists.append(" & ".join(track.artists[1:]))
    joint_credits = [
        f"{track.artist} {separator} {guests.strip()}"
        for guests in dict.fromkeys(guest_lists)
        for separator in ("feat.", "&", "and", "with")
    ]
    return title, [*joint_credits, track.artist]


@lru_cache(maxsize=1 << 16)
def parse_credit(credit: str) -> tuple[str, ...]:
    """Return the name keys of the artists that `credit` may name.

    "Simon & Garfunkel" is one artist and "Queen & David Bowie" two, so both readings are included.
    """
    groups = _GUEST_SEPARATOR.split(credit)
    names = [name for group in groups for name in _ARTIST_SEPARATOR.split(group)]
    return tuple(dict.fromkeys(map(make_name_key, [credit, *groups, *names])))
