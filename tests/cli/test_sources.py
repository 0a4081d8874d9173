"""The third-party services over HTTP, through the commands that use them."""

import subprocess
import sys

import pytest

from bot.clock import Clock
from bot.ranking.corpus import can_fit_als
from bot.ranking.methods import METHODS
from tests.support.cli_runner import write_csv
from tests.support.responses import Response

DRY_RUN = ("add-artist", "Nova", "--dry-run")
BLEND = (*DRY_RUN, "--method", "blend")
LABS = "listenbrainz_labs"
EXTRA_SERVICES = {
    "content": {"musicbrainz", "listenbrainz"},
    "collaborative": {LABS},
    "blend": {LABS},
    "lyrics": {"lrclib"},
}


@pytest.fixture
def covered_cli(cli, fake_data):
    """Every service has data on Nova's songs. The earlier a song, the closer to the taste."""
    top_titles = fake_data.get_titles(fake_data.top["long_term"])
    for index, title in enumerate(fake_data.get_titles(cli.nova_ids)):
        fake_data.lyrics[title] = f"the {title} of a silver river" if index < 8 else f"{title} too"
        fake_data.played_with[title] = [
            ("Favorite long_term feat. Guest", top_titles[index], 100 - 4 * index),
            ("Stranger", "Unrelated", 100),
        ]
    fake_data.lyrics |= {top_titles[0]: "down by the silver river", top_titles[1]: None}
    return cli


@pytest.fixture
def corpus_path(cli, fake_data):
    ids = fake_data.top["long_term"] + cli.nova_ids
    rows = [
        {"playlist_id": index, "track_id": id_, "title": track["name"]}
        | {"artist": track["artists"][0]["name"]}
        for index in range(30)
        for id_ in ids[index % 4 :: index % 3 + 2]
        for track in [fake_data.tracks[id_]]
    ]
    return write_csv(cli.home / "corpus.csv", rows)


def get_contacted_services(cli):
    return {request.service for request in cli.server.log}


def get_scores(cli, *args):
    picks = cli.run_json(*args, "--count", "20")["picks"]
    return {pick["track_id"]: pick["score"] for pick in picks}


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"als"}))
def test_service_is_contacted_only_if_needed_and_once(covered_cli, method):
    picks = covered_cli.run_json(*DRY_RUN, "--method", method)["picks"]
    assert [pick["method"] for pick in picks] == [method] * 5
    expected = {"spotify_api", "reccobeats"} | EXTRA_SERVICES.get(method, set())
    assert get_contacted_services(covered_cli) == expected
    assert covered_cli.run_json(*DRY_RUN, "--method", method)["picks"] == picks
    assert get_contacted_services(covered_cli) == {"spotify_api"}


@pytest.mark.parametrize("method", METHODS)
def test_every_method_works_in_every_command(covered_cli, fake_data, corpus_path, method):
    if method == "als" and not can_fit_als():
        pytest.skip("implicit is not installed")
    fake_data.add_playlist("Mix", fake_data.top["long_term"][:12])
    seed = fake_data.get_titles(fake_data.top["long_term"])[0]
    options = ("--method", method, "--corpus", corpus_path, "--count", "2")
    for command in (("add-artist", "Nova"), ("refresh",), ("extend", "Mix"), ("similar", seed)):
        picks = covered_cli.run_json(*command, *options)["picks"]
        assert [pick["method"] for pick in picks] == [method] * 2, command
        assert all(pick["reasons"] for pick in picks)


@pytest.mark.parametrize("method", ["content", "kmeans", "hierarchical", "blend"])
def test_repeated_run_from_files_imports_no_heavy_library(covered_cli, fake_data, method):
    taste = covered_cli.write_track_table("taste.csv", fake_data.top["long_term"])
    catalog = covered_cli.write_track_table("catalog.csv", covered_cli.nova_ids)
    args = [*DRY_RUN, "--method", method, "--taste", str(taste), "--catalog", str(catalog)]
    covered_cli.run_ok("logout")
    covered_cli.clock.time = Clock().now()
    expected = covered_cli.run_ok(*args)
    command = [sys.executable, "-X", "importtime", "-m", "bot", *args]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    modules = {line.rpartition("| ")[2].strip() for line in result.stderr.splitlines()}
    assert result.stdout == expected and "numpy" in modules
    assert modules.isdisjoint({"sklearn", "scipy", "statsmodels", "textblob", "pandas", "requests"})


def test_lyrics_are_stored_as_keywords_only(covered_cli):
    pick_ids = covered_cli.get_pick_ids(*DRY_RUN, "--method", "lyrics")
    assert set(pick_ids) <= set(covered_cli.nova_ids[:8])
    assert b"silver river" not in (covered_cli.home / "cache.sqlite3").read_bytes()


def test_collaborative_follows_neighbor_scores_and_names_user_song(covered_cli, fake_data):
    picks = covered_cli.run_json(*DRY_RUN, "--method", "collaborative")["picks"]
    assert [pick["track_id"] for pick in picks] == covered_cli.nova_ids[:5]
    [title] = fake_data.get_titles(fake_data.top["long_term"][:1])
    expected = f'often played with "{title}" by Favorite long_term, which you like'
    assert picks[0]["reasons"] == [expected]


def test_blend_counts_liked_songs_and_keeps_score_of_song_without_neighbors(cli, fake_data):
    first, second, *others = cli.nova_ids
    fake_data.like_tracks(*fake_data.add_release("Old Love", "Old", ["Evergreen"]))
    first_title, second_title = fake_data.get_titles([first, second])
    fake_data.played_with[first_title] = [("Someone & Old Love", "Evergreen", 50)]
    fake_data.played_with[second_title] = [("Stranger", "Evergreen", 50)]
    cli.inject_fault(lambda request: request.service == LABS, Response(503))
    baseline = get_scores(cli, *BLEND)
    cli.clear_fault()
    scores = get_scores(cli, *BLEND)
    assert scores[first] > baseline[first] and scores[second] < baseline[second]
    assert [scores[id_] for id_ in others] == [baseline[id_] for id_ in others]
    cli.configure("[sources]\nlistenbrainz = false")
    assert get_scores(cli, *BLEND) == baseline


def test_new_artist_costs_at_most_25_labs_requests_and_none_after_saving(cli, fake_data):
    fake_data.add_release("Nova", "Second", 40)
    cli.run_ok("add-artist", "Nova", "--method", "blend")
    assert 20 <= len(cli.server.get_requests(LABS)) <= 25
    assert len(cli.get_pick_ids(*BLEND, "--more")) == 5
    assert not cli.server.get_requests(LABS)


def test_many_artists_share_labs_request_budget(cli, fake_data):
    names = [f"Act {letter}" for letter in "ABCDEFGHIJKL"]
    for name in names:
        fake_data.add_release(name, "Debut", 20)
    result = cli.run_json("add-artist", *names, "--method", "blend", "--dry-run")
    assert len(cli.server.get_requests(LABS)) <= 170 and not result["warnings"]
    assert len(cli.server.get_requests(LABS, "acr-lookup/json")) == len(names)


def test_pool_is_ranked_by_neighbors_of_seed_song(cli, fake_data):
    seed_id, expected_id = fake_data.top["long_term"][0], cli.nova_ids[7]
    seed_title, expected_title = fake_data.get_titles([seed_id, expected_id])
    fake_data.played_with[seed_title] = [("Nova", expected_title, 80)]
    catalog = cli.write_track_table("catalog.csv", [seed_id, *cli.nova_ids])
    options = ("--catalog", catalog, "--method", "collaborative", "--count", "1")
    [pick] = cli.run_json("similar", seed_title, *options)["picks"]
    assert (pick["track_id"], pick["method"]) == (expected_id, "collaborative")
    assert seed_title in pick["reasons"][0]


def test_taste_without_ids_gets_features_in_batches(cli, fake_data):
    ids = fake_data.top["long_term"]
    expected_ids = cli.get_pick_ids(*DRY_RUN, "--taste", cli.write_track_table("ids.csv", ids))
    rows = [{"title": title, "artist": "Favorite long_term"} for title in fake_data.get_titles(ids)]
    without_ids = write_csv(cli.home / "without_ids.csv", rows)
    # The first id of one recording has no features, and its reissue has.
    fake_data.add_release("Favorite long_term", "Reissue", [rows[0]["title"]])
    del fake_data.features[ids[0]]
    result = cli.run_json(*DRY_RUN, "--taste", without_ids)
    assert len(cli.server.get_requests(LABS)) == 2
    assert result["profile"]["with_features"] == len(ids)
    assert [pick["track_id"] for pick in result["picks"]] == expected_ids


def test_free_text_tags_are_not_genres(covered_cli):
    covered_cli.run_ok(*DRY_RUN, "--method", "content")
    assert b"seen live" not in (covered_cli.home / "cache.sqlite3").read_bytes()


def test_song_has_popularity_of_best_known_edition(cli, fake_data):
    [title] = fake_data.get_titles(cli.nova_ids[:1])
    [remaster] = fake_data.add_release("Nova", "Gold", [f"{title} - Remastered"], "compilation")
    fake_data.popularity |= {cli.nova_ids[0]: 0, remaster: 99}
    assert cli.get_pick_ids(*DRY_RUN, "--method", "popular")[0] == cli.nova_ids[0]


def test_blend_fills_in_songs_without_features_from_deezer(cli, fake_data):
    fake_data.add_release("Fresh", "Old", ["Known"])
    fake_data.add_release(
        "Fresh", "New", ["Hit", "Minor", "Deep Cut"], year=2026, has_attributes=False
    )
    fake_data.deezer_ranks["Fresh"] = {"Minor": 300_000, "Hit (Radio Edit)": 900_000}
    cli.inject_fault(lambda r: r.service == "deezer", Response(200, {"error": {"code": 4}}), 1)
    result = cli.run_json("add-artist", "Fresh", "--count", "2")
    picks = [(pick["title"], pick["method"]) for pick in result["picks"]]
    assert picks == [("Known", "euclidean"), ("Hit", "blend")]
    assert "Most songs went unscored" in result["warnings"][0]


@pytest.mark.parametrize(
    "response", [Response(503), Response(200, "<html>"), Response(200, {"content": [7]})]
)
def test_outage_degrades_run_and_is_reported_once(cli, fake_data, response):
    titles = fake_data.get_titles(cli.nova_ids)
    fake_data.deezer_ranks["Nova"] = dict.fromkeys(titles[:5], 500_000) | {titles[5]: 1000}
    cli.inject_fault(lambda request: request.service == "reccobeats", response)
    result = cli.run("add-artist", "Nova")
    assert (result.code, set(fake_data.liked)) == (0, set(cli.nova_ids[:5]))
    assert result.err.count("ReccoBeats") == 1 and len(cli.server.get_requests("reccobeats")) <= 12
    cli.clear_fault()
    assert cli.run_json("profile")["profile"]["with_features"] == 90


def test_outage_that_leaves_no_signal_saves_nothing(cli):
    cli.inject_fault(lambda request: request.service == "reccobeats", Response(503))
    assert (cli.run("add-artist", "Nova").code, cli.server.get_writes()) == (75, [])


def test_disabled_source_is_never_contacted(covered_cli):
    covered_cli.configure("[sources]\nlistenbrainz = false\nlrclib = false\ndeezer = false")
    commands = [(*DRY_RUN, "--method", method) for method in EXTRA_SERVICES]
    for command in (*commands, ("evaluate",)):
        covered_cli.run_ok(*command)
        assert get_contacted_services(covered_cli) <= {"spotify_api", "reccobeats"}


def test_status_online_probes_each_service(cli):
    assert set(cli.run_json("status", "--online")["services"].values()) == {"ok"}
    assert cli.server.get_requests(LABS, "similar-recordings/json")
    services = get_contacted_services(cli)
    assert len(services) == 7
    for service in services:
        cli.inject_fault(lambda r, name=service: r.service == name, Response(200, {"new": "shape"}))
        result = cli.run("status", "--online")
        assert result.code and "expected shape" in result.out, service
