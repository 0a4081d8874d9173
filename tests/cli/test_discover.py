"""`bot discover`."""

import pytest

from tests.support.cli_runner import write_csv
from tests.support.responses import Response

SHORT, LONG = "Favorite short_term", "Favorite long_term"


@pytest.fixture(autouse=True)
def add_related_artists(fake_data):
    fake_data.similar_artists = {
        SHORT: {LONG: 100, "Nova": 90, "Vega": 60, "Various Artists": 95},
        LONG: {SHORT: 1000, "Nova": 900, "Lyra": 300},
    }
    fake_data.related[SHORT] = ["Vega", LONG, "Orion"]
    for name in ("Vega", "Lyra"):
        fake_data.add_release(name, "Debut", 6)


def get_names(cli, *args):
    return [artist["name"] for artist in cli.run_json("discover", *args)["artists"]]


def test_discover_ranks_new_artists_and_names_their_seeds(cli):
    first, second, third = cli.run_json("discover")["artists"]
    assert [first["name"], second["name"], third["name"]] == ["Nova", "Vega", "Lyra"]
    assert first["score"] > second["score"] > third["score"] > 0
    assert SHORT in first["reasons"][0] and LONG in first["reasons"][0]
    assert second["reasons"] == [f"related to {SHORT}"]
    assert not cli.server.get_writes() and not cli.server.get_requests("reccobeats")
    assert " 1. Nova" in cli.run_ok("discover", "--count", "1")
    assert {request.service for request in cli.server.log} == {"spotify_api"}


def test_discover_excludes_liked_blocked_and_excluded_artists(cli, fake_data):
    fake_data.like_tracks(cli.nova_ids[0])
    assert get_names(cli) == ["Vega", "Lyra"]
    cli.run_ok("block", "spotify:artist:" + fake_data.add_artist("Vega")["id"])
    assert get_names(cli) == ["Lyra"]
    cli.configure('[taste]\nexclude_artists = ["lyra"]')
    assert "Found no new artists" in cli.run_ok("discover")


def test_discover_works_from_taste_without_ids_or_login(logged_out_cli, fake_data):
    titles = fake_data.get_titles(fake_data.top["long_term"][:3])
    rows = [{"title": title, "artist": LONG} for title in titles]
    path = write_csv(logged_out_cli.home / "taste.csv", rows)
    assert get_names(logged_out_cli, "--taste", path) == [SHORT, "Nova", "Lyra"]
    assert not logged_out_cli.server.get_requests("spotify_api")


def test_discover_falls_back_to_deezer(cli):
    cli.inject_fault(lambda request: request.service == "listenbrainz_labs", Response(503))
    assert get_names(cli) == ["Vega", "Orion"]
    cli.configure("[sources]\nlistenbrainz = false")
    assert get_names(cli) == ["Vega", "Orion"]
    cli.configure("[sources]\nlistenbrainz = false\ndeezer = false")
    assert "disables both" in cli.run("discover").err


def test_discover_exits_75_if_both_sources_fail(cli):
    cli.inject_fault(lambda request: request.service != "spotify_api", Response(503))
    assert cli.run("discover").code == 75


def test_discover_saves_best_song_of_each_artist_to_playlist(cli, fake_data):
    args = ("discover", "--playlist", "New", "--count", "2", "--method", "popular")
    preview = cli.run_json(*args, "--dry-run")
    assert not cli.server.get_writes()
    assert [artist["name"] for artist in preview["artists"]] == ["Nova", "Vega"]
    pick_ids = cli.get_pick_ids(*args)
    assert pick_ids == [pick["track_id"] for pick in preview["picks"]]
    assert pick_ids[0] == max(cli.nova_ids, key=fake_data.popularity.get)
    [playlist] = fake_data.playlists.values()
    assert sorted(id_ for id_, _ in playlist["rows"]) == sorted(pick_ids) and not fake_data.liked

    playlist["rows"].pop()
    assert get_names(cli, *args[1:]) == ["Lyra"]
    cli.run_ok("undo")
    assert len(playlist["rows"]) == 1


def test_discover_skips_artist_that_spotify_lacks(cli, fake_data):
    fake_data.similar_artists[LONG]["Unsigned"] = fake_data.similar_artists[SHORT]["Unsigned"] = (
        2000
    )
    result = cli.run_json("discover", "--playlist", "New")
    assert len(result["picks"]) == 3 and len(result["artists"]) == 4
    assert any("Unsigned" in warning for warning in result["warnings"])
    assert cli.run("discover", "--playlist", "Other", "--count", "1").code == 1


def test_configured_playlist_does_not_make_discover_save(cli):
    cli.configure('playlist = "Inbox"')
    assert get_names(cli) and not cli.server.get_writes()
