"""`content`: one vector per song, of its genres, sound, length, popularity, key and title."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import log

import numpy as np

from bot.model import Track
from bot.ranking.ranker import RankingQuery, Scores
from bot.ranking.vectors import (
    CONTINUOUS_FEATURES,
    Array,
    build_feature_matrix,
    normalize_rows,
    scale_min_max,
)
from bot.songs.titles import strip_labels

MAX_GENRE_COUNT = 500
WEIGHTS = {
    "genres": 1.0,
    "sound": 0.5,
    "length": 0.2,
    "popularity": 0.5,
    "key and mode": 0.2,
    "title's mood": 0.1,
}


def score_content(query: RankingQuery, candidates: Sequence[Track]) -> Scores:
    tracks, taste_size = [*query.taste, *candidates], len(query.taste)

    def scale_columns(matrix: Array) -> Array:
        return np.vstack(scale_min_max(matrix[:taste_size], matrix[taste_size:]))

    key, mode = build_feature_matrix(tracks, ("key", "mode")).T
    titles = [track.title for track in tracks]
    sentiments = query.memoize(
        "sentiments", ascii(titles).encode(), lambda: list(map(_compute_sentiment, titles))
    )
    blocks = {
        "genres": _compute_tf_idf(tracks, query.taste),
        "sound": scale_columns(build_feature_matrix(tracks, CONTINUOUS_FEATURES)),
        "length": scale_columns(np.array([[track.duration_ms] for track in tracks], float)),
        "popularity": scale_columns(np.array([[track.popularity] for track in tracks], float)),
        "key and mode": np.hstack([key[:, None] == np.arange(12), mode[:, None] == np.arange(2)]),
        "title's mood": np.array(sentiments),
    }
    # A missing value adds nothing to the dot product or to the norm.
    weighted = [np.nan_to_num(block * WEIGHTS[name]) for name, block in blocks.items()]
    vectors = np.hstack(weighted)
    terms = normalize_rows(vectors[taste_size:]) * normalize_rows(vectors[:taste_size].sum(axis=0))
    edges = np.cumsum([block.shape[1] for block in weighted])[:-1]
    parts = np.column_stack([part.sum(axis=1) for part in np.hsplit(terms, edges)])

    genres = {genre for track in query.taste for genre in track.attributes.genres}
    taste_has_features = any(track.features for track in query.taste)
    is_scored = [
        bool((taste_has_features and track.features) or (genres and track.attributes.genres))
        for track in candidates
    ]
    strongest, names = np.argsort(-parts, axis=1)[:, :2].tolist(), list(blocks)

    def get_reasons(index: int) -> list[str]:
        shared = [genre for genre in candidates[index].attributes.genres if genre in genres][:3]
        block_names = " and ".join(names[part] for part in strongest[index])
        return [
            f"most alike in {block_names}",
            *([f"shares {', '.join(shared)}"] if shared else []),
        ]

    return Scores(np.where(is_scored, parts.sum(axis=1), np.nan), get_reasons)


def _compute_tf_idf(tracks: Sequence[Track], taste: Sequence[Track]) -> Array:
    """Return a column for each genre of `taste`, and one for the norm of all other genres."""
    counts = Counter(genre for track in tracks for genre in track.attributes.genres)
    common = Counter(genre for track in taste for genre in track.attributes.genres).most_common(
        MAX_GENRE_COUNT
    )
    columns = {genre: index for index, (genre, _) in enumerate(common)}
    idf = {genre: 1 + log((1 + len(tracks)) / (1 + count)) for genre, count in counts.items()}
    rows = {
        genres: index
        for index, genres in enumerate(dict.fromkeys(t.attributes.genres for t in tracks))
    }
    squares = np.zeros((len(rows), len(columns) + 1))
    for genres, row in rows.items():
        for genre in genres:
            squares[row, columns.get(genre, -1)] += idf[genre] ** 2
    return normalize_rows(np.sqrt(squares))[[rows[track.attributes.genres] for track in tracks]]


@lru_cache(maxsize=1 << 17)
def _compute_sentiment(title: str) -> tuple[float, float]:
    """Return the polarity and subjectivity of `title`."""
    from textblob.en import sentiment

    polarity, subjectivity = sentiment(strip_labels(title))
    return polarity, subjectivity
