import pytest


@pytest.mark.parametrize("source", ["spotify", "link", "catalog", "reccobeats"])
def test_similar_ranks_identical_features_first_and_excludes_seed(
    logged_out_cli, fake_data, source
):
    seed_id, duplicate_id = logged_out_cli.nova_ids[:2]
    fake_data.features[duplicate_id] = fake_data.features[seed_id]
    [title] = fake_data.get_titles([seed_id])
    edition_ids = fake_data.add_release("Nova", "Gold", [f"{title} - Remastered"], "compilation")
    song = f"spotify:track:{seed_id}" if source == "link" else f"{title} by Nova"
    options = (
        [
            "--catalog",
            logged_out_cli.write_track_table("all.csv", logged_out_cli.nova_ids + edition_ids),
        ]
        if source == "catalog"
        else []
    )
    if source in ("spotify", "link"):
        logged_out_cli.login()
    picks = logged_out_cli.get_pick_ids("similar", song, *options)
    assert picks[0] == duplicate_id and not {seed_id, *edition_ids} & set(picks)
    assert not logged_out_cli.server.get_writes()


def test_similar_saves_only_with_playlist_option(cli, fake_data):
    cli.configure('playlist = "Configured"')
    song = f"spotify:track:{cli.nova_ids[0]}"
    expected_ids = cli.get_pick_ids("similar", song)
    assert cli.get_pick_ids("similar", song, "--playlist", "Alike", "--dry-run") == expected_ids
    assert not fake_data.playlists
    cli.run_ok("similar", song, "--playlist", "Alike")
    [playlist] = fake_data.playlists.values()
    assert [track_id for track_id, _ in playlist["rows"]] == expected_ids and not fake_data.liked


def test_similar_rejects_album_link(cli):
    result = cli.run("similar", f"spotify:album:{'a' * 22}")
    assert result.code == 2 and "for an album" in result.err


@pytest.mark.parametrize("title", ["Harbor", "Harbor - Live"])
def test_similar_seeds_with_studio_edition_unless_another_is_named(
    logged_out_cli, fake_data, title
):
    track_ids = fake_data.add_release("Nova", "Tour", ["Harbor - Demo", "Harbor - Live"])
    track_ids += fake_data.add_release("Nova", "Studio", ["Harbor"])
    catalog = logged_out_cli.write_track_table("all.csv", track_ids + logged_out_cli.nova_ids)
    output = logged_out_cli.run_ok("similar", title, "--catalog", catalog)
    assert f'Songs like "{title}" by Nova' in output
