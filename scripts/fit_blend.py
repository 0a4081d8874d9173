"""Fit the weights of bot/ranking/methods/blend.py.

    python -m scripts.fit_blend CORPUS SONGS

CORPUS is a corpus table, and SONGS a track table with audio features. The cases come from
playlists that are held out of CORPUS. ALS, popularity and the simulated co-listening neighbors are
computed from the other playlists, so no case contributes to its own signals.
"""

import random
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from bot.files.corpus import build_corpus, read_playlists
from bot.files.tracks import read_tracks
from bot.model import TasteEntry
from bot.pipeline.neighbors import MAX_SEED_COUNT, TASTE_SEED_COUNT
from bot.ranking.corpus import Corpus
from bot.ranking.methods.blend import FEATURE_STATISTICS, WEIGHTS, compute_signals, score_blend
from bot.ranking.ranker import RankingQuery
from bot.ranking.vectors import build_feature_matrix
from bot.sources.labs import RECORDING_NEIGHBOR_COUNT

HELD_OUT_COUNT = 900
CONTINUATION_COUNT = 250
MIN_PAIR_COUNT = 3


def generate_artist_cases(playlists, songs):
    """Yield (taste, candidates, hidden ids), hiding one artist of a playlist at a time."""
    catalogs = defaultdict(list)
    for song in songs:
        catalogs[song.artist].append(song)
    for tracks in playlists:
        for artist in dict.fromkeys(track.artist for track in tracks):
            hidden_ids = {track.id for track in tracks if track.artist == artist}
            taste, catalog = [t for t in tracks if t.artist != artist], catalogs[artist]
            if len(catalog) >= 20 and 2 <= len(hidden_ids) <= len(catalog) / 2 and len(taste) >= 30:
                yield taste, catalog, hidden_ids


def generate_continuation_cases(playlists, songs, rng):
    """Yield (taste, candidates, hidden ids), hiding a fifth of each playlist."""
    pool = [song for song in songs if song.popularity >= 30]
    for tracks in [tracks for tracks in playlists if len(tracks) >= 25][:CONTINUATION_COUNT]:
        hidden_ids = {track.id for track in rng.sample(tracks, len(tracks) // 5)}
        taste = {track.id: track for track in tracks if track.id not in hidden_ids}
        yield list(taste.values()), [song for song in pool if song.id not in taste], hidden_ids


def create_neighbor_simulator(corpus):
    """Return a function that adds neighbors to a track, with a playlist as a listening session."""
    indices = corpus.arrays["indices"]
    by_playlist = sparse.csr_matrix((np.ones(len(indices)), indices, corpus.arrays["indptr"]))
    by_song, artist_of = by_playlist.T.tocsr(), corpus.arrays["artist_of"]

    @cache
    def get_neighbors(column):
        counts = (by_song[column] @ by_playlist).toarray().ravel()
        counts[artist_of == artist_of[column]] = 0  # the service excludes such pairs
        columns = np.flatnonzero(counts >= MIN_PAIR_COUNT)
        columns = columns[np.argsort(-counts[columns], kind="stable")[:RECORDING_NEIGHBOR_COUNT]]
        return [(corpus.tracks[c].artist, corpus.tracks[c].title, counts[c]) for c in columns]

    def add_neighbors(track):
        [column] = corpus.find_columns([track])
        return track.replace_attributes(neighbors=get_neighbors(column) if column >= 0 else ())

    return add_neighbors


def maximize_likelihood(tables):
    """Return the non-negative weights that maximize the softmax probability of hidden songs.

    Each of `tables` is (signals by candidate, fixed scores, mask of the hidden candidates).
    """
    tables = [(x, offset, mask / mask.sum()) for x, offset, mask in tables if mask.any()]

    def compute_loss(weights):
        loss, gradient = 0, 0
        for signals, offset, targets in tables:
            logs = log_softmax(weights @ signals + offset)
            loss, gradient = loss - targets @ logs, gradient + signals @ (np.exp(logs) - targets)
        return loss, gradient

    size = len(tables[0][0])
    result = minimize(compute_loss, np.zeros(size), jac=True, bounds=[(0, None)] * size)
    return result.x.round(2).tolist()


def fit_model(model, cases, corpus):
    tables = []
    for taste, candidates, hidden_ids in cases:
        signals = compute_signals(
            RankingQuery([*map(TasteEntry, taste)], corpus=corpus), candidates
        )
        if signals.model == model:
            matrix = np.nan_to_num([signals.values[name] for name in WEIGHTS[model]])
            tables.append((matrix, 0, np.array([song.id in hidden_ids for song in candidates])))
    return dict(zip(WEIGHTS[model], maximize_likelihood(tables), strict=True))


def fit_co_listening(cases, add_neighbors, is_pool, rng):
    """Fit the weight of co-listening, with the other weights fixed at their current values."""
    tables = []
    for taste, candidates, hidden_ids in cases:
        offset = score_blend(RankingQuery([*map(TasteEntry, taste)]), candidates).values
        if is_pool:
            seeds = rng.sample(taste, min(TASTE_SEED_COUNT, len(taste)))
        else:
            seeds = sorted(candidates, key=lambda song: -song.popularity)[:MAX_SEED_COUNT]
        seeded = {track.id: add_neighbors(track) for track in seeds}
        query = RankingQuery([TasteEntry(seeded.get(track.id, track)) for track in taste])
        if co_listening := query.score_co_listening([seeded.get(t.id, t) for t in candidates]):
            is_hidden = np.array([song.id in hidden_ids for song in candidates])
            tables.append((co_listening.values[None], offset, is_hidden))
    return maximize_likelihood(tables)[0]


def load_data(corpus_path, songs_path, rng):
    """Return the training corpus, all songs, and the held-out playlists."""
    entries = list(read_playlists(corpus_path))
    held_out = {name: [] for name in rng.sample(sorted({e[0] for e in entries}), HELD_OUT_COUNT)}
    corpus = build_corpus((entry for entry in entries if entry[0] not in held_out), "the corpus")
    songs = read_tracks(songs_path, print).tracks
    # The table's own popularity has counted the held-out playlists.
    columns, counts = corpus.find_columns(songs), corpus.occurrence_counts
    popularity = 100 * np.log1p(counts[columns] * (columns >= 0)) / np.log1p(counts.max())
    songs_by_id = {
        song.id: song.replace_attributes(popularity=value)
        for song, value in zip(songs, popularity.tolist(), strict=True)
    }
    for name, track_id, _, _ in entries:
        if name in held_out and track_id in songs_by_id:
            held_out[name].append(songs_by_id[track_id])
    return corpus, list(songs_by_id.values()), list(held_out.values())


def main():
    rng = random.Random(0)
    corpus, songs, playlists = load_data(*map(Path, sys.argv[1:3]), rng)
    cases = {
        False: list(generate_artist_cases(playlists, songs)),
        True: list(generate_continuation_cases(playlists, songs, rng)),
    }
    names = list(FEATURE_STATISTICS)
    for name, column in zip(names, build_feature_matrix(songs, names).T, strict=True):
        print(f"{name}: ({np.nanmean(column):.2f}, {np.nanstd(column):.2f})")
    without_factors = Corpus({**corpus.arrays, "factors": np.empty((0, 0))})
    corpora = {"": None, "als": corpus, "playlists": without_factors}
    corpus.require_factors()
    for model in WEIGHTS:
        weights = fit_model(model, cases[model.is_pool], corpora[model.corpus_signal])
        print(model, weights, flush=True)
    add_neighbors = create_neighbor_simulator(corpus)
    for seed_side, is_pool in (("candidates", False), ("taste", True)):
        print(seed_side, fit_co_listening(cases[is_pool], add_neighbors, is_pool, rng), flush=True)


if __name__ == "__main__":
    main()
