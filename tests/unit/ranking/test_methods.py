"""The contract that every method meets, and each one's formula on a planted answer."""

import random
import subprocess
import sys
from collections import Counter
from math import hypot

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot import Recommender
from bot.errors import InputError, UsageError
from bot.model import FEATURES, TasteEntry, Track
from bot.ranking.corpus import can_fit_als
from bot.ranking.evaluation import CHANCE, compute_metrics, select_winner
from bot.ranking.methods import METHODS
from bot.ranking.methods.blend import compute_signals
from bot.ranking.order import rank_candidates
from bot.ranking.profile import build_profile, fit_features
from bot.ranking.ranker import RankingQuery
from tests.support.fake_data import generate_features, generate_word

LOUD = {"energy": 0.9, "valence": 0.8, "acousticness": 0.1, "danceability": 0.8, "loudness": -5}
QUIET = {"energy": 0.1, "valence": 0.2, "acousticness": 0.9, "danceability": 0.3, "loudness": -18}


def create_table(artist, start, count, is_loud):
    """Return `count` tracks of one of two styles that differ in every signal."""
    rng = random.Random(start)
    return pd.DataFrame(
        {"track_id": f"id{n}", "title": generate_word(n), "artist": artist, "duration_ms": 200_000}
        | {"popularity": rng.randrange(10) + (60 if is_loud else 20)}
        | {"genres": "disco;funk" if is_loud else "folk"}
        | {
            "lyrics": f"{generate_word(n)} and "
            + ("dancing in the lights" if is_loud else "a river of stones")
        }
        | {name: value + rng.gauss(0, 0.03) for name, value in (LOUD if is_loud else QUIET).items()}
        for n in range(start, start + count)
    )


TASTE, OTHER_TASTE = create_table("Liked", 0, 30, True), create_table("Other", 100, 30, False)
FITTING, UNFITTING = create_table("Nova", 200, 5, True), create_table("Nova", 300, 10, False)
CANDIDATES = pd.concat([UNFITTING, FITTING])
CORPUS = pd.concat(
    pd.concat(pair)
    .sample(15, random_state=n)
    .assign(playlist_id=f"{side}{n}", track_id="another id")
    for side, pair in enumerate([(TASTE, FITTING), (OTHER_TASTE, UNFITTING)])
    for n in range(40)
)


def skip_without_als(method):
    if method == "als" and not can_fit_als():
        pytest.skip("implicit is not installed")


@pytest.fixture(scope="module", params=METHODS)
def recommender(request):
    skip_without_als(request.param)
    return Recommender(request.param, CORPUS)


def test_method_ranks_planted_songs_first_with_reasons(recommender):
    ranked = recommender.rank(TASTE, CANDIDATES)
    assert set(ranked.track_id[:5]) == set(FITTING.track_id)
    assert set(ranked.method[:5]) == {recommender.method}
    assert sorted(ranked.track_id) == sorted(CANDIDATES.track_id)
    assert ranked.score.is_monotonic_decreasing and all(ranked.reasons)


def test_method_is_deterministic_and_does_not_mutate_input(recommender):
    taste, candidates = TASTE.copy(), CANDIDATES.sample(frac=1, random_state=1)
    repeated = Recommender(recommender.method, CORPUS).rank(taste, candidates)
    assert list(repeated.track_id) == list(recommender.rank(TASTE, CANDIDATES).track_id)
    assert taste.equals(TASTE) and "score" not in candidates


def test_method_accepts_one_taste_track_or_no_candidates(recommender):
    assert len(recommender.rank(TASTE[:1], CANDIDATES).score.dropna()) == len(CANDIDATES)
    assert recommender.rank(TASTE, CANDIDATES[:0]).empty


def test_song_without_data_is_unscored(recommender):
    unknown_song = pd.DataFrame([{"track_id": "blank", "title": "None", "artist": "Nova"}])
    last = recommender.rank(TASTE, pd.concat([unknown_song, CANDIDATES])).iloc[-1]
    assert last.title == "None" and np.isnan(last.score)


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:.*no data to score by")
@settings(max_examples=12)
@given(seed=st.integers(0, 10**6), missing_share=st.sampled_from([0.1, 0.6, 1]))
def test_missing_values_drop_no_candidate(recommender, seed, missing_share):
    def mask_cells(table):
        mask = np.random.default_rng(seed).random(table.shape) < missing_share
        mask[:, :3] = False
        return table.mask(mask)

    ranked = recommender.rank(mask_cells(TASTE), mask_cells(CANDIDATES))
    assert sorted(ranked.track_id) == sorted(CANDIDATES.track_id)
    assert ranked.score.dropna().is_monotonic_decreasing and not np.isinf(ranked.score).any()


def test_euclidean_is_distance_in_standard_deviations_of_taste():
    taste = pd.DataFrame(
        generate_features(n) | {"title": generate_word(n), "artist": "A"} for n in range(60)
    )
    candidates = pd.DataFrame(
        generate_features(-n) | {"title": generate_word(n), "artist": "B"} for n in range(70, 90)
    )
    best_features = taste[list(FEATURES)].corrwith(pd.Series(range(60))).abs().nlargest(3).index
    ranked = Recommender().rank(taste, candidates)
    expected = np.linalg.norm(
        (ranked[best_features] - taste[best_features].mean()) / taste[best_features].std(), axis=1
    )
    assert list(ranked.score) == pytest.approx(-expected)


def test_profile_uses_varying_features_of_both_tables():
    taste = [
        Track("", "", ()).replace_attributes(
            features=generate_features(n) | {"energy": n / 50, "tempo": n, "mode": 1}
        )
        for n in range(50)
    ]
    fits = fit_features([TasteEntry(track, rank=n) for n, track in enumerate(taste)])
    catalog = [
        Track("", "", ()).replace_attributes(
            features={k: v for k, v in generate_features(0).items() if k != "tempo"}
        )
    ]
    profile = build_profile(taste, fits, catalog)
    assert profile.features[0] == "energy" and "tempo" not in profile.features
    assert "mode" not in [fit.feature for fit in fits] and not profile.is_noise
    with pytest.raises(UsageError, match="no tempo"):
        build_profile(taste, fits, catalog * 20, ["tempo"])


def test_nullable_columns_rank_like_plain_ones():
    masked = CANDIDATES.assign(energy=CANDIDATES.energy.mask(CANDIDATES.index == 0))
    plain, nullable = (Recommender().rank(TASTE, t) for t in (masked, masked.convert_dtypes()))
    assert list(nullable.score) == list(plain.score)


def test_nearest_names_most_similar_track():
    duplicate = TASTE[7:8].assign(title="Twin")
    assert generate_word(7) in Recommender("nearest").rank(TASTE, duplicate).reasons[0][0]


def test_lyrics_is_the_cosine_of_plain_counts_with_the_artist_as_one_token():
    taste = pd.DataFrame(
        [{"title": "A", "artist": "Big Name", "lyrics": "the red fox\nand a moon"}]
    )
    other = pd.DataFrame([{"title": "B", "artist": "Big Name", "lyrics": "a red moon"}])
    assert Recommender("lyrics").rank(taste, other).score[0] == pytest.approx(3 / (4 * 3) ** 0.5)


KEYWORD_LISTS = st.lists(
    st.lists(st.sampled_from(["red", "fox", "moon", "sea"]), max_size=6), max_size=5
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(KEYWORD_LISTS, KEYWORD_LISTS.filter(len))
def test_lyrics_agrees_with_the_formula_and_names_the_commonest_shared_words(taste, candidates):
    def create_tracks(artist, texts):
        return [
            Track("", "Song", (artist,)).replace_attributes(keywords=tuple(text)) for text in texts
        ]

    scores = METHODS["lyrics"].load_ranker()(
        RankingQuery([*map(TasteEntry, create_tracks("A", taste))]), create_tracks("B", candidates)
    )
    taste_counts = Counter(word for text in taste for word in text)
    for index, text in enumerate(candidates):
        if not (text and taste_counts):
            assert np.isnan(scores.values[index])
            continue
        lengths = hypot(*taste_counts.values(), sum(map(bool, taste))) * hypot(
            *Counter(text).values(), 1
        )
        assert scores.values[index] == pytest.approx(
            sum(taste_counts[word] for word in text) / lengths
        )
        expected_words = ", ".join(word for word, _ in taste_counts.most_common() if word in text)
        assert scores.get_reasons(index) == [
            f"shares the words {expected_words}" if expected_words else "shares no keywords"
        ]


def test_unliked_pick_lowers_score_of_similar_songs():
    def compute_score_gap(unliked):
        ranked = Recommender("blend").rank(TASTE, CANDIDATES, unliked)
        return ranked.score[:5].mean() - ranked.score[5:].mean()

    assert compute_score_gap(create_table("Nova", 400, 1, True)) < compute_score_gap(None)


def test_hit_missing_from_corpus_ranks_high():
    new = create_table("Nova", 500, 1, True).assign(popularity=95)
    assert "id500" in list(
        Recommender("blend", CORPUS).rank(TASTE, pd.concat([CANDIDATES, new])).track_id[:3]
    )


@pytest.mark.parametrize(
    ("method", "corpus"), [("collaborative", None), ("collaborative", CORPUS), ("als", CORPUS)]
)
def test_method_without_data_warns_and_falls_back_to_blend(method, corpus):
    skip_without_als(method)
    with pytest.warns(UserWarning, match="no data to score by"):
        ranked = Recommender(method, corpus).rank(
            create_table("Stranger", 900, 9, True), CANDIDATES
        )
    assert set(ranked.method) == {"blend"}


def test_invalid_input_raises_error_that_names_cause():
    with pytest.raises(UsageError, match="corpus"):
        Recommender("als")
    with pytest.raises(InputError, match="no artist column"):
        Recommender().rank(TASTE.drop(columns="artist"), CANDIDATES)
    with pytest.raises(InputError, match="tempo"):
        Recommender().rank(TASTE.assign(tempo="fast"), CANDIDATES)


def test_metrics_of_perfect_and_random_order():
    hidden = np.arange(20) < 5
    assert compute_metrics(-np.arange(20.0), hidden) == pytest.approx([1, 1, 1])
    assert compute_metrics(np.full(20, np.nan), hidden) == pytest.approx([0.25, 0.25, 0.25])


def test_select_winner_has_low_false_positive_rate():
    rng = np.random.default_rng(0)
    trials = [{m: rng.random(15) for m in METHODS} | {CHANCE: np.full(15, 0.5)} for _ in range(200)]
    assert sum(select_winner(trial, "euclidean") is not None for trial in trials) <= 15
    assert select_winner(trials[0] | {"blend": np.full(15, 0.95)}, "euclidean") == "blend"


def test_reasons_for_one_song_do_not_refer_to_user(recommender):
    reasons = " ".join(recommender.rank(TASTE[:1], CANDIDATES).reasons.sum())
    assert reasons and "you" not in reasons


def test_weakness_gives_no_standard_deviations_of_key():
    taste = [Track("", "", ()).replace_attributes(features={"key": key}) for key in (0, 2)]
    candidate = Track("", "", ()).replace_attributes(features={"key": 11})
    [ranked] = rank_candidates(
        "euclidean", RankingQuery([*map(TasteEntry, taste)], ["key"]), [candidate]
    )
    assert ranked.weakness == "its key is 11 (yours 1.00)"


def test_blend_does_not_call_song_of_unknown_popularity_less_well_known():
    candidates = [
        Track("", "", ("A",)).replace_attributes(popularity=value, release_count=1)
        for value in (90, 10, None)
    ]
    scores = METHODS["blend"].load_ranker()(RankingQuery([]), candidates)
    assert scores.get_weakness(1) == "it is less well known"
    assert scores.get_weakness(2) == "its popularity is unknown"


def test_blend_treats_joint_work_as_one_artist():
    tracks = [Track("", "", ("Nova",)), Track("", "", ("Vega", "Nova")), Track("", "", ("Vega",))]
    assert not compute_signals(RankingQuery([]), tracks[:2]).model.is_pool
    assert compute_signals(RankingQuery([]), tracks).model.is_pool


def test_corpus_without_implicit_serves_all_but_als_and_is_refitted_later(tmp_path, monkeypatch):
    CORPUS.to_csv(path := tmp_path / "corpus.csv", index=False)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "implicit.cpu.als", None)
        for method in ("blend", "collaborative"):
            ranked = Recommender(method, path).rank(OTHER_TASTE, CANDIDATES)
            assert "playlists most like" in " ".join(ranked.reasons.sum())
            assert set(ranked.method[:10]) == {method}
        with pytest.raises(UsageError, match=r"implicit.*Python 3\.14"):
            Recommender("als", path).rank(TASTE, CANDIDATES)
    skip_without_als("als")
    assert set(Recommender("als", path).rank(TASTE, CANDIDATES).method) == {"als"}


def test_corpus_fit_creates_no_multiprocessing_semaphore():
    skip_without_als("als")
    script = (
        "import sys; from bot.ranking.corpus import fit_corpus;"
        "fit_corpus((p, '', t, 'A') for p in 'abc' for t in 'xyz');"
        "print('multiprocessing.synchronize' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
