"""Version types that no name shows, inferred from audio features and durations.

One track's `liveness` is weak evidence: about 1 studio track in 25 has a high value. Each rule
therefore needs several tracks, or a second kind of evidence.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from math import log

from bot.model import Track
from bot.songs.albums import Packaging, get_packaging
from bot.songs.index import MAX_SONGS_PER_DURATION
from bot.songs.releases import UNKNOWN_YEAR, ClassifiedTrack, Tracklist
from bot.songs.titles import MOVEMENT, parse_title

HIGH_LIVENESS = 0.6
# Shares of tracks with high `liveness`: in a studio, in a concert, and on a mixed release.
PRIOR_STUDIO_RATE, CONCERT_RATE, SCATTERED_RATE = 0.05, 0.8, 0.25
PRIOR_SAMPLE_COUNT = 4
MIN_LOG_LIKELIHOOD_RATIO = 7
MIN_CONCERT_SONG_COUNT = 3
MIN_PARTIAL_CONCERT_SONG_COUNT = 4
MAX_MARGIN_TRACK_COUNT = 2
SAME_TAKE_TOLERANCE_MS = 2_000
SAME_MASTER_TOLERANCE_MS = 100
MAX_LIVE_TAKE_COUNT = 100  # compared with each edition of a song
MIN_INSTRUMENTALNESS = 0.5
MAX_VOCAL_INSTRUMENTALNESS = 0.05
MIN_INSTRUMENTAL_SHARE = 0.75
MIN_RENDITION_COUNT, MIN_RENDITION_SHARE = 3, 0.25


def classify_by_audio(tracklists: Sequence[Tracklist]) -> None:
    """Add "live" or "instrumental" to the unlabelled tracks in `tracklists` that are such."""
    live_entries = [*_find_copies_of_live_takes(tracklists)]
    studio_rate = _estimate_studio_rate(tracklists)
    for tracklist in tracklists:
        if tracklist.name:
            live_entries += _find_concert(tracklist.entries, studio_rate)
        if tracklist.name and studio_rate < SCATTERED_RATE / 2:
            live_entries += _find_scattered_live_takes(tracklist.entries)
    for entry in live_entries:
        entry.version_types = entry.version_types or frozenset(["live"])
    for tracklist in list(_find_instrumental_releases(tracklists)):
        tracklist.add_version_type("instrumental")


def find_evidence_tracks(
    tracklists: Sequence[Tracklist], preferred_ids: Collection[str]
) -> Iterator[Track]:
    """Yield the tracks whose features `classify_by_audio` needs in addition to `preferred_ids`.

    These are the unlabelled tracks of a release whose preferred editions are suspicious or too
    few to judge it by, and the other editions of the songs on a release that may be instrumental.
    """
    instrumental_song_ids: set[int] = set()
    for tracklist in tracklists:
        entries = [entry for entry in tracklist.entries if entry.track.id in preferred_ids]
        if not entries or not tracklist.name:
            continue
        is_suspicious = sum(has_high_liveness(e.track) for e in entries) >= SCATTERED_RATE * len(
            entries
        )
        is_undersampled = (
            len(entries) < MIN_PARTIAL_CONCERT_SONG_COUNT
            and tracklist.group != "single"
            and get_packaging(tracklist.name) != Packaging.EXPANDED
        )
        if is_suspicious or is_undersampled:
            yield from (entry.track for entry in tracklist.entries if not entry.version_types)
        if sum(is_instrumental(e.track) for e in entries) >= MIN_INSTRUMENTAL_SHARE * len(entries):
            instrumental_song_ids.update(
                entry.song_id
                for entry in tracklist.entries
                if MOVEMENT not in parse_title(entry.track.title).marks
            )
    for tracklist in tracklists:
        for entry in tracklist.entries:
            if entry.song_id in instrumental_song_ids and not entry.version_types:
                yield entry.track


def has_high_liveness(track: Track) -> bool:
    return track.features.get("liveness", 0) >= HIGH_LIVENESS


def is_instrumental(track: Track) -> bool:
    return track.features.get("instrumentalness", 0) >= MIN_INSTRUMENTALNESS


def _estimate_studio_rate(tracklists: Sequence[Tracklist]) -> float:
    """Return the probability that a studio track of this catalog has high `liveness`.

    Live tracks come in runs, so a track that follows one with a low value is a studio sample.
    """
    samples = [
        has_high_liveness(track)
        for tracklist in tracklists
        for previous, track in pairwise(e.track for e in _get_measured(tracklist.entries))
        if not has_high_liveness(previous)
    ]
    prior_count = PRIOR_STUDIO_RATE * PRIOR_SAMPLE_COUNT
    rate = (sum(samples) + prior_count) / (len(samples) + PRIOR_SAMPLE_COUNT)
    return min(max(rate, PRIOR_STUDIO_RATE), CONCERT_RATE)


def _get_measured(entries: list[ClassifiedTrack]) -> list[ClassifiedTrack]:
    """Return the `entries` that have a `liveness` and no version type."""
    return [e for e in entries if "liveness" in e.track.features and not e.version_types]


def _find_concert(entries: list[ClassifiedTrack], studio_rate: float) -> list[ClassifiedTrack]:
    """Return the run of a release's `entries` that is a concert, or [] if there is none.

    The run maximizes the log-likelihood ratio of CONCERT_RATE to `studio_rate`. It extends to the
    whole release if at most MAX_MARGIN_TRACK_COUNT measured tracks are outside it.
    """
    high_score = log(CONCERT_RATE / studio_rate)
    low_score = log((1 - CONCERT_RATE) / (1 - studio_rate))
    measured = _get_measured(entries)
    best_score, best_slice, score, start = 0.0, slice(0), 0.0, 0
    for index, entry in enumerate(measured):
        if score <= 0:
            score, start = 0, index
        score += high_score if has_high_liveness(entry.track) else low_score
        if score > best_score:
            best_score, best_slice = score, slice(start, index + 1)
    run = measured[best_slice]
    high_count = len({entry.song_id for entry in run if has_high_liveness(entry.track)})
    margin_count = len(measured) - len(run)
    is_whole_release = margin_count <= min(MAX_MARGIN_TRACK_COUNT, high_count // 4)
    min_count = MIN_CONCERT_SONG_COUNT if is_whole_release else MIN_PARTIAL_CONCERT_SONG_COUNT
    if best_score < MIN_LOG_LIKELIHOOD_RATIO or high_count < min_count:
        return []
    if is_whole_release:
        return entries
    return entries[entries.index(run[0]) : entries.index(run[-1]) + 1]


def _find_scattered_live_takes(entries: list[ClassifiedTrack]) -> list[ClassifiedTrack]:
    """Return the unlabelled live takes of a release that labels only some of its live takes.

    They have high `liveness`, and are frequent on the release or lie between two live takes.
    """
    unlabelled_count = sum(not entry.version_types for entry in entries)
    suspects = [entry for entry in _get_measured(entries) if has_high_liveness(entry.track)]
    has_live_labels = any("live" in entry.version_types for entry in entries)
    is_frequent = len(suspects) >= max(MIN_CONCERT_SONG_COUNT, unlabelled_count * SCATTERED_RATE)
    if has_live_labels and is_frequent:
        return suspects
    return [
        entry
        for previous, entry, following in zip(entries, entries[1:], entries[2:], strict=False)
        if has_high_liveness(entry.track)
        and "live" in previous.version_types & following.version_types
    ]


def _find_copies_of_live_takes(tracklists: Sequence[Tracklist]) -> Iterator[ClassifiedTrack]:
    """Yield unlabelled tracks that have the duration of a labelled live take of their song.

    A live take can match the studio recording by chance, so a match needs two of: high
    `liveness`; a collection or a later release; an exact match or several from one concert.
    """
    song_ids_by_duration: dict[int | None, set[int]] = defaultdict(set)
    live_takes: dict[int, list[tuple[Tracklist, int]]] = defaultdict(list)
    for tracklist in tracklists:
        for entry in tracklist.entries:
            song_ids_by_duration[entry.track.duration_ms].add(entry.song_id)
    for tracklist in tracklists:
        for entry in tracklist.entries:
            duration_ms = entry.track.duration_ms
            is_placeholder = len(song_ids_by_duration[duration_ms]) > MAX_SONGS_PER_DURATION
            if "live" in entry.version_types and duration_ms and not is_placeholder:
                live_takes[entry.song_id].append((tracklist, duration_ms))

    for tracklist in tracklists:
        shared_counts: Counter[Tracklist] = Counter()
        matches: dict[Tracklist, list[tuple[ClassifiedTrack, int]]] = defaultdict(list)
        for entry in tracklist.entries:
            if entry.version_types or not entry.track.duration_ms:
                continue
            for source, duration_ms in live_takes[entry.song_id][:MAX_LIVE_TAKE_COUNT]:
                gap_ms = abs(duration_ms - entry.track.duration_ms)
                shared_counts[source] += 1
                if source is not tracklist and gap_ms <= SAME_TAKE_TOLERANCE_MS:
                    matches[source].append((entry, gap_ms))
        for source, source_matches in matches.items():
            is_later = (tracklist.year or 0) > (source.year or UNKNOWN_YEAR)
            can_reuse = is_later or tracklist.is_collection
            is_systematic = len(source_matches) >= max(2, shared_counts[source] * 2 / 3)
            is_whole_concert = len(source_matches) >= CONCERT_RATE * len(tracklist.entries)
            if can_reuse and is_systematic and is_whole_concert:
                yield from tracklist.entries
            for entry, gap_ms in source_matches:
                is_copy = is_systematic or gap_ms <= SAME_MASTER_TOLERANCE_MS
                if sum((has_high_liveness(entry.track), can_reuse, is_copy)) >= 2:
                    yield entry


def _find_instrumental_releases(tracklists: Sequence[Tracklist]) -> Iterator[Tracklist]:
    """Yield the releases that consist of instrumental renditions of songs with vocals."""
    vocal_song_ids = {
        entry.song_id
        for tracklist in tracklists
        for entry in tracklist.entries
        if entry.track.features.get("instrumentalness", 1) <= MAX_VOCAL_INSTRUMENTALNESS
    }
    for tracklist in tracklists:
        measured = [e for e in tracklist.entries if "instrumentalness" in e.track.features]
        song_ids = [entry.song_id for entry in measured if is_instrumental(entry.track)]
        rendition_count = len(vocal_song_ids.intersection(song_ids))
        is_mostly_instrumental = len(song_ids) >= MIN_INSTRUMENTAL_SHARE * len(measured)
        min_rendition_count = max(MIN_RENDITION_COUNT, MIN_RENDITION_SHARE * len(measured))
        if is_mostly_instrumental and rendition_count >= min_rendition_count:
            yield tracklist
