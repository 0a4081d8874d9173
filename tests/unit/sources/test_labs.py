"""The ListenBrainz Labs client."""

import pytest

from bot.clock import DAY, HALF_YEAR
from bot.model import Track
from bot.ranking.credits import generate_credits, parse_credit
from bot.songs.names import make_name_key
from bot.sources.labs import MAX_REQUESTS_PER_RUN

TITLES = ["Alpha", "Beta", "Gamma"]


@pytest.fixture
def seed_mbids(fake_data, open_sources):
    fake_data.add_release("Vega", "First", TITLES)
    for title, score in zip(TITLES, (100, 100, 10), strict=True):
        fake_data.played_with[title] = [("Lyra", "Shared", score), ("Lyra", title, 50)]
    tracks = [Track("", title, ("Vega",)) for title in TITLES]
    return [recording.mbid for recording in open_sources().labs.find_recordings(tracks)]


def test_shared_neighbor_keeps_score_of_each_seed(open_sources, seed_mbids, cache):
    # The namespace in which release 0.1.0 cached the scores of batched seeds.
    cache.put_many("ListenBrainz Labs similar", {m: {"x|y": 1} for m in seed_mbids}, HALF_YEAR)
    neighbors = open_sources().labs.get_similar_recordings(seed_mbids)
    scores = [{title: score for _, title, score in neighbors[mbid]} for mbid in seed_mbids]
    assert [by_title["Shared"] for by_title in scores] == [100, 100, 10]
    assert [len(neighbors[mbid]) for mbid in seed_mbids] == [2, 2, 2]


def test_hits_and_misses_are_cached_for_months(logged_out_cli, open_sources, seed_mbids):
    open_sources().labs.get_similar_recordings([*seed_mbids, "unknown"])
    logged_out_cli.clock.sleep(120 * DAY)
    assert len(open_sources().labs.get_similar_recordings([*seed_mbids, "unknown"])) == 3
    assert not logged_out_cli.server.log


def test_withdrawn_algorithm_is_replaced_once(
    logged_out_cli, fake_data, open_sources, seed_mbids, warnings
):
    closest = "session_based_days_7500_session_300_contribution_5_threshold_15_limit_50_skip_30"
    fake_data.labs_algorithms = ["session_based_days_30_limit_5", closest]
    assert len(open_sources().labs.get_similar_recordings(seed_mbids[:2])) == 2
    assert len(logged_out_cli.server.log) == 3
    assert len(open_sources().labs.get_similar_recordings(seed_mbids)) == 3
    assert [request.json()[0]["algorithm"] for request in logged_out_cli.server.log] == [closest]
    assert not warnings


def test_requests_of_one_run_are_bounded(logged_out_cli, open_sources, warnings):
    labs = open_sources().labs
    for start in range(0, MAX_REQUESTS_PER_RUN + 60, 30):
        labs.get_similar_recordings(map(str, range(start, start + 30)))
    assert len(logged_out_cli.server.log) == MAX_REQUESTS_PER_RUN
    assert "limit of lookups" in warnings[0]


def test_collaborations_and_equal_queries_are_found(fake_data, open_sources):
    artists = [fake_data.add_artist(name) for name in ("Vega", "Lyra", "Orion")]
    fake_data.add_release("Vega", "Duets", ["Trio"], artists=artists)
    fake_data.add_release("Vega & Lyra", "Joint", ["Duo"])
    tracks = [
        Track("", "Trio - Remastered", ("Vega", "Lyra", "Orion")),
        Track("", "TRIO! (feat. Lyra & Orion)", ("Véga",)),
        Track("", "Duo", ("Vega", "Lyra")),
        Track("", "Duo", ("Vega",)),
    ]
    trio, same_trio, duo, solo = open_sources().labs.find_recordings(tracks)
    assert trio and trio == same_trio and duo and solo is None


@pytest.mark.parametrize(
    "title", ["Song (feat. B)", "Song [with B] - 2011 Remaster", "Song ft. B", "Song - feat. B"]
)
def test_guests_move_from_title_to_credit(title):
    bare_title, credits = generate_credits(Track("", title, ("A",)))
    assert (bare_title, credits[0], credits[-1]) == ("Song", "A feat. B", "A")


def test_credit_is_parsed_as_band_and_as_members():
    expected = set(map(make_name_key, ["Simon & Garfunkel", "Simon", "Guest"]))
    assert expected <= set(parse_credit("Simon & Garfunkel ft. Guest"))
