"""`blend`: a weighted sum of the available signals. scripts/fit_blend.py fits the weights."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bot.model import Track
from bot.ranking.ranker import RankingQuery, Scores
from bot.ranking.vectors import Array, build_feature_matrix, compute_column_means
from bot.songs.names import make_name_key
from bot.text import format_count


class Model(NamedTuple):
    """Selects a set of weights."""

    is_pool: bool  # whether the candidates are by several artists
    corpus_signal: str = ""  # "als", "playlists" for a corpus without ALS factors, or none


WEIGHTS = {
    Model(False): {"popularity": 6.4, "alignment": 0.2, "closeness": 0.41},
    Model(False, "als"): {"popularity": 0.59, "als": 1.7, "alignment": 0.09},
    Model(False, "playlists"): {"popularity": 3.13, "playlists": 0.86, "alignment": 0.15},
    Model(True): {"popularity": 5.16, "alignment": 0.41, "closeness": 1.2, "artist": 1.96},
    Model(True, "als"): {
        "als": 1.69,
        "playlists": 0.72,
        "alignment": 0.09,
        "closeness": 0.23,
        "artist": 0.62,
    },
    Model(True, "playlists"): {
        "playlists": 2.02,
        "alignment": 0.15,
        "closeness": 0.42,
        "artist": 0.55,
    },
}
# Fitted with the other weights fixed, so that a song without neighbors keeps its score.
CO_LISTENING_WEIGHTS = {"candidates": 2.39, "taste": 1.14}
# Not fitted: the benchmark has no removed picks and no releases.
UNFITTED_WEIGHTS = {"unliked": 0.5, "reissues": 0.3}

# The mean and standard deviation of each feature in the benchmark's songs.
FEATURE_STATISTICS = {
    "danceability": (0.58, 0.17),
    "energy": (0.63, 0.23),
    "loudness": (-7.84, 4.12),
    "speechiness": (0.09, 0.1),
    "acousticness": (0.27, 0.3),
    "instrumentalness": (0.08, 0.23),
    "valence": (0.5, 0.25),
}
ALS_FLOOR, PLAYLIST_VOTE_FLOOR = 0.02, 0.01
MAX_REASON_COUNT = 3

_REASONS = {
    "closeness": "sounds close to {taste}",
    "als": "kept by people whose playlists match {taste}",
    "playlists": "on the playlists most like {taste}",
    "artist": "shares an artist with {taste}",
}
_WEAKNESSES = {
    "popularity": "it is less well known",
    "alignment": "it sounds unlike {taste}",
    "closeness": "it sounds unlike {taste}",
    "als": "it is seldom kept by people whose playlists match {taste}",
    "playlists": "it is seldom on the playlists most like {taste}",
    "artist": "other candidates' artists are closer to {taste}",
    "unliked": "it sounds like a pick that you removed",
    "reissues": "it is on few releases",
}


class Signals(NamedTuple):
    model: Model
    values: dict[str, Array]  # NaN where a candidate lacks the signal
    has_evidence: Array  # whether anything is known about each candidate


def score_blend(query: RankingQuery, candidates: Sequence[Track]) -> Scores:
    model, signals, has_evidence = compute_signals(query, candidates)
    weights = WEIGHTS[model] | UNFITTED_WEIGHTS
    names = [name for name in weights if name in signals]
    terms = np.column_stack([weights[name] * signals[name] for name in names])
    # A missing signal is imputed with the candidates' mean, so it neither helps nor harms.
    means = compute_column_means(terms)
    lifts = np.nan_to_num(terms - means)
    values = lifts.sum(axis=1) + np.nansum(means)
    co_listening_lifts = np.zeros(len(candidates))
    if co_listening := query.score_co_listening(candidates):
        co_listening_lifts = CO_LISTENING_WEIGHTS[co_listening.seed_side] * co_listening.values
        has_evidence = has_evidence | co_listening.has_evidence
    strongest = np.argsort(-lifts, axis=1, kind="stable")[:, :MAX_REASON_COUNT].tolist()
    is_positive = (lifts > 0).tolist()
    templates = {name: text.format(taste=query.taste_name) for name, text in _REASONS.items()}

    def get_reasons(index: int) -> list[str]:
        track = candidates[index]
        reasons = co_listening.get_reasons(index) if co_listening else []
        if track.popularity:
            reasons.append(f"popularity {track.popularity:.0f} of 100")
        reasons += (
            templates[names[column]]
            for column in strongest[index]
            if is_positive[index][column] and names[column] in templates
        )
        if not track.popularity and (release_count := track.attributes.release_count):
            reasons.append(f"popularity unknown; on {format_count(release_count, 'release')}")
        return reasons or ["no signal stands out"]

    def get_weakness(index: int) -> str:
        lift, name = min(zip(lifts[index].tolist(), names, strict=True))
        if co_listening and co_listening_lifts[index] < min(lift, 0):
            return co_listening.get_weakness(index)
        if lift < 0 and name == "popularity" and not candidates[index].popularity:
            return "its popularity is unknown"
        return _WEAKNESSES[name].format(taste=query.taste_name) if lift < 0 else ""

    scores = np.where(has_evidence, values + co_listening_lifts, np.nan)
    return Scores(scores, get_reasons, get_weakness)


def compute_signals(query: RankingQuery, candidates: Sequence[Track]) -> Signals:
    """Return the signals other than co-listening that exist for `query` and `candidates`."""
    popularity = np.array([track.popularity for track in candidates], float) / 100
    release_counts = np.array([track.attributes.release_count or 0 for track in candidates])
    signals = _compute_audio_signals(query, candidates)
    has_evidence = ~np.isnan(popularity) | ~np.isnan(signals["alignment"]) | (release_counts > 0)
    model = Model(not _share_an_artist(candidates))
    if model.is_pool:
        play_counts = Counter(make_name_key(track.artist) for track in query.taste)
        signals["artist"] = np.log1p([play_counts[make_name_key(t.artist)] for t in candidates])

    if (corpus := query.corpus) and ((columns := corpus.find_columns(candidates)) >= 0).any():
        has_evidence |= columns >= 0
        if not np.nansum(popularity):
            counts = corpus.occurrence_counts[columns] * (columns >= 0)
            popularity = np.log1p(counts) / np.log1p(corpus.occurrence_counts.max())
        if len(liked := corpus.find_taste_columns(query.taste)):
            model = model._replace(corpus_signal="als" if corpus.has_factors else "playlists")
        if "als" in WEIGHTS[model]:
            unliked = corpus.find_taste_columns(query.unliked)
            affinities = corpus.compute_affinities(liked, unliked, columns)
            signals["als"] = _compute_imputed_log(affinities, ALS_FLOOR, popularity)
        if "playlists" in WEIGHTS[model]:
            votes, _ = query.get_playlist_votes(columns)
            signals["playlists"] = _compute_imputed_log(votes, PLAYLIST_VOTE_FLOOR, popularity)

    # A song that no service ranks is seldom a hit; its release count is a proxy for popularity.
    signals["popularity"] = np.nan_to_num(popularity, nan=np.fmin.reduce(popularity))
    signals["reissues"] = np.where(popularity > 0, 0, np.log(np.maximum(release_counts, 1)))
    return Signals(model, signals, has_evidence)


def _share_an_artist(tracks: Sequence[Track]) -> bool:
    """Whether one artist is credited on all `tracks`, in any position."""
    return any(
        all(key in map(make_name_key, track.artists) for track in tracks)
        for key in map(make_name_key, tracks[0].artists)
    )


def _compute_audio_signals(query: RankingQuery, candidates: Sequence[Track]) -> dict[str, Array]:
    def standardize_features(tracks: Sequence[Track]) -> Array:
        means, deviations = np.array(list(FEATURE_STATISTICS.values())).T
        matrix = build_feature_matrix(tracks, list(FEATURE_STATISTICS))
        return np.asarray(np.clip((matrix - means) / deviations, -3, 3))

    taste, songs = standardize_features(query.taste), standardize_features(candidates)
    center = compute_column_means(taste)
    scale = np.sqrt(compute_column_means((taste - center) ** 2)) + 0.25
    signals = {
        "alignment": len(FEATURE_STATISTICS) * compute_column_means((songs * center).T),
        "closeness": -np.log1p(compute_column_means((((songs - center) / scale) ** 2).T)),
    }
    if query.unliked:
        squared_distances = [
            compute_column_means(((songs - row) ** 2).T)
            for row in standardize_features(query.unliked)
        ]
        signals["unliked"] = -np.exp(-np.fmin.reduce(squared_distances))
    return signals


def _compute_imputed_log(values: Array, floor: float, popularity: Array) -> Array:
    """Return log(`values` + `floor`). A NaN gets the result of songs with equal `popularity`."""
    logs = np.log(np.maximum(values, 0) + floor)
    has_both = ~np.isnan(logs) & (popularity > 0)
    if has_both.any():
        imputed = np.interp(
            popularity, np.sort(popularity[has_both]), np.sort(logs[has_both]), np.log(floor)
        )
        logs = np.where(np.isnan(logs), imputed, logs)
    return np.asarray(np.nan_to_num(logs, nan=np.log(floor)))
