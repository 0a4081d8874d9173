"""Co-listening scores, on planted neighbor lists."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.model import Track
from bot.ranking.colistening import (
    SongMatcher,
    UserSongs,
    compute_votes,
    score_candidate_neighbors,
)

PLAYED, LIKED, REMOVED = (Track("", title, (title + " Band",)) for title in ("Top", "Kept", "Gone"))
USER = UserSongs([PLAYED], [LIKED, REMOVED], [REMOVED])
NAMES = [(track.artist, track.title) for track in (PLAYED, LIKED, REMOVED)]
NAMES += [(PLAYED.artist, "Other Song"), ("Stranger", "Top")]


def create_candidate(neighbors):
    return Track("", "Song", ("Nova",)).replace_attributes(neighbors=neighbors)


def test_score_follows_relation_of_neighbor_to_user():
    candidates = [create_candidate([(*name, 50), ("Stranger", "Filler", 50)]) for name in NAMES]
    scores = score_candidate_neighbors(USER, candidates)
    played, liked, removed, same_artist, unrelated = scores.values
    assert played > liked > same_artist > unrelated > removed
    assert scores.get_reasons(1) == ['often played with "Kept" by Kept Band, which you like']
    assert scores.get_reasons(2) == [] and "which you removed" in scores.get_weakness(2)


def test_seed_with_few_listens_is_shrunk_towards_zero():
    lists = [[(*NAMES[0], 5000)], [(*NAMES[0], 20)], [(*NAMES[4], 20_000)]]
    strong, weak, _ = score_candidate_neighbors(USER, [*map(create_candidate, lists)]).values
    assert strong > 5 * weak > 0


@given(st.lists(st.dictionaries(st.sampled_from(NAMES), st.integers(1, 10**6)), min_size=1))
def test_scores_are_finite_scale_invariant_and_zero_without_neighbors(score_maps):
    def compute_scores(scale):
        lists = [[(*name, scale * s) for name, s in scores.items()] for scores in score_maps]
        return score_candidate_neighbors(USER, [*map(create_candidate, lists)])

    if not any(score_maps):
        assert compute_scores(1) is None
        return
    values = compute_scores(1).values
    assert np.isfinite(values).all() and values == pytest.approx(compute_scores(7).values)
    assert not values[[not scores for scores in score_maps]].any()


@pytest.mark.parametrize(
    ("credit", "title", "is_match"),
    [
        ("Vega feat. Lyra", "Don’t Go", True),
        ("Lyra & Vega", "DONT GO (Remastered)", True),
        ("Vega", "Don't Go Away", False),
        ("Vegas", "Don't Go", False),
    ],
)
def test_matcher_accepts_collaborations_and_editions(credit, title, is_match):
    matcher = SongMatcher([(Track("", "Don't Go - Single Version", ("Vega",)), 1)])
    assert bool(matcher.find_all(credit, title)) == is_match


def test_duplicate_seeds_share_one_vote_and_short_list_gets_small_vote():
    def compute_vote(seed_count, neighbor_count):
        neighbor_scores = [dict.fromkeys(range(neighbor_count), 9)] * seed_count
        _, votes = compute_votes(neighbor_scores, lambda neighbor: neighbor % 2)
        return votes[:, 0].sum()

    assert compute_vote(1, 100) < compute_vote(5, 100) < 1.5 * compute_vote(1, 100)
    assert 0 < compute_vote(1, 2) < compute_vote(1, 100) / 2
