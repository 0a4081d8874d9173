"""Version types that a track gets from its release: the name, the neighbors and older releases."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from bot.model import Release, Track
from bot.songs.albums import (
    Packaging,
    get_packaging,
    get_release_version_types,
    has_concert_hint,
    is_box_set,
)
from bot.songs.titles import parse_title
from bot.songs.versions import VERSION_TYPES, parse_label

MIN_ARCHIVE_TRACK_COUNT = 12
MAX_SUFFIX_WORD_COUNT = 5
UNKNOWN_YEAR = 9999
_SUFFIX_OPENER = re.compile(
    r"live|demo|acoustic|acustic[oa]|unplugged|take|outtake|rehearsal|alternate|edit|extended"
    r"|radio|club|dub|inst|acapella|orchestral|piano|japanese|english|spanish"
)
_ARCHIVE_TYPES = frozenset({"live", "demo", "outtake"})

ReleaseKey = tuple[str, str, int | None]


@dataclass(slots=True, eq=False)
class ClassifiedTrack:
    """A track whose `version_types` the classification steps extend."""

    track: Track
    song_id: int
    version_types: frozenset[str]


@dataclass(eq=False)
class Tracklist:
    """The tracks of one release, in their order."""

    name: str
    group: str
    year: int | None
    entries: list[ClassifiedTrack] = field(default_factory=list)

    @property
    def is_collection(self) -> bool:
        return get_packaging(self.name, self.group) == Packaging.COLLECTION

    def add_version_type(self, version_type: str) -> None:
        for entry in self.entries:
            entry.version_types |= {version_type}


def get_release_key(track: Track) -> ReleaseKey:
    """Return the identity of the release of `track`. A file may have no album ids."""
    return track.album_id, track.album, track.year


def can_contain_candidates(release: Release, allow: Collection[str]) -> bool:
    """Return whether the name of `release` permits tracks with only version types in `allow`."""
    version_types = get_release_version_types(release.name)
    # A single is named after its song, and "Live in the Moment" is a studio single.
    if release.group == "single" and "live" not in parse_title(release.name).version_types:
        version_types -= {"live"}
    return version_types.issubset(allow)


def classify_by_names(tracks: Sequence[Track], song_ids: Sequence[int]) -> list[Tracklist]:
    """Group `tracks` by release, with the version types that titles and release names show.

    `song_ids` is parallel to `tracks`.
    """
    title_keys = {parse_title(track.title).key for track in tracks}
    tracklists = group_by_release(
        ClassifiedTrack(
            track,
            song_id,
            parse_title(track.title).version_types or _parse_suffix(track, title_keys),
        )
        for track, song_id in zip(tracks, song_ids, strict=True)
    )
    _mark_hinted_concerts(tracklists)
    for tracklist in tracklists:
        _apply_release_name(tracklist)
        _infer_from_neighbors(tracklist)
    return tracklists


def group_by_release(entries: Iterable[ClassifiedTrack]) -> list[Tracklist]:
    tracklists: dict[ReleaseKey, Tracklist] = {}
    for entry in entries:
        track = entry.track
        if (key := get_release_key(track)) not in tracklists:
            tracklists[key] = Tracklist(track.album, track.album_group, track.year)
        tracklists[key].entries.append(entry)
    return list(tracklists.values())


def _parse_suffix(track: Track, title_keys: Collection[str]) -> frozenset[str]:
    """Return the version types of a title that is one of `title_keys` plus an unbracketed label.

    "Harbor Live" is a live take only if the artist has a song "Harbor".
    """
    words = parse_title(track.title).words
    for start in range(max(1, len(words) - MAX_SUFFIX_WORD_COUNT), len(words)):
        if _SUFFIX_OPENER.fullmatch(words[start]) and "".join(words[:start]) in title_keys:
            marks = parse_label(" ".join(words[start:])) or frozenset()
            return marks.intersection(VERSION_TYPES)
    return frozenset()


def _mark_hinted_concerts(tracklists: Sequence[Tracklist]) -> None:
    """Mark an album as live if its name hints at a concert and most of its songs are older."""
    albums = [
        tracklist
        for tracklist in tracklists
        if tracklist.group != "single"
        and not tracklist.is_collection
        and not get_release_version_types(tracklist.name)
    ]
    hinted_albums = dict.fromkeys(album for album in albums if has_concert_hint(album.name))
    first_years: dict[int, int] = {}
    for album in sorted(albums, key=lambda album: album.year or 0):
        for entry in album.entries:
            if album not in hinted_albums and not entry.version_types:
                first_years.setdefault(entry.song_id, album.year or 0)
    for album in hinted_albums:
        older_count = sum(
            entry.song_id in first_years
            and first_years[entry.song_id] <= (album.year or UNKNOWN_YEAR)
            for entry in album.entries
        )
        if 2 * older_count > len(album.entries):
            album.add_version_type("live")


def _apply_release_name(tracklist: Tracklist) -> None:
    version_types = get_release_version_types(tracklist.name)
    # An album that is named after one of its songs ("Live in the Sky") is not a concert.
    name = parse_title(tracklist.name)
    if "live" not in name.version_types and any(
        parse_title(entry.track.title).key == name.key for entry in tracklist.entries
    ):
        version_types -= {"live"}
    for version_type in version_types:
        tracklist.add_version_type(version_type)


def _infer_from_neighbors(tracklist: Tracklist) -> None:
    """Give an unlabelled track amid live takes, demos or outtakes their version type.

    Box sets and expanded editions keep such tracks together and omit some labels. An ordinary
    collection alternates between live and studio tracks, so there "live" is not inferred.
    """
    entries = tracklist.entries
    if not tracklist.name or len(entries) < MIN_ARCHIVE_TRACK_COUNT:
        return
    packaging = get_packaging(tracklist.name, tracklist.group)
    is_boxed = packaging == Packaging.EXPANDED or is_box_set(tracklist.name)
    archive_types = [entry.version_types & _ARCHIVE_TYPES for entry in entries]
    archive_share = sum(map(bool, archive_types)) / len(entries)
    is_archive = archive_share >= 0.5 if is_boxed else archive_share >= 0.85 and not packaging
    if not (is_boxed or is_archive):
        archive_types = [version_types - {"live"} for version_types in archive_types]
    for index, entry in enumerate(entries):
        previous_count = sum(map(bool, archive_types[max(index - 3, 0) : index]))
        next_types = list(filter(None, archive_types[index + 1 : index + 5]))
        is_enclosed = previous_count >= 2 and len(next_types) >= 2
        # In an archive this includes the first track of a run, such as a concert's intro tape.
        is_in_run = len(next_types) >= 3 and (is_archive or (is_boxed and previous_count > 0))
        if not entry.version_types and (is_enclosed or is_in_run):
            counts = Counter(name for types in next_types for name in sorted(types))
            entry.version_types = frozenset([counts.most_common(1)[0][0]])
