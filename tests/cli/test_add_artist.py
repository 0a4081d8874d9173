import pytest

from bot.clock import DAY, HALF_YEAR
from tests.support.fake_data import generate_features
from tests.support.responses import Response, create_error_response, create_quota_response

ADD = ("add-artist", "Nova")
DRY_RUN = (*ADD, "--dry-run")


def test_dry_run_writes_nothing_and_matches_real_run(cli, fake_data):
    expected_ids = cli.get_pick_ids(*DRY_RUN)
    assert not cli.server.get_writes()
    assert cli.run_json("status")["watched"] == []
    assert cli.get_pick_ids(*ADD) == expected_ids == list(fake_data.liked)
    assert len(expected_ids) == 5


def test_output_shows_origin_link_exclusions_and_undo_command(cli, fake_data):
    fake_data.add_release("Nova", "Extras", ["Sketch - Demo"], year=2001)
    output = cli.run_ok(*ADD)
    for expected in (
        "Debut · 2000 · distance",
        "open.spotify.com/track/",
        "demo only",
        "bot undo 1",
    ):
        assert expected in output


def test_json_has_documented_fields(cli):
    result = cli.run_json(*DRY_RUN)
    assert {"track_id", "title", "artist", "album", "url", "score", "reasons"} <= set(
        result["picks"][0]
    )
    scores = [pick["score"] for pick in result["picks"]]
    assert scores == sorted(scores, reverse=True)
    profile = result["profile"]
    assert (profile["tracks"], profile["with_features"], len(profile["features"])) == (90, 90, 3)


def test_repeat_saves_nothing_without_more(cli, fake_data):
    first_ids = cli.get_pick_ids(*ADD)
    assert "--more" in cli.run_ok(*ADD)
    assert not cli.server.get_writes()
    assert not set(first_ids) & set(cli.get_pick_ids(*ADD, "--more"))
    assert len(fake_data.liked) == 10


def test_repeated_dry_run_makes_at_most_three_requests(cli, fake_data):
    fake_data.add_old_likes(2000)
    fake_data.add_release("Nova", "Unknown", 120, has_attributes=False)
    first_ids = cli.get_pick_ids(*DRY_RUN)
    assert cli.get_pick_ids(*DRY_RUN) == first_ids
    assert len(cli.server.log) <= 3


def test_large_catalog_skips_live_releases_and_bounds_requests(cli, fake_data):
    for number in range(85):
        fake_data.add_release("Nova", f"Record {number}", 10)
    live_albums = [
        fake_data.tracks[fake_data.add_release("Nova", f"Live in Town {n}", 5)[0]]["album"]
        for n in range(4)
    ]
    cli.run_ok(*ADD)
    assert len(cli.server.get_requests("spotify_api")) <= 28
    assert not any(
        album["id"] in str(request.query) for album in live_albums for request in cli.server.log
    )


def test_song_liked_in_any_edition_is_excluded(cli, fake_data):
    best_pick = cli.get_pick_titles(*DRY_RUN)[0]
    [live_id] = fake_data.add_release("Nova", "Live in Oslo", [best_pick + " - Live"])
    fake_data.like_tracks(live_id, added_at="2012-01-01T00:00:00Z")
    assert best_pick not in cli.get_pick_titles(*ADD)
    assert fake_data.liked[live_id] == "2012-01-01T00:00:00Z"


def test_relinked_like_keeps_its_date(cli, fake_data):
    best_pick = cli.get_pick_ids(*DRY_RUN)[0]
    [alias] = fake_data.add_release("ノヴァ", "Import", ["別名"])
    fake_data.stored_as[best_pick] = alias
    fake_data.like_tracks(alias, added_at="2012-01-01T00:00:00Z")
    assert best_pick not in cli.get_pick_ids(*ADD)
    assert (len(fake_data.liked), fake_data.liked[alias]) == (6, "2012-01-01T00:00:00Z")


def test_other_performers_are_excluded(cli, fake_data):
    credits = [fake_data.add_artist("A Cover Band"), fake_data.add_artist("Nova")]
    cover_ids = fake_data.add_release("Nova", "Tributes", 5, artists=credits)
    assert not set(cover_ids) & set(cli.get_pick_ids(*DRY_RUN, "--count", "100"))


def test_live_only_artist_gives_labelled_live_picks(cli, fake_data):
    fake_data.add_release("Stage Folk", "Live in Tokyo", 8)
    assert cli.run_ok("add-artist", "Stage Folk").count("[live]") == 5


@pytest.mark.parametrize(
    "argument", ["bjork", "BJÖRK ", "https://open.spotify.com/artist/{}?si=a1", "spotify:artist:{}"]
)
def test_artist_is_resolved_from_name_link_or_uri(cli, fake_data, argument):
    ids = fake_data.add_release("Björk", "Post", 8)
    fake_data.add_release("Björk Tribute Orchestra", "Covers", 8)
    assert set(
        cli.get_pick_ids("add-artist", argument.format(fake_data.add_artist("Björk")["id"]))
    ) <= set(ids)


def test_near_match_is_suggested_without_writes(cli, fake_data):
    fake_data.add_release("John Lennon", "Solo", 8)
    result = cli.run("add-artist", "Nova", "Jon Lenon")
    assert (result.code, cli.server.get_writes()) == (2, [])
    assert "Did you mean" in result.err and "John Lennon" in result.err


def test_unquoted_name_is_rejected(cli, fake_data):
    for name in ("John", "Lennon", "John Lennon"):
        fake_data.add_release(name, "Solo", 8)
    result = cli.run("add-artist", "John", "Lennon")
    assert (result.code, cli.server.get_writes()) == (2, [])
    assert '"John Lennon"' in result.err


def test_namesake_is_resolved_by_played_tracks(cli, fake_data):
    namesake_ids = fake_data.add_release(
        fake_data.add_artist("Nova", namesake=1), "Techno Years", 9
    )
    result = cli.run(*ADD)
    assert (result.code, cli.server.get_writes()) == (2, [])
    assert "Techno Years" in result.err and "Debut" in result.err
    fake_data.like_tracks(namesake_ids[0])
    assert set(cli.get_pick_ids(*ADD)) <= set(namesake_ids)


def test_name_without_article_is_ambiguous(cli, fake_data):
    fake_data.add_release("The Nova", "Famous", 8)
    assert cli.run(*ADD).code == 2
    assert cli.get_pick_ids("add-artist", "The Nova")


@pytest.mark.parametrize(("size", "picks"), [(0, False), (14, False), (99, True), (300, True)])
def test_output_states_taste_size(cli, fake_data, size, picks):
    ids = fake_data.add_release("Heavy Rotation", "All", size)
    fake_data.top = {term: ids[index * 100 :][:100] for index, term in enumerate(fake_data.top)}
    assert cli.run_json("profile")["profile"]["tracks"] == size
    result = cli.run(*ADD)
    assert f"{size} tracks" in result.out + result.err
    assert (result.code == 0, bool(fake_data.liked)) == (picks, picks)


def test_exclude_artists_shrinks_profile(cli):
    cli.configure('[taste]\nexclude_artists = ["favorite short_term"]')
    assert cli.run_json("profile")["profile"]["tracks"] == 60


def test_features_fall_back_to_same_recording_then_isrc(cli, fake_data):
    _, isrc_only_id, _, _ = fake_data.add_release(
        "Duo", "One", ["Twin", "Coded", "Staged", "Blank"], has_attributes=False
    )
    fake_data.add_release(
        "Duo", "Gold", ["Twin - Remastered", "Staged - Live"], "compilation", 2010
    )
    rows = [generate_features(1) | {"energy": energy} for energy in (0.1, 0.4, 0.9)]
    fake_data.isrc_features[fake_data.tracks[isrc_only_id]["external_ids"]["isrc"]] = rows
    result = cli.run_json("add-artist", "Duo", "--count", "2", "--features", "energy")
    reasons = {pick["title"]: pick["reasons"][0] for pick in result["picks"]}
    assert set(reasons) == {"Twin", "Coded"}
    assert reasons["Coded"].startswith("energy 0.40")
    assert result["left_out"]["unscored"] == 2


def test_silence_and_speech_are_excluded_by_audio_features(cli, fake_data):
    fake_data.features[cli.nova_ids[0]]["loudness"] = -60
    fake_data.features[cli.nova_ids[1]]["speechiness"] = 0.95
    assert set(cli.get_pick_ids(*DRY_RUN, "--count", "100")) == set(cli.nova_ids[2:])


def test_albums_are_read_singly_after_batch_403(cli, fake_data):
    fake_data.add_release("Nova", "Box", 120)
    cli.server.spotify.serves_batches = False
    assert cli.run_json(*DRY_RUN)["artists"][0]["ranked"] == 140


def test_playlist_is_private_and_created_once(cli, fake_data):
    cli.run_ok(*DRY_RUN, "--playlist", "Finds")
    assert not fake_data.playlists
    cli.inject_fault(
        lambda r: r.method == "POST" and r.path == "/me/playlists", Response(502), 1, applied=True
    )
    picks = cli.get_pick_ids(*ADD, "--playlist", "Finds")
    picks += cli.get_pick_ids(*ADD, "--playlist", "finds", "--more")
    [playlist] = fake_data.playlists.values()
    assert [id_ for id_, _ in playlist["rows"]] == picks
    assert (playlist["public"], fake_data.liked) == (False, {})


def test_quota_429_exits_immediately_and_resumes_after_expiry(cli, fake_data):
    for number in range(25):
        fake_data.add_release("Nova", f"Record {number}", 2)
    cli.inject_fault(
        lambda r: r.path.endswith("/albums") and r.query.get("offset") == "20",
        create_quota_response(),
    )
    result = cli.run(*ADD)
    assert (result.code, cli.clock.slept) == (75, 0)
    assert "2027-01-05" in result.err
    cli.clear_fault()
    assert cli.run(*ADD).code == cli.run("status").code == 75
    assert not cli.server.get_requests("spotify_api", "/albums")
    assert cli.run("profile").code == 0
    cli.clock.time += DAY + 1
    assert len(cli.get_pick_ids(*ADD)) == 5
    assert [r.query["offset"] for r in cli.server.log if r.path.startswith("/artists/")] == [
        "0",
        "20",
    ]


def test_burst_429_is_retried_after_delay(cli):
    cli.inject_fault(lambda r: r.path == "/search", Response(429, {}, {"Retry-After": 3}), 1)
    assert len(cli.get_pick_ids(*ADD)) == 5
    assert cli.clock.slept == 3


def test_spotify_requests_are_paced(cli):
    cli.run_ok("profile")
    cli.configure(pace=1)
    cli.run_ok(*DRY_RUN)
    assert cli.clock.slept >= 0.25 * (len(cli.server.get_requests("spotify_api")) - 1)


@pytest.mark.parametrize("budget", ["artist_albums", "search"])
def test_many_artists_stop_at_quota_budget_and_resume(cli, fake_data, budget):
    names = [f"Band {title}" for title in fake_data.generate_titles(7)]
    for name in names:
        fake_data.add_release(name, "Only", 6)
    cli.configure(f"[quota]\n{budget} = 4")
    result = cli.run("add-artist", *names)
    assert (result.code, len(fake_data.liked)) == (75, 20)
    assert "3 artists waiting" in result.out and names[-1] in result.out
    assert cli.run("status").code == (budget == "artist_albums")
    cli.clock.time += DAY + 1
    cli.run_ok("add-artist", *names)
    assert len(fake_data.liked) == 35


def test_cached_metadata_expires(cli):
    cli.run_ok(*DRY_RUN)
    cli.clock.time += HALF_YEAR + 1
    cli.run_ok(*DRY_RUN)
    assert [request for request in cli.server.log if request.path == "/albums"]


@pytest.mark.parametrize(
    ("response", "expected_text"),
    [
        (Response(403, "Active premium subscription required for the owner"), "Premium"),
        (Response(403, "the user may not be registered"), "User Management"),
        (create_error_response(400), "status --online"),
        (Response(200, "<html>Hotel wifi</html>"), "expected shape"),
    ],
)
def test_rejected_request_error_names_next_step(cli, response, expected_text):
    cli.inject_fault(lambda request: request.service == "spotify_api", response)
    result = cli.run(*ADD)
    assert result.code and expected_text in result.err
