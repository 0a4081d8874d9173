"""Lookup of a song by any of its editions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from bot.model import Track
from bot.songs.albums import make_album_key
from bot.songs.names import make_name_key
from bot.songs.spelling import are_spelling_variants, make_spelling_keys
from bot.songs.titles import (
    GENERIC,
    GENERIC_ENDING,
    MASK,
    MOVEMENT,
    are_qualifiers_compatible,
    parse_title,
)

MAX_MASK_COUNT = 4  # bounds the backtracking of a masked name's regex
# More titles than this within one edit of each other are a series, not misspellings.
MAX_SPELLING_COUNT = 2
MAX_SONGS_PER_DURATION = 4  # a duration that more songs share is a placeholder
GENERIC_TITLE_TOLERANCE_MS = 3_000
SAME_RELEASE_TOLERANCE_MS = 500


class _TitleIndex[T]:
    """One artist's parsed titles."""

    def __init__(self) -> None:
        self._entries_by_name: dict[str, list[tuple[str, Track, T]]] = defaultdict(list)
        self._names_by_spelling_key: dict[str, list[str]] = defaultdict(list)
        self._names_by_duration: dict[int | None, set[str]] = defaultdict(set)
        self._masked_names: set[str] = set()

    def find_all(self, track: Track) -> Iterator[T]:
        title = parse_title(track.title)
        for name, qualifier in title.names:
            for variant in self._find_masked_variants(name):
                yield from (
                    value
                    for other_qualifier, other, value in self._entries_by_name.get(variant, ())
                    if are_qualifiers_compatible(qualifier, other_qualifier)
                    and not are_distinct_namesakes(track, other)
                )
        for name in self._find_similar_names(title.key, title.words):
            yield from (
                value
                for other_qualifier, other, value in self._entries_by_name[name]
                if are_qualifiers_compatible(title.names[0][1], other_qualifier)
                and self._is_misspelling(track, other, name)
            )

    def add_all(self, entries: Iterable[tuple[Track, T]]) -> None:
        indexed_keys = set()
        for track, value in entries:
            title = parse_title(track.title)
            self._names_by_duration[track.duration_ms].add(title.key)
            if title.key not in indexed_keys:
                indexed_keys.add(title.key)
                for key in make_spelling_keys(title.words):
                    names = self._names_by_spelling_key[key]
                    if len(names) <= MAX_SPELLING_COUNT and title.key not in names:
                        names.append(title.key)
            for name, qualifier in title.names:
                self._entries_by_name[name].append((qualifier, track, value))
                if MASK in name:
                    self._masked_names.add(name)

    def _find_masked_variants(self, name: str) -> list[str]:
        """Return `name` and its censored or uncensored forms: "B*tch" and "Bitch"."""
        variants = [masked for masked in sorted(self._masked_names) if _matches_mask(masked, name)]
        if MASK in name:
            variants += [other for other in self._entries_by_name if _matches_mask(name, other)]
        return [name, *variants]

    def _find_similar_names(self, name: str, words: tuple[str, ...]) -> list[str]:
        similar_names: set[str] = set()
        for key in make_spelling_keys(words):
            names = {name, *self._names_by_spelling_key.get(key, ())}
            if len(names) <= MAX_SPELLING_COUNT:
                similar_names |= names
        return sorted(similar_names - {name})

    def _is_misspelling(self, track: Track, other: Track, other_name: str) -> bool:
        """Return whether `track` misspells `other`, which is indexed under `other_name`."""
        title, other_title = parse_title(track.title), parse_title(other.title)
        is_placeholder = len(self._names_by_duration[other.duration_ms]) > MAX_SONGS_PER_DURATION
        durations_ms = track.duration_ms, None if is_placeholder else other.duration_ms
        return (
            other_title.key == other_name
            and not (title.marks | other_title.marks) & {GENERIC, MOVEMENT}
            and not (_is_same_release(track, other) and title.marks == other_title.marks)
            and are_spelling_variants(title.words, other_title.words, durations_ms)
        )


def _matches_mask(masked_name: str, name: str) -> bool:
    return masked_name.count(MASK) <= MAX_MASK_COUNT and bool(
        re.fullmatch(re.escape(masked_name).replace(MASK, ".{1,6}"), name)
    )


def _is_same_release(first: Track, second: Track) -> bool:
    if first.album_id and second.album_id:
        return first.album_id == second.album_id
    return bool(first.album) and first.album == second.album


def shares_lead_artist(first: Track, second: Track) -> bool:
    """Return whether either track credits the other's first artist."""
    return any(
        (lead.artist_id and lead.artist_id in other.artist_ids)
        or make_name_key(lead.artist) in map(make_name_key, other.artists)
        for lead, other in ((first, second), (second, first))
    )


def are_distinct_namesakes(first: Track, second: Track) -> bool:
    """Return whether two tracks with matching titles are different songs nevertheless.

    That is one opus number of two composers, or a generic title on two different recordings.
    """
    first_title, second_title = parse_title(first.title), parse_title(second.title)
    marks = first_title.marks | second_title.marks
    if MOVEMENT in marks and not shares_lead_artist(first, second):
        return True
    if marks.isdisjoint((GENERIC, GENERIC_ENDING)):
        return False
    # The duration and release of a live take or a remix do not identify its original.
    if first_title.version_types != second_title.version_types:
        return False
    gap_ms = None
    if first.duration_ms and second.duration_ms:
        gap_ms = abs(first.duration_ms - second.duration_ms)
    if _is_same_release(first, second):
        return (gap_ms or 0) > SAME_RELEASE_TOLERANCE_MS
    has_subtitles = first_title.names[0][1] and second_title.names[0][1]
    if GENERIC not in marks or has_subtitles:
        return False
    if gap_ms is not None:
        return gap_ms > GENERIC_TITLE_TOLERANCE_MS
    return bool(first.album and second.album) and (
        make_album_key(first.album) != make_album_key(second.album)
    )


class SongIndex[T]:
    """A mapping from songs to values.

    Two tracks are one song if they have the same id, or if their titles match and they share an
    artist, by name or by id. An artist's titles are parsed on the first lookup of that artist,
    so most of a large library is never parsed.
    """

    def __init__(self, entries: Iterable[tuple[Track, T]] = ()) -> None:
        self._values_by_id: dict[str, T] = {}
        self._pending_by_artist: dict[str, list[tuple[Track, T]]] = defaultdict(list)
        self._titles_by_artist: dict[str, _TitleIndex[T]] = defaultdict(_TitleIndex)
        self._artist_keys_by_id: dict[str, dict[str, None]] = defaultdict(dict)  # ordered sets
        for track, value in entries:
            self.add(track, value)

    def add(self, track: Track, value: T) -> None:
        if track.id:
            self._values_by_id.setdefault(track.id, value)
        for index, artist in enumerate(track.artists):
            key = make_name_key(artist)
            self._pending_by_artist[key].append((track, value))
            if index < len(track.artist_ids) and track.artist_ids[index]:
                self._artist_keys_by_id[track.artist_ids[index]][key] = None

    def find_all(self, track: Track) -> Iterator[T]:
        """Yield the values of the song of `track`, that of its own id first. Values may repeat."""
        if track.id in self._values_by_id:
            yield self._values_by_id[track.id]
        artist_keys = list(map(make_name_key, track.artists))
        for artist_id in track.artist_ids:
            artist_keys += self._artist_keys_by_id.get(artist_id, ())
        for key in dict.fromkeys(artist_keys):
            if key in self._pending_by_artist:
                self._titles_by_artist[key].add_all(self._pending_by_artist.pop(key))
            if titles := self._titles_by_artist.get(key):
                yield from titles.find_all(track)

    def find(self, *editions: Track) -> T | None:
        """Return the first value for any of `editions`, or None."""
        return next((value for track in editions for value in self.find_all(track)), None)


def build_song_index(tracks: Iterable[Track]) -> SongIndex[Track]:
    return SongIndex((track, track) for track in tracks)


def make_song_key(artist: str, title: str) -> str:
    """Return a song's key for tables too large for a SongIndex. It matches no variant spelling."""
    name, qualifier = parse_title(title).names[0]
    return f"{make_name_key(artist)}|{name}" + (qualifier if qualifier.isdigit() else "")


@lru_cache(maxsize=1 << 17)
def make_version_key(artist: str, title: str) -> str:
    """Like `make_song_key`, but a remix or a live take differs from the studio recording."""
    return "|".join([make_song_key(artist, title), *sorted(parse_title(title).version_types)])
