"""`collaborative` and `als`: what other people play or keep with the user's songs."""

from collections.abc import Sequence

import numpy as np

from bot.model import Track
from bot.ranking.ranker import RankingQuery, Scores, create_empty_scores
from bot.text import format_count


def score_collaborative(query: RankingQuery, candidates: Sequence[Track]) -> Scores:
    if corpus := query.corpus:
        votes, playlist_counts = query.get_playlist_votes(corpus.find_columns(candidates))
        nearest = f"the playlists most like {query.taste_name}"
        return Scores(
            np.where(playlist_counts > 0, votes, np.nan),
            lambda index: [f"on {playlist_counts[index]} of {nearest}"],
        )
    if not (co_listening := query.score_co_listening(candidates)):
        return create_empty_scores(candidates)
    _, values, has_evidence, get_reasons, get_weakness = co_listening
    return Scores(
        np.where(has_evidence, values, np.nan),
        get_reasons,
        lambda index: get_weakness(index) if values[index] < 0 else "",
    )


def score_als(query: RankingQuery, candidates: Sequence[Track]) -> Scores:
    if not (corpus := query.corpus):
        return create_empty_scores(candidates)
    corpus.require_factors()
    if not len(liked := corpus.find_taste_columns(query.taste)):
        return create_empty_scores(candidates)
    columns = corpus.find_columns(candidates)
    values = corpus.compute_affinities(liked, corpus.find_taste_columns(query.unliked), columns)

    def get_reasons(index: int) -> list[str]:
        playlists = format_count(corpus.occurrence_counts[columns[index]], "playlist")
        return [f"affinity {values[index]:.2f} with {query.taste_name}, learned from {playlists}"]

    return Scores(values, get_reasons)
