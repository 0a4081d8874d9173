"""Ranking metrics on hidden songs, with confidence intervals and significance tests."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bot.ranking.vectors import Array

DEPTH = 5
METRICS = ("ndcg", "precision", "r_precision")
CHANCE = "chance"
MIN_CASE_COUNT = 5


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float


def compute_metrics(scores: Array, is_hidden: Array) -> list[float]:
    """Return the METRICS of `scores`. Ties and NaN get their expected value in a random order."""
    values = np.nan_to_num(scores, nan=-np.inf)
    _, group, sizes = np.unique(-values, return_inverse=True, return_counts=True)
    hits = np.repeat(np.bincount(group, is_hidden) / sizes, sizes)
    discounts, hidden_count = 1 / np.log2(np.arange(2, DEPTH + 2)), int(is_hidden.sum())
    top_hits = hits[:DEPTH]
    ndcg = top_hits @ discounts[: len(top_hits)] / discounts[:hidden_count].sum()
    return [float(ndcg), float(top_hits.mean()), float(hits[:hidden_count].mean())]


def estimate_mean(values: Sequence[float]) -> Estimate:
    """Return the mean of `values`, with its 95% confidence interval."""
    mean, margin = float(np.mean(values)), _compute_margin(np.array(values), 0.025)
    return Estimate(mean, max(mean - margin, 0), min(mean + margin, 1))


def select_winner(ndcg: Mapping[str, Sequence[float]], current_method: str) -> str | None:
    """Return the best method in `ndcg` if it beats chance and `current_method` in paired tests."""
    methods = [name for name in ndcg if name != CHANCE]
    best_method = max(methods, key=lambda name: (np.mean(ndcg[name]), name == current_method))

    def is_better_than(baseline: str, alpha: float) -> bool:
        gains = np.subtract(ndcg[best_method], ndcg[baseline])
        return bool(gains.mean() > _compute_margin(gains, alpha))

    # Bonferroni correction, because the best of several methods is tested.
    is_inconclusive = len(ndcg[best_method]) < MIN_CASE_COUNT or not is_better_than(
        CHANCE, 0.05 / len(methods)
    )
    return (
        None
        if is_inconclusive
        or not (
            current_method == best_method
            or current_method not in ndcg
            or is_better_than(current_method, 0.05)
        )
        else best_method
    )


def _compute_margin(values: Array, alpha: float) -> float:
    from scipy.special import stdtrit

    if len(values) < 2:
        return 1
    return float(stdtrit(len(values) - 1, 1 - alpha) * values.std(ddof=1) / len(values) ** 0.5)
