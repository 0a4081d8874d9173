"""`euclidean` and `cosine`: closeness to the mean of the taste, on the profile's features."""

from collections.abc import Sequence

import numpy as np

from bot.model import Track
from bot.ranking.profile import Profile
from bot.ranking.ranker import RankingQuery, Scores, create_empty_scores
from bot.ranking.vectors import (
    CONTINUOUS_FEATURES,
    Array,
    build_feature_matrix,
    compute_column_means,
    normalize_rows,
    scale_min_max,
)
from bot.text import format_feature_value


def score_euclidean(query: RankingQuery, candidates: Sequence[Track]) -> Scores:
    profile = query.build_profile(candidates)
    if not profile.features:
        return create_empty_scores(candidates)
    values = build_feature_matrix(candidates, profile.features)
    # -‖(song - mean) / standard deviation‖
    distances = np.linalg.norm((values - profile.means) / profile.standard_deviations, axis=1)
    return _create_scores(-distances, profile, values)


def score_cosine(query: RankingQuery, candidates: Sequence[Track]) -> Scores:
    profile = query.build_profile(candidates)
    if not profile.features:
        return create_empty_scores(candidates)
    values = build_feature_matrix(candidates, profile.features)
    # Min-max scaling, because the mean of standardized features is the zero vector.
    taste, songs = scale_min_max(build_feature_matrix(query.taste, profile.features), values)
    return _create_scores(
        normalize_rows(songs) @ normalize_rows(compute_column_means(taste)), profile, values
    )


def _create_scores(scores: Array, profile: Profile, values: Array) -> Scores:
    means = list(map(format_feature_value, profile.means))
    reference = "yours" if profile.track_count > 1 else "the song's"

    def get_reasons(index: int) -> list[str]:
        compared = zip(profile.features, values[index].tolist(), means, strict=True)
        return [
            f"{name} {format_feature_value(value)} ({reference} {mean})"
            for name, value, mean in compared
        ]

    def get_weakness(index: int) -> str:
        deviations = (values[index] - profile.means) / profile.standard_deviations
        worst_index = int(np.abs(deviations).argmax())
        name, deviation = profile.features[worst_index], deviations[worst_index]
        if name not in CONTINUOUS_FEATURES:
            return (
                f"its {name} is {values[index, worst_index]:.0f} ({reference} {means[worst_index]})"
            )
        direction = "above" if deviation > 0 else "below"
        return f"its {name} is {abs(deviation):.1f} standard deviations {direction} {reference}"

    return Scores(scores, get_reasons, get_weakness)
