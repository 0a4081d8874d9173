"""Reduction of a catalog to songs, each with its editions in order of preference."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from bot.model import Track
from bot.songs.albums import Packaging, get_packaging, is_box_set
from bot.songs.grouping import assign_song_ids
from bot.songs.non_songs import has_interlude_word, is_non_song_title
from bot.songs.recordings import classify_by_audio, find_evidence_tracks
from bot.songs.releases import (
    UNKNOWN_YEAR,
    ClassifiedTrack,
    Tracklist,
    classify_by_names,
    group_by_release,
)
from bot.songs.titles import MOVEMENT, parse_title
from bot.songs.versions import NEW_MIX, RERECORDED, VARIANT
from bot.songs.years import find_first_release_year, find_reissues

SAME_RECORDING_TOLERANCE_MS = 5_000
MAX_SPEECHINESS = 0.9
MIN_LOUDNESS_DB = -55

NOT_A_SONG, UNPLAYABLE = "not a song", "unplayable"


class EditionRules(NamedTuple):
    allow: frozenset[str] = frozenset()  # version types that do not exclude an edition
    min_duration_ms: int = 30_000
    max_duration_ms: int = 25 * 60_000


class Edition(NamedTuple):
    track: Track
    version_types: frozenset[str]
    exclusion_rule: str  # empty if the edition can be picked
    position: int = 0  # index among the tracks of its release
    is_on_reissue: bool = False  # most songs of its release are years older than the release


class Song(NamedTuple):
    editions: tuple[Edition, ...]  # in order of preference

    @property
    def preferred_edition(self) -> Edition:
        return self.editions[0]

    @property
    def track(self) -> Track:
        return self.editions[0].track

    @property
    def tracks(self) -> list[Track]:
        return [edition.track for edition in self.editions]

    @property
    def first_release_year(self) -> int | None:
        """The year of the first studio release, or None if only reissue dates are known.

        A box set often has its album's date but later live takes, so other version types count
        only if the song has no studio edition.
        """
        studio_editions = [edition for edition in self.editions if not edition.version_types]
        return find_first_release_year(
            (edition.track, edition.is_on_reissue) for edition in studio_editions or self.editions
        )

    def replace_attributes(self, **attributes: Any) -> Song:
        """Return a copy with `attributes` set on the preferred edition."""
        track = self.track.replace_attributes(**attributes)
        return Song((self.preferred_edition._replace(track=track), *self.editions[1:]))

    def get_same_recording_tracks(self) -> list[Track]:
        """Return the other editions whose audio features are valid for the preferred one."""

        def get_performance_marks(edition: Edition) -> frozenset[str]:
            marks = parse_title(edition.track.title).marks
            return edition.version_types | (marks & {RERECORDED, VARIANT})

        duration_ms = self.track.duration_ms
        return [
            other.track
            for other in self.editions[1:]
            if get_performance_marks(other) == get_performance_marks(self.preferred_edition)
            and not other.version_types & {"live", "demo", "outtake", "remix"}
            and abs((duration_ms or 0) - (other.track.duration_ms or duration_ms or 0))
            <= SAME_RECORDING_TOLERANCE_MS
        ]


def wrap_track(track: Track) -> Song:
    """Return a song whose only edition is `track`."""
    return Song((Edition(track, frozenset(), ""),))


def group_editions(tracks: Iterable[Track], rules: EditionRules) -> list[Song]:
    """Group `tracks` into songs, and exclude editions by `rules`.

    The order of tracks within a release is evidence; the order of releases has no effect.
    """
    tracks = list(tracks)
    return _build_songs(classify_by_names(tracks, assign_song_ids(tracks)), rules)


def reclassify_editions(
    songs: Sequence[Song], features_by_id: Mapping[str, Mapping[str, float]], rules: EditionRules
) -> list[Song]:
    """Add `features_by_id` to the editions of `songs`, then classify and sort them again."""
    tracklists = _restore_tracklists(songs)
    for tracklist in tracklists:
        for entry in tracklist.entries:
            if features := features_by_id.get(entry.track.id):
                entry.track = entry.track.replace_attributes(features=features)
    return _build_songs(tracklists, rules)


def find_tracks_to_measure(songs: Sequence[Song]) -> list[Track]:
    """Return the tracks without audio features that could change the classification of `songs`."""
    eligible_songs = [song for song in songs if not song.preferred_edition.exclusion_rule]
    tracks = [song.track for song in eligible_songs]
    tracks += find_evidence_tracks(_restore_tracklists(songs), {track.id for track in tracks})
    return [track for track in tracks if track.id and not track.features]


def is_eligible_only_on_collection(song: Song) -> bool:
    """Return whether `song` has no original release, and is on a collection but no box set."""
    edition, track = song.preferred_edition, song.track
    packaging = get_packaging(track.album, track.album_group)
    is_collected = packaging == Packaging.COLLECTION or (edition.is_on_reissue and not packaging)
    return is_collected and not edition.exclusion_rule and not is_box_set(track.album)


def _restore_tracklists(songs: Sequence[Song]) -> list[Tracklist]:
    editions = [(edition, index) for index, song in enumerate(songs) for edition in song.editions]
    return group_by_release(
        ClassifiedTrack(edition.track, song_id, edition.version_types)
        for edition, song_id in sorted(editions, key=lambda pair: pair[0].position)
    )


def _build_songs(tracklists: Sequence[Tracklist], rules: EditionRules) -> list[Song]:
    classify_by_audio(tracklists)
    reissues = find_reissues(tracklists)
    groups: dict[int, list[Edition]] = defaultdict(list)
    for tracklist in tracklists:
        for position, entry in enumerate(tracklist.entries):
            rule = _get_exclusion_rule(entry.track, entry.version_types, rules)
            groups[entry.song_id].append(
                Edition(entry.track, entry.version_types, rule, position, tracklist in reissues)
            )
    return [Song(tuple(sorted(groups[id_], key=_make_preference_key))) for id_ in sorted(groups)]


def _get_exclusion_rule(track: Track, version_types: frozenset[str], rules: EditionRules) -> str:
    if not track.playable:
        return UNPLAYABLE
    if disallowed_types := version_types - rules.allow:
        return min(disallowed_types)
    if is_non_song_title(track.title) and "commentary" not in version_types:
        return NOT_A_SONG
    # A symphony's finale can be longer than any song.
    max_duration_ms = rules.max_duration_ms * (
        2 if MOVEMENT in parse_title(track.title).marks else 1
    )
    if track.duration_ms and not rules.min_duration_ms <= track.duration_ms <= max_duration_ms:
        return NOT_A_SONG
    return ""


def has_song_audio(song: Song) -> bool:
    """Return False for silence, and for speech other than allowed commentary."""
    features = song.track.features
    is_speech = (
        features.get("speechiness", 0) >= MAX_SPEECHINESS
        and "commentary" not in song.preferred_edition.version_types
    )
    return features.get("loudness", 0) > MIN_LOUDNESS_DB and not is_speech


def _make_preference_key(edition: Edition) -> tuple[object, ...]:
    """Sort the playable studio original before a single, a later mix or a collection."""
    track = edition.track
    marks = parse_title(track.title).marks
    packaging = get_packaging(track.album, track.album_group)
    return (
        bool(edition.exclusion_rule),
        len(edition.version_types),
        has_interlude_word(track.title),
        VARIANT in marks,
        packaging == Packaging.COLLECTION,
        track.album_group == "single",
        bool(marks & {NEW_MIX, RERECORDED}),
        track.year or UNKNOWN_YEAR,
        packaging,
        not track.explicit,
        len(track.album),
        len(track.title),
        track.id,
        track.title,
    )
