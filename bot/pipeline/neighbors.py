"""Selects the seeds of co-listening, and looks up their neighbors at one request each."""

from collections.abc import Sequence
from zlib import crc32

from bot.clock import HALF_YEAR
from bot.model import Artist, Track
from bot.songs.index import make_song_key
from bot.sources.labs import ListenBrainzLabs
from bot.store.cache import Cache

MAX_SEED_COUNT, MIN_SEED_COUNT = 20, 6
SHARED_REQUEST_COUNT = 170  # divided among the artists of a run
TASTE_SEED_COUNT, TASTE_SAMPLE_SIZE = 15, 40
_SEED_NAMESPACE = "co-listening seeds"


def add_candidate_neighbors(
    labs: ListenBrainzLabs,
    cache: Cache,
    artist: Artist,
    candidates: Sequence[Track],
    artist_count: int,
) -> list[Track]:
    """Add neighbors to the best-known `candidates` of `artist`, one of the run's `artist_count`.

    An earlier run's seeds are reused while they cover half of the best-known candidates, so that
    saving a few picks causes no new requests.
    """
    seed_count = min(max(SHARED_REQUEST_COUNT // artist_count - 1, MIN_SEED_COUNT), MAX_SEED_COUNT)
    keys = [make_song_key(track.artist, track.title) for track in candidates]
    sort_keys = [
        (-(track.popularity or 0), -(track.attributes.release_count or 0), key)
        for track, key in zip(candidates, keys, strict=True)
    ]
    best_keys = [key for _, _, key in sorted(sort_keys)[:seed_count]]
    seed_keys = set(cache.get(_SEED_NAMESPACE, artist.key) or ())
    if 2 * len(seed_keys.intersection(best_keys)) < len(best_keys):
        if len(best_keys) >= len(seed_keys):  # one release's songs do not replace the artist's
            cache.put(_SEED_NAMESPACE, artist.key, best_keys, HALF_YEAR)
        seed_keys = set(best_keys)
    indexes = [index for index, key in enumerate(keys) if key in seed_keys]
    indexes.sort(key=sort_keys.__getitem__)
    return _add_neighbors(labs, candidates, indexes, MAX_SEED_COUNT)


def add_taste_neighbors(labs: ListenBrainzLabs, taste: Sequence[Track]) -> list[Track]:
    """Add neighbors to a sample of `taste`. Sampling by hash keeps it stable as `taste` grows."""
    indexes = sorted(range(len(taste)), key=lambda index: crc32(ascii(taste[index].label).encode()))
    return _add_neighbors(labs, taste, indexes[:TASTE_SAMPLE_SIZE], TASTE_SEED_COUNT)


def _add_neighbors(
    labs: ListenBrainzLabs, tracks: Sequence[Track], indexes: Sequence[int], max_seed_count: int
) -> list[Track]:
    """Use the first `max_seed_count` recordings that Labs finds for `tracks` at `indexes`."""
    tracks = list(tracks)
    seed_indexes: dict[str, int] = {}
    recordings = labs.find_recordings([tracks[index] for index in indexes])
    for index, recording in zip(indexes, recordings, strict=True):
        if recording and len(seed_indexes) < max_seed_count:
            seed_indexes.setdefault(recording.mbid, index)
    for mbid, neighbors in labs.get_similar_recordings(seed_indexes).items():
        index = seed_indexes[mbid]
        tracks[index] = tracks[index].replace_attributes(neighbors=neighbors)
    return tracks
