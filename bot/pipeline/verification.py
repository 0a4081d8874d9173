"""The step that checks version types against audio features, to find unlabelled concerts."""

from collections.abc import Callable, Mapping, Sequence

from bot.pipeline.candidates import create_edition_rules, has_eligible_song
from bot.pipeline.results import Allocation
from bot.songs.editions import Song, find_tracks_to_measure, reclassify_editions, wrap_track

# The preferred editions, the rest of each suspicious release, and then their replacements.
MAX_ROUND_COUNT = 4


def verify_version_types(
    allocations: Sequence[Allocation], add_features: Callable[[Sequence[Song]], list[Song]]
) -> list[Allocation]:
    """Return `allocations` with each artist's editions reclassified by their audio features.

    Each round calls `add_features` once for all artists, so that batches are full. Pools are
    skipped, because they lack whole releases.
    """
    allocations = list(allocations)
    requested_ids: set[str] = set()
    for _ in range(MAX_ROUND_COUNT):
        tracks_by_index = {
            index: [t for t in find_tracks_to_measure(group.songs) if t.id not in requested_ids]
            for index, (group, *_) in enumerate(allocations)
            if group.artist
        }
        tracks = [track for tracks in tracks_by_index.values() for track in tracks]
        requested_ids.update(track.id for track in tracks)
        features = {
            song.track.id: song.track.features
            for song in add_features([wrap_track(track) for track in tracks])
            if song.track.features
        }
        if not features:
            break
        for index, group_tracks in tracks_by_index.items():
            if group_tracks:
                allocations[index] = _reclassify_allocation(allocations[index], features)
    return allocations


def _reclassify_allocation(
    allocation: Allocation, features: Mapping[str, Mapping[str, float]]
) -> Allocation:
    group = allocation.group
    rules = create_edition_rules(allocation.config.songs, group.only_live)
    songs = reclassify_editions(group.songs, features, rules)
    if not has_eligible_song([*songs, *group.withheld_songs]):
        live_songs = reclassify_editions(
            songs, {}, create_edition_rules(allocation.config.songs, True)
        )
        if has_eligible_song(live_songs):
            return allocation._replace(group=group._replace(songs=live_songs, only_live=True))
    return allocation._replace(group=group._replace(songs=songs))
