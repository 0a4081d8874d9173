"""Feature matrices, with one row for each track. A missing value is NaN."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.model import FEATURES, Track

Array = NDArray[Any]
# Key and mode are categorical.
CONTINUOUS_FEATURES = tuple(name for name in FEATURES if name not in ("key", "mode"))


def build_feature_matrix(tracks: Sequence[Track], names: Sequence[str]) -> Array:
    values = [track.features.get(name, np.nan) for track in tracks for name in names]
    return np.array(values, float).reshape(len(tracks), len(names))


def find_covered_features(tracks: Sequence[Track]) -> set[str]:
    """Return the features that at least half of the `tracks` with any features have."""
    feature_maps = [track.features for track in tracks if track.features]
    return {
        name
        for name in FEATURES
        if 2 * sum(name in f for f in feature_maps) >= max(len(feature_maps), 1)
    }


def find_shared_features(
    taste: Sequence[Track], candidates: Sequence[Track], names: Sequence[str] = CONTINUOUS_FEATURES
) -> list[str]:
    shared = find_covered_features(taste) & find_covered_features(candidates)
    return [name for name in names if name in shared]


def find_complete_rows(matrix: Array) -> Array:
    """Return a mask of the rows without NaN. It is all False if `matrix` has no columns."""
    return np.asarray(~np.isnan(matrix).any(axis=1) & bool(matrix.shape[1]))


def compute_column_means(matrix: Array) -> Array:
    """Like np.nanmean, without its warning for an empty column."""
    counts = (~np.isnan(matrix)).sum(axis=0)
    return np.where(counts, np.nansum(matrix, axis=0) / np.maximum(counts, 1), np.nan)


def scale_min_max(taste: Array, candidates: Array) -> tuple[Array, Array]:
    """Scale each column of both matrices from 0 to 1, by their combined range."""
    combined = np.vstack([taste, candidates])
    low, high = np.fmin.reduce(combined), np.fmax.reduce(combined)
    span = np.where(high > low, high - low, 1)
    return (taste - low) / span, (candidates - low) / span


def normalize_rows(matrix: Array) -> Array:
    normalized: Array = matrix / np.maximum(np.linalg.norm(matrix, axis=-1, keepdims=True), 1e-12)
    return normalized
