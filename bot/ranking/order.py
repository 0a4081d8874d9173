"""Sorts candidates by a method, with `blend` as the fallback for the unscored ones."""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from bot.model import Track
from bot.ranking.methods import METHODS, RankingInput
from bot.ranking.ranker import RankingQuery

FALLBACK_METHOD = "blend"
MIN_FEATURE_TRACK_COUNT = 20


class RankedCandidate(NamedTuple):
    position: int  # the index in the candidates
    score: float
    method: str
    reasons: list[str]
    weakness: str


def rank_candidates(
    method: str, query: RankingQuery, candidates: Sequence[Track], with_weakness: bool = True
) -> list[RankedCandidate]:
    """Return the `candidates` that `method` can score, best first. Ties are sorted by title."""
    if not candidates or describe_missing_input(method, query):
        return []
    scores = METHODS[method].load_ranker()(query, candidates)
    values = (np.round(scores.values, 9) + 0.0).tolist()
    scored = [index for index, value in enumerate(values) if value == value]
    scored.sort(key=lambda index: (-values[index], candidates[index].title, candidates[index].id))
    return [
        RankedCandidate(
            index,
            values[index],
            method,
            scores.get_reasons(index),
            scores.get_weakness(index) if with_weakness else "",
        )
        for index in scored
    ]


def rank_remaining(
    query: RankingQuery,
    candidates: Sequence[Track],
    ranked_positions: Container[int],
    lowest_score: float | None,
    with_weakness: bool = True,
) -> list[RankedCandidate]:
    """Rank the candidates outside `ranked_positions` by the fallback, below `lowest_score`."""
    fallback = rank_candidates(FALLBACK_METHOD, query, candidates, with_weakness)
    remaining = [entry for entry in fallback if entry.position not in ranked_positions]
    shift = lowest_score - remaining[0].score - 1 if remaining and lowest_score is not None else 0
    return [
        entry._replace(
            score=entry.score + shift, reasons=[f"filled in by {FALLBACK_METHOD}", *entry.reasons]
        )
        for entry in remaining
    ]


def describe_missing_input(method: str, query: RankingQuery) -> str:
    """Return why `method` cannot use the taste in `query`, or an empty string if it can."""
    if RankingInput.FEATURES not in METHODS[method].required:
        return ""
    # The few tracks that happen to have features do not represent a taste.
    feature_count = sum(bool(track.features) for track in query.taste)
    if feature_count >= min(MIN_FEATURE_TRACK_COUNT, len(query.taste) / 2):
        return ""
    return f"{feature_count or 'none'} of your tracks have audio features"
