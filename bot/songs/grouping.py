"""Partitioning of a catalog's tracks into songs."""

from collections import defaultdict
from collections.abc import Sequence

from bot.model import Track
from bot.songs.index import SongIndex, are_distinct_namesakes, shares_lead_artist
from bot.songs.titles import GENERIC, GENERIC_ENDING, parse_title

MAX_SAMPLE_COUNT = 20  # tracks of one title that are compared with other titles


def assign_song_ids(tracks: Sequence[Track]) -> list[int]:
    """Return a number for each of `tracks` that is equal for all editions of one song.

    The order of `tracks` does not affect which of them get the same number.
    """
    # Tracks with the same title and lead artist are one unit, unless the title is generic.
    units: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for position in sorted(range(len(tracks)), key=lambda i: _make_grouping_order_key(tracks[i])):
        track = tracks[position]
        is_generic = not parse_title(track.title).marks.isdisjoint((GENERIC, GENERIC_ENDING))
        units[track.title, track.artist, position if is_generic else None].append(position)
    samples = [[tracks[i] for i in unit[:MAX_SAMPLE_COUNT]] for unit in units.values()]
    index = SongIndex(
        (track, (unit_index, track)) for unit_index, unit in enumerate(samples) for track in unit
    )

    unit_song_ids: list[int] = []
    first_tracks: dict[tuple[int, str], Track] = {}  # by song id and release
    for unit_index, unit in enumerate(samples):
        matching_ids = (
            unit_song_ids[other_index]
            for track in unit
            for other_index, other in index.find_all(track)
            if other_index < unit_index and shares_lead_artist(track, other)
        )
        # An edition on another release matches both of two namesakes, and must not join them.
        release_key = unit[0].album_id or unit[0].album
        compatible_ids = (
            song_id
            for song_id in matching_ids
            if not are_distinct_namesakes(
                unit[0], first_tracks.get((song_id, release_key), unit[0])
            )
        )
        unit_song_ids.append(next(compatible_ids, unit_index))
        first_tracks.setdefault((unit_song_ids[-1], release_key), unit[0])

    song_ids = [0] * len(tracks)
    for positions, song_id in zip(units.values(), unit_song_ids, strict=True):
        for position in positions:
            song_ids[position] = song_id
    return song_ids


def _make_grouping_order_key(track: Track) -> tuple[object, ...]:
    """Sort titles without a subtitle first, so that "Song (A)" and "Song (B)" both find "Song"."""
    has_subtitle = bool(parse_title(track.title).names[0][1])
    return has_subtitle, len(track.title), track.title, track.id, track.duration_ms or 0
