"""The profile: the audio features that best explain the order of the user's top tracks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bot.errors import UsageError
from bot.model import FEATURES, TERMS, TasteEntry, Track
from bot.ranking.vectors import (
    CONTINUOUS_FEATURES,
    build_feature_matrix,
    compute_column_means,
    find_covered_features,
)

PROFILE_SIZE = 3
MIN_REGRESSION_TRACK_COUNT = 10
SIGNIFICANCE_LEVEL = 0.05


class FeatureFit(NamedTuple):
    feature: str
    r_squared: float
    p_value: float
    tracks: int  # the sample size; also a JSON key


class Profile(NamedTuple):
    track_count: int
    featured_track_count: int
    fits: Sequence[FeatureFit]  # best first
    features: tuple[str, ...]
    means: tuple[float, ...]
    standard_deviations: tuple[float, ...]

    @property
    def is_noise(self) -> bool:
        """Whether no fit is significant after Bonferroni correction."""
        return all(fit.p_value * len(self.fits) >= SIGNIFICANCE_LEVEL for fit in self.fits)


def _get_ranks(taste: Sequence[TasteEntry]) -> list[float]:
    """An entry without a rank gets its position in its term."""
    term_lengths: dict[str, int] = {}
    ranks = []
    for entry in taste:
        term_lengths[entry.term] = term_lengths.get(entry.term, 0) + 1
        ranks.append(float(term_lengths[entry.term] if entry.rank is None else entry.rank))
    return ranks


def fit_features(taste: Sequence[TasteEntry]) -> list[FeatureFit]:
    """Regress rank on each feature alone."""
    ranks, fits = np.array(_get_ranks(taste)), []
    for name, column in zip(
        FEATURES, build_feature_matrix([entry.track for entry in taste], FEATURES).T, strict=True
    ):
        known = ~np.isnan(column)
        x, y = column[known], ranks[known]
        if len(x) >= MIN_REGRESSION_TRACK_COUNT and np.ptp(x) and np.ptp(y):
            from statsmodels.regression.linear_model import OLS

            result = OLS(y, np.column_stack([np.ones(len(x)), x]), hasconst=True).fit()
            fits.append(FeatureFit(name, float(result.rsquared), float(result.f_pvalue), len(x)))
    return sorted(fits, key=lambda fit: -fit.r_squared)


def build_profile(
    taste: Sequence[Track],
    fits: Sequence[FeatureFit],
    candidates: Sequence[Track] = (),
    requested_features: Sequence[str] = (),
) -> Profile:
    """Use `requested_features`, else the best of `fits` that `taste` and `candidates` cover."""
    usable_features = find_covered_features(taste)
    # A few songs without a requested feature stay unscored; a whole catalog is a usage error.
    if not requested_features or len(candidates) >= MIN_REGRESSION_TRACK_COUNT:
        usable_features &= find_covered_features(candidates) or usable_features
    if usable_features and (
        missing_features := [name for name in requested_features if name not in usable_features]
    ):
        raise UsageError(
            f"The taste or the catalog has no {' or '.join(missing_features)}. Choose from: "
            f"{', '.join(name for name in FEATURES if name in usable_features)}."
        )
    best_features = [fit.feature for fit in fits if fit.feature in usable_features][:PROFILE_SIZE]
    # One song or a short playlist has no regression, so all continuous features are used.
    names = [
        name
        for name in requested_features or best_features or CONTINUOUS_FEATURES
        if name in usable_features
    ]
    taste_matrix, candidate_matrix = (
        build_feature_matrix(taste, names),
        build_feature_matrix(candidates, names),
    )
    standard_deviations = [
        (_compute_standard_deviation(taste_column) if fits else 0)
        or _compute_standard_deviation(candidate_column)
        or 1.0
        for taste_column, candidate_column in zip(taste_matrix.T, candidate_matrix.T, strict=True)
    ]
    featured_track_count = sum(bool(track.features) for track in taste)
    means = tuple(compute_column_means(taste_matrix).tolist())
    return Profile(
        len(taste), featured_track_count, fits, tuple(names), means, tuple(standard_deviations)
    )


def compute_term_means(taste: Sequence[TasteEntry]) -> dict[str, dict[str, float]]:
    """Return the mean of each feature in each top list of `taste`."""
    term_means = {}
    for term in TERMS:
        means = compute_column_means(
            build_feature_matrix([e.track for e in taste if e.term == term], FEATURES)
        )
        if known := {n: m for n, m in zip(FEATURES, means.tolist(), strict=True) if m == m}:
            term_means[term] = known
    return term_means


def _compute_standard_deviation(column: np.ndarray) -> float:
    known = column[~np.isnan(column)]
    return float(known.std(ddof=1)) if len(known) > 1 and np.ptp(known) else 0
