"""`add-artist` with several artists, other destinations and output files."""

import csv

import pytest

ADD = ("add-artist", "Nova")


def get_watched_names(cli):
    return [artist["name"] for artist in cli.run_json("status")["watched"]]


@pytest.fixture
def lineup_path(cli, fake_data):
    fake_data.add_release("John Lennon", "Solo", 8)
    for namesake in (0, 1):
        fake_data.add_release(fake_data.add_artist("Twin", namesake), f"Record {namesake}", 8)
    path = cli.home / "lineup.txt"
    path.write_text("# Friday\n- Nova\n- Jon Lenon\n\n- Twin\n- Zzyzx Qwerty\n")
    return path


def test_all_unresolved_names_are_reported_together(cli, lineup_path):
    result = cli.run("add-artist", "--from", lineup_path, "--playlist", "Festival")
    assert (result.code, cli.server.get_writes()) == (2, [])
    for expected in ("3 of 4", "Jon Lenon", "John Lennon", "Record 1", "Zzyzx", "--skip-unknown"):
        assert expected in result.err


def test_skip_unknown_continues_with_resolved_names(cli, fake_data, lineup_path):
    result = cli.run_json("add-artist", "--from", lineup_path, "--skip-unknown")
    assert result["skipped"] == ["Jon Lenon", "Twin", "Zzyzx Qwerty"]
    assert len(fake_data.liked) == 5 and set(fake_data.liked) <= set(cli.nova_ids)
    assert cli.run("add-artist", "Zzyzx Qwerty", "--skip-unknown").code == 2


def test_lineup_prints_one_compact_table_and_playlist_link(cli, fake_data):
    names = [f"Band {title}" for title in fake_data.generate_titles(15)]
    for name in names:
        fake_data.add_release(name, "Only", [f"{'長い' * 30} {name} {n}" for n in range(6)])
    (cli.home / "lineup.txt").write_text("\n".join(names))
    output = cli.run_ok("add-artist", "--from", cli.home / "lineup.txt", "--playlist", "Festival")
    [playlist] = fake_data.playlists.values()
    assert len(playlist["rows"]) == 75 and len(output.splitlines()) < 95
    assert all(
        len(line) + line.count("長") + line.count("い") <= 80
        for line in output.splitlines()
        if "長" in line
    )
    assert f"https://open.spotify.com/playlist/{playlist['id']}" in output


def test_include_liked_applies_only_to_playlists(cli, fake_data):
    best_ids = cli.get_pick_ids(*ADD, "--dry-run")
    fake_data.like_tracks(best_ids[0], added_at="2015-01-01T00:00:00Z")
    assert (cli.run(*ADD, "--include-liked").code, cli.server.log) == (2, [])
    assert cli.get_pick_ids(*ADD, "--include-liked", "--playlist", "Festival") == best_ids
    cli.run_ok("undo")
    assert fake_data.liked == {best_ids[0]: "2015-01-01T00:00:00Z"}


@pytest.mark.parametrize(
    ("settings", "options", "is_watched"),
    [
        ("", (), True),
        ("", ("--no-watch",), False),
        ("", ("--playlist", "Festival"), False),
        ("", ("--playlist", "Festival", "--watch"), True),
        ('playlist = "Finds"', (), True),
        ('playlist = "Finds"', ("--playlist", "finds"), True),
        ('playlist = "Finds"', ("--playlist", "Festival"), False),
    ],
)
def test_artist_is_watched_only_for_configured_destination(cli, settings, options, is_watched):
    cli.configure(settings)
    output = cli.run_ok(*ADD, *options)
    assert get_watched_names(cli) == ["Nova"] * is_watched
    assert ("Not watching Nova" in output) == (not is_watched and "--no-watch" not in options)


def test_more_without_login_is_refused(logged_out_cli, fake_data):
    taste = logged_out_cli.write_track_table("taste.csv", fake_data.top["long_term"])
    result = logged_out_cli.run(*ADD, "--taste", taste, "--more")
    assert result.code == 2 and "--count" in result.err


def test_output_writes_table_or_links(cli):
    pick_ids = cli.get_pick_ids(*ADD, "--dry-run", "--output", cli.home / "picks.csv")
    urls = [f"https://open.spotify.com/track/{track_id}" for track_id in pick_ids]
    with (cli.home / "picks.csv").open(encoding="utf-8-sig") as file:
        assert [row["url"] for row in csv.DictReader(file)] == urls
    for _ in range(2):  # the repeat has no picks, and keeps the file
        cli.run_ok(*ADD, "--output", cli.home / "picks.txt")
        assert (cli.home / "picks.txt").read_text().split() == urls


def test_output_never_overwrites_input(cli, fake_data):
    path = cli.write_track_table("taste.csv", fake_data.top["long_term"])
    content = path.read_bytes()
    for command in ((*ADD, "--taste", path), ("extend", path), ("add-artist", "--from", path)):
        assert (cli.run(*command, "--output", path).code, cli.server.log) == (2, [])
    assert path.read_bytes() == content


def test_pick_in_top_tracks_is_labelled(cli, fake_data):
    fake_data.top["long_term"].append(cli.nova_ids[0])
    picks = cli.run_json(*ADD, "--dry-run", "--count", "20")["picks"]
    assert [pick["track_id"] for pick in picks if "top track" in pick["labels"]] == cli.nova_ids[:1]


def test_header_names_method_that_scored_picks(cli, fake_data):
    for track_id in cli.nova_ids:
        del fake_data.features[track_id]
    output = cli.run_ok(*ADD, "--dry-run")
    assert "Method: blend\n" in output and "score " not in output


def test_watching_mentions_missing_schedule_until_a_refresh_has_run(cli):
    assert "bot schedule install" in cli.run_ok(*ADD)
    cli.run_ok("refresh")
    assert "bot schedule install" not in cli.run_ok(*ADD, "--more")
