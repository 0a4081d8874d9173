"""`popular`: popularity alone, regardless of the taste."""

from collections.abc import Sequence

import numpy as np

from bot.model import Track
from bot.ranking.ranker import RankingQuery, Scores, create_empty_scores


def score_popular(query: RankingQuery, candidates: Sequence[Track]) -> Scores:
    # Services report 0 for rarely played editions, so all zeros carry no information.
    if not any(track.popularity for track in candidates):
        return create_empty_scores(candidates)
    values = np.array([track.popularity for track in candidates], float)
    return Scores(values, lambda index: [f"popularity {values[index]:.0f} of 100"])
