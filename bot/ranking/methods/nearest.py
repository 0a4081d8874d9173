"""`nearest`: the highest cosine similarity to any track of the taste."""

from collections.abc import Sequence

from bot.model import Track
from bot.ranking.ranker import RankingQuery, Scores, create_empty_scores
from bot.ranking.vectors import (
    build_feature_matrix,
    find_complete_rows,
    find_shared_features,
    normalize_rows,
    scale_min_max,
)


def score_nearest(query: RankingQuery, candidates: Sequence[Track]) -> Scores:
    names = find_shared_features(query.taste, candidates)
    taste = build_feature_matrix(query.taste, names)
    usable_indexes = find_complete_rows(taste).nonzero()[0]
    if not len(usable_indexes):
        return create_empty_scores(candidates)
    taste, songs = scale_min_max(taste[usable_indexes], build_feature_matrix(candidates, names))
    cosines = normalize_rows(songs) @ normalize_rows(taste).T
    closest = usable_indexes[cosines.argmax(axis=1)]
    return Scores(
        cosines.max(axis=1), lambda index: [f"sounds like {query.taste[closest[index]].label}"]
    )
