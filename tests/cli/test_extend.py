def test_extend_saves_songs_of_main_and_related_artists_to_own_playlist(cli, fake_data):
    related_ids = fake_data.add_release("Vega", "First", 10)
    fake_data.deezer_ranks["Nova"], fake_data.related["Nova"] = {}, ["Vega", "Nobody Known"]
    playlist = fake_data.add_playlist("Road", cli.nova_ids[:4], public=True)
    assert set(cli.get_pick_ids("extend", "road", "--dry-run", "--count", "100")) == {
        *cli.nova_ids[4:],
        *related_ids,
    }
    assert not cli.server.get_writes()
    picks = cli.get_pick_ids("extend", f"https://open.spotify.com/playlist/{playlist['id']}?si=1")
    assert [id_ for id_, _ in playlist["rows"]] == cli.nova_ids[:4] + picks
    cli.run_ok("undo")
    assert (len(playlist["rows"]), fake_data.liked) == (4, {})


def test_extend_only_prints_for_file_or_foreign_playlist(cli, fake_data):
    foreign_playlist = fake_data.add_playlist("Theirs", cli.nova_ids[:4], owner="someone")
    for source in (
        f"spotify:playlist:{foreign_playlist['id']}",
        cli.write_track_table("mix.csv", cli.nova_ids[:4]),
    ):
        assert len(cli.get_pick_ids("extend", source)) == 5
        assert not cli.server.get_writes()
    assert cli.run_json("extend", source, "--playlist", "Copy")["picks"][0]["saved"]


def test_extend_suggests_similar_playlist_name(cli, fake_data):
    fake_data.add_playlist("Road Trip", cli.nova_ids[:4])
    result = cli.run("extend", "Road Tirp")
    assert result.code == 2 and '"Road Trip"' in result.err


def test_extend_gives_no_artist_slot_to_local_files(cli, fake_data):
    local_ids = [
        track_id
        for title in fake_data.generate_titles(6)
        for track_id in fake_data.add_release(f"Garage {title}", "Tape", 3)
    ]
    for track_id in local_ids:
        track = fake_data.tracks[track_id]
        track |= {
            "id": None,
            "artists": [{"id": None, "name": f"Local {track['artists'][0]['name']}"}],
        }
    fake_data.add_playlist("Road", local_ids + cli.nova_ids[:2])
    result = cli.run_json("extend", "Road", "--dry-run")
    assert len(result["picks"]) == 5 and not any("Local" in text for text in result["warnings"])


def test_extend_replaces_unknown_related_artists_silently(cli, fake_data):
    related_ids = fake_data.add_release("Vega", "First", 10)
    fake_data.related["Nova"] = ["Unknown A", "Unknown B", "Unknown C", "Vega"]
    fake_data.add_playlist("Road", cli.nova_ids[:4])
    result = cli.run_json("extend", "Road", "--dry-run", "--count", "100")
    assert set(related_ids) <= {pick["track_id"] for pick in result["picks"]}
    assert not result["warnings"]
