"""Looks up the popularity of songs, on Spotify's scale of 0 to 100."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median

import numpy as np

from bot.songs.editions import Song
from bot.sources.deezer import Deezer
from bot.sources.registry import Sources

MAX_DEEZER_ARTIST_COUNT = 60
MAX_DEEZER_RANK, MAX_POPULARITY = 1_000_000, 100


def get_popularity(sources: Sources, songs: Sequence[Song]) -> list[float | None]:
    """Return the popularity of each song's best-known edition: the others often have 0.

    It comes from the song's file, else from ReccoBeats, else from Deezer.
    """
    values = [_get_maximum(track.popularity for track in song.tracks) for song in songs]
    ids_by_index = {
        index: [
            edition.track.id
            for edition in song.editions
            if edition.version_types <= song.preferred_edition.version_types and edition.track.url
        ]
        for index, song in enumerate(songs)
        if values[index] is None
    }
    by_id = sources.reccobeats.get_popularity(id_ for ids in ids_by_index.values() for id_ in ids)
    for index, ids in ids_by_index.items():
        values[index] = _get_maximum(map(by_id.get, ids))
    if missing_indexes := {index for index in ids_by_index if not values[index]}:
        _fill_from_deezer(sources.deezer, songs, values, missing_indexes)
    return values


def convert_ranks(ranks: Sequence[float], values: Sequence[float | None]) -> list[float]:
    """Convert Deezer's `ranks` to popularity, given the known popularity `values` of some.

    Songs that have both are anchors: their sorted ranks map to their sorted values. Outside the
    anchors' range the mapping is proportional.
    """
    anchors = [(rank, value) for rank, value in zip(ranks, values, strict=True) if value]
    anchor_ranks, anchor_values = np.sort(anchors or [(MAX_DEEZER_RANK, MAX_POPULARITY)], axis=0).T
    ratios = np.divide(ranks, np.clip(ranks, anchor_ranks[0], anchor_ranks[-1]))
    converted = np.interp(ranks, anchor_ranks, anchor_values) * ratios
    return list(np.minimum(converted, MAX_POPULARITY).tolist())


def _fill_from_deezer(
    deezer: Deezer, songs: Sequence[Song], values: list[float | None], missing_indexes: set[int]
) -> None:
    """Set `values` at those of `missing_indexes` whose song is among its artist's top tracks."""
    indexes_by_artist = defaultdict(list)
    for index, song in enumerate(songs):
        indexes_by_artist[song.track.artist].append(index)
    top_values = {
        artist: _get_maximum(values[index] for index in indexes)
        for artist, indexes in indexes_by_artist.items()
    }
    typical_top_value = median([value for value in top_values.values() if value] or [0])
    artists = [name for name, i in indexes_by_artist.items() if not missing_indexes.isdisjoint(i)]
    for artist in artists[:MAX_DEEZER_ARTIST_COUNT]:
        indexes = indexes_by_artist[artist]
        all_ranks = deezer.get_ranks(artist, [songs[index].track for index in indexes])
        if not (ranks := {i: rank for i, rank in zip(indexes, all_ranks, strict=True) if rank}):
            continue
        known_values = [values[index] for index in ranks]
        if not any(known_values):
            # With no song on both scales, the top rank is equated with the top popularity
            # of this artist, or else of the others.
            top_index = [*ranks.values()].index(max(ranks.values()))
            known_values[top_index] = top_values[artist] or typical_top_value
        for index, value in zip(ranks, convert_ranks([*ranks.values()], known_values), strict=True):
            if index in missing_indexes:
                values[index] = value


def _get_maximum(values: Iterable[float | None]) -> float | None:
    return max((value for value in values if value is not None), default=None)
