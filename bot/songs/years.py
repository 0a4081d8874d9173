"""The year in which a song was first released."""

import re
from collections.abc import Iterable, Sequence

from bot.model import Track
from bot.songs.albums import Packaging, get_packaging
from bot.songs.names import fold_text
from bot.songs.releases import UNKNOWN_YEAR, Tracklist

MIN_PLAUSIBLE_YEAR = 1901  # distributors use 1900 and 0000 as placeholders
# Before this year, the date of an undated remaster is almost always that of the original.
FIRST_REISSUE_YEAR = 2005
MAX_EDITION_DELAY_YEARS = 2
MIN_OLD_SONG_COUNT = 3

_YEAR = r"\b((?:19|20)\d\d)\b"
_LABEL_TEXT = re.compile(r"(?:[(\[]|\s-\s|\b(?=\S+ anniversary)).*")
_REISSUE_LABEL = re.compile(
    r"re-?master|reissue|anniversary|\bultimate mix|\d{4} (?:\w+ )?(?:re)?mix"
)
_RERECORDING_LABEL = re.compile(r"\w's version|re-?record")
_UNRELEASED_LABEL = re.compile(r"from the vault|unreleased|new song|\binedit")
_ORIGINAL_YEAR = re.compile(
    rf"\boriginal (?:\w+ ){{0,2}}{_YEAR}|{_YEAR} (?:original|single|b-side)"
)


def _get_label_text(*names: str) -> str:
    return " ".join(match[0] for name in names if (match := _LABEL_TEXT.search(fold_text(name))))


def has_reissue_label(name: str, year: int | None) -> bool:
    """Return whether a label in the title or release name `name` shows `year` to be a reissue's.

    "Remastered 2009" does so for 2009, but not for a release that keeps its date of 1969.
    """
    labels = _get_label_text(name)
    if _RERECORDING_LABEL.search(labels):
        return True
    label_year = max(map(int, re.findall(_YEAR, labels)), default=FIRST_REISSUE_YEAR + 1)
    return bool(_REISSUE_LABEL.search(labels)) and (year or 0) >= label_year - 1


def is_previously_unreleased(track: Track) -> bool:
    return bool(_UNRELEASED_LABEL.search(_get_label_text(track.title)))


def find_reissues(tracklists: Sequence[Tracklist]) -> set[Tracklist]:
    """Return the releases on which most songs are years older than the release."""
    first_years: dict[int, int] = {}
    dated_tracklists = [t for t in tracklists if (t.year or 0) >= MIN_PLAUSIBLE_YEAR]
    for tracklist in sorted(dated_tracklists, key=lambda tracklist: tracklist.year or 0):
        for entry in tracklist.entries:
            if not entry.version_types:
                first_years.setdefault(entry.song_id, tracklist.year or 0)

    def is_reissue(tracklist: Tracklist) -> bool:
        cutoff_year = (tracklist.year or 0) - MAX_EDITION_DELAY_YEARS
        song_ids = {entry.song_id for entry in tracklist.entries}
        old_count = sum(first_years.get(id_, UNKNOWN_YEAR) < cutoff_year for id_ in song_ids)
        return old_count >= MIN_OLD_SONG_COUNT and 2 * old_count > len(song_ids)

    return set(filter(is_reissue, dated_tracklists))


def find_first_release_year(editions: Iterable[tuple[Track, bool]]) -> int | None:
    """Return the first release year of a song, or None if only the dates of reissues are known.

    `editions` holds each track with whether `find_reissues` returned its release.
    """
    original_years, reissue_years = [], []
    for track, is_on_reissue in editions:
        year = track.year if (track.year or 0) >= MIN_PLAUSIBLE_YEAR else None
        if match := _ORIGINAL_YEAR.search(_get_label_text(track.title)):
            original_years.append(min(int(match[1] or match[2]), year or UNKNOWN_YEAR))
        elif year and (
            is_previously_unreleased(track) or not (is_on_reissue or _is_reissued(track))
        ):
            original_years.append(year)
        elif year:
            reissue_years.append(year)
    first_year = min(original_years, default=None)
    # A collection that predates every original shows that the first release is missing.
    if first_year and first_year <= min(reissue_years, default=first_year) + 1:
        return min([first_year, *reissue_years])
    return None


def _is_reissued(track: Track) -> bool:
    if get_packaging(track.album) == Packaging.COLLECTION:
        return True
    return has_reissue_label(track.title, track.year) or has_reissue_label(track.album, track.year)
