def list_artists(cli):
    return {artist["name"]: artist for artist in cli.run_json("artists")["artists"]}


def test_artists_lists_settings_picks_and_share_kept_without_requests(cli, fake_data):
    fake_data.add_old_likes(3)
    options = ("--method", "popular", "--years", "2000s", "--album", "Debut", "--explicit")
    pick_ids = cli.get_pick_ids("add-artist", "Nova", *options)
    del fake_data.liked[pick_ids[0]]
    cli.run_ok("refresh", "--dry-run")
    artist = list_artists(cli)["Nova"]
    assert not cli.server.log
    assert (artist["picks"], artist["kept"], artist["share_kept"]) == (5, 4, 0.8)
    assert "80%  " + " ".join(options) in cli.run_ok("artists")


def test_artists_includes_configured_and_followed_artists(cli, fake_data):
    for name in ("Vega", "Lyra"):
        fake_data.add_release(name, "First", 10)
    fake_data.followed += [fake_data.add_artist(name)["id"] for name in ("Lyra", "Vega")]
    cli.configure('[refresh]\nartists = ["vega"]\nfollowed = true')
    assert list(list_artists(cli)) == ["vega"]
    cli.run_ok("refresh")
    artists = list_artists(cli)
    assert {name: artist["source"] for name, artist in artists.items()} == {
        "Vega": "refresh.artists",
        "Lyra": "refresh.followed",
    }
    assert sum(artist["picks"] for artist in artists.values()) == 5


def test_method_and_filters_stay_with_artist_for_refresh(cli, fake_data):
    early_ids = fake_data.add_release("Nova", "Early", 12, year=1970)
    cli.run_ok("add-artist", "Nova", "--method", "popular", "--years", "1970s", "--count", "2")
    cli.run_ok("add-artist", "Nova")  # no options, so the settings stay
    picks = cli.run_json("refresh")["picks"]
    assert len(picks) == 5 and {pick["method"] for pick in picks} == {"popular"}
    assert {pick["track_id"] for pick in picks} <= set(early_ids)
    cli.run_ok("add-artist", "Nova", "--method", "nearest")
    assert list_artists(cli)["Nova"]["settings"] == {"method": "nearest"}


def test_remove_artist_takes_several_and_changes_nothing_on_unknown_name(cli, fake_data):
    names = [f"Band {title}" for title in fake_data.generate_titles(3)]
    for name in names:
        fake_data.add_release(name, "Only", 6)
    cli.run_ok("add-artist", *names)
    result = cli.run("remove-artist", names[0], "Nobody", "Other")
    assert result.code == 2 and "Nobody" in result.err and "Other" in result.err
    assert list(list_artists(cli)) == names
    assert cli.run_json("remove-artist", *names[:2])["artists"] == names[:2]
    (cli.home / "lineup.txt").write_text(names[2])
    cli.run_ok("remove-artist", "--from", cli.home / "lineup.txt")
    assert not list_artists(cli) and len(fake_data.liked) == 15
