"""Finds the artists that are played with the user's own."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bot.model import Track
from bot.ranking.colistening import LIKED_WEIGHT, TASTE_WEIGHT, compute_votes
from bot.songs.names import make_name_key
from bot.sources.registry import Sources

SEED_COUNT = 20
LOOKUP_TRACK_COUNT = 3  # of each seed artist, to identify them by
NAMED_SEED_COUNT = 3
# MusicBrainz's placeholders for compilations and unknown performers.
_PLACEHOLDER_NAMES = frozenset({"Various Artists", "[unknown]", "[traditional]", "[no artist]"})


class RelatedArtist(NamedTuple):
    name: str
    score: float
    seed_names: list[str]  # the user's artists that lead to this one, strongest first


def find_related_artists(
    sources: Sources,
    taste: Sequence[Track],
    liked: Sequence[Track] = (),
    seed_count: int = SEED_COUNT,
) -> list[RelatedArtist]:
    """Return artists related to the `seed_count` most frequent ones in `taste`, best first.

    Artists credited in `taste` or `liked` are evidence, and are not returned.
    """
    tracks_by_artist = defaultdict(list)
    for track in taste:
        if track.artist:
            tracks_by_artist[make_name_key(track.artist)].append(track)
    seeds = sorted(tracks_by_artist.values(), key=len, reverse=True)[:seed_count]
    neighbor_lists = [
        (tracks, scores)
        for tracks, scores in zip(seeds, _look_up_neighbors(sources, seeds), strict=True)
        if scores
    ]
    if not neighbor_lists:
        return []

    targets = {make_name_key(name): LIKED_WEIGHT for t in (*liked, *taste) for name in t.artists}
    targets |= dict.fromkeys(tracks_by_artist, TASTE_WEIGHT)
    names = {make_name_key(name): name for _, scores in neighbor_lists for name in scores}
    keys, votes = compute_votes(
        [{make_name_key(name): s for name, s in scores.items()} for _, scores in neighbor_lists],
        lambda key: targets.get(key, 0),
    )
    seed_names = [tracks[0].artist for tracks, _ in neighbor_lists]
    related_artists = []
    for key, artist_votes in zip(keys, votes.T, strict=True):
        score = round(float(artist_votes.sum()), 9)
        if score > 0 and key not in targets and names[key] not in _PLACEHOLDER_NAMES:
            strongest = np.argsort(-artist_votes, kind="stable")[:NAMED_SEED_COUNT]
            leading_names = [seed_names[index] for index in strongest if artist_votes[index] > 0]
            related_artists.append(RelatedArtist(names[key], score, leading_names))
    return sorted(related_artists, key=lambda artist: (-artist.score, artist.name))


def _look_up_neighbors(
    sources: Sources, seeds: Sequence[Sequence[Track]]
) -> list[Mapping[str, float]]:
    """Return the scores by name for each of `seeds`, which are one artist's tracks each.

    They come from ListenBrainz Labs, or from Deezer for an artist that it has no data on.
    """
    mbids = _find_artist_mbids(sources, seeds)
    scores_by_mbid = sources.labs.get_similar_artists(mbids.values())
    neighbor_lists: list[Mapping[str, float]] = []
    for index, tracks in enumerate(seeds):
        if not (scores := scores_by_mbid.get(mbids.get(index, ""))):
            names = sources.deezer.get_related_artists(tracks[0].artist, tracks)
            scores = {name: rank**-0.5 for rank, name in enumerate(names, 1)}
        neighbor_lists.append(scores)
    return neighbor_lists


def _find_artist_mbids(sources: Sources, seeds: Sequence[Sequence[Track]]) -> dict[int, str]:
    """Return MBIDs by index in `seeds`. A recording or a Spotify id rules out namesakes."""
    samples = [
        (index, track)
        for index, tracks in enumerate(seeds)
        for track in list({track.title: track for track in tracks}.values())[:LOOKUP_TRACK_COUNT]
    ]
    mbid_counts: dict[int, Counter[str]] = defaultdict(Counter)
    recordings = sources.labs.find_recordings([track for _, track in samples])
    for (index, _), recording in zip(samples, recordings, strict=True):
        if recording and recording.artist_mbids:
            mbid_counts[index][recording.artist_mbids[0]] += 1
    mbids = {index: counts.most_common(1)[0][0] for index, counts in mbid_counts.items()}
    if sources.labs.is_available and not sources.labs.failure:
        ids = {i: t[0].artist_id for i, t in enumerate(seeds) if i not in mbids and t[0].artist_id}
        by_id = sources.musicbrainz.get_artist_mbids(ids.values())
        mbids |= {index: by_id[artist_id] for index, artist_id in ids.items() if artist_id in by_id}
    return mbids
