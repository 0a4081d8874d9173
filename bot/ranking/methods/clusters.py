"""`kmeans` and `hierarchical`: the distance to the nearest cluster of the taste."""

from collections.abc import Callable, Sequence

import numpy as np

from bot.model import Track
from bot.ranking.ranker import RankingQuery, Scores, create_empty_scores
from bot.ranking.vectors import (
    Array,
    build_feature_matrix,
    find_complete_rows,
    find_shared_features,
    scale_min_max,
)
from bot.text import format_count

MAX_CLUSTER_COUNT = 6
TRACKS_PER_CLUSTER = 10
# Ward's method needs memory for every pair, so a long taste is sampled evenly.
MAX_TRACK_COUNT = 2000
SIZE_WEIGHT = 0.1


def score_kmeans(query: RankingQuery, candidates: Sequence[Track]) -> Scores:
    def assign_clusters(taste: Array, cluster_count: int) -> Array:
        from sklearn.cluster import KMeans

        return np.asarray(KMeans(cluster_count, n_init=1, random_state=0).fit_predict(taste))

    return _score_by_cluster("kmeans", query, candidates, assign_clusters)


def score_hierarchical(query: RankingQuery, candidates: Sequence[Track]) -> Scores:
    def assign_clusters(taste: Array, cluster_count: int) -> Array:
        from scipy.cluster.hierarchy import fcluster, ward

        return np.asarray(fcluster(ward(taste), cluster_count, "maxclust"))

    return _score_by_cluster("hierarchical", query, candidates, assign_clusters)


def _score_by_cluster(
    method: str,
    query: RankingQuery,
    candidates: Sequence[Track],
    assign_clusters: Callable[[Array, int], Array],
) -> Scores:
    names = find_shared_features(query.taste, candidates)
    taste = build_feature_matrix(query.taste, names)
    usable_indexes = find_complete_rows(taste).nonzero()[0]
    if not len(usable_indexes):
        return create_empty_scores(candidates)
    usable_indexes = usable_indexes[:: -(-len(usable_indexes) // MAX_TRACK_COUNT)]
    taste, songs = scale_min_max(taste[usable_indexes], build_feature_matrix(candidates, names))
    cluster_count = min(MAX_CLUSTER_COUNT, len(set(map(bytes, taste))) // TRACKS_PER_CLUSTER)
    labels = np.zeros(len(taste))
    if cluster_count > 1:
        labels[:] = query.memoize(
            f"{method} clusters",
            repr(names).encode() + taste.tobytes(),
            lambda: assign_clusters(taste, cluster_count).tolist(),
        )
    members = [(labels == name).nonzero()[0] for name in np.unique(labels)]
    centers = np.array([taste[rows].mean(axis=0) for rows in members])
    shares = np.array([len(rows) / len(taste) for rows in members])
    distances = np.linalg.norm(songs[:, None] - centers, axis=2)
    closest = distances.argmin(axis=1)

    def describe_cluster(rows: Array, center: Array) -> str:
        medoid_index = usable_indexes[rows[np.linalg.norm(taste[rows] - center, axis=1).argmin()]]
        size = format_count(len(rows), "track")
        return f"fits a group of {size} around {query.taste[medoid_index].label}"

    descriptions = list(map(describe_cluster, members, centers, strict=True))
    # -distance to the nearest center + 0.1 · log(that cluster's share of the taste)
    scores = -distances.min(axis=1) + SIZE_WEIGHT * np.log(shares[closest])
    return Scores(scores, lambda index: [descriptions[closest[index]]])
