"""Catalog rules that depend on what the pipeline reads or looks up."""

ADD_ALL = ("add-artist", "Otter", "--dry-run", "--count", "100")


def add_album(fake_data, name, titles, liveness=0.1, **fields):
    """Add an album by Otter with distinct durations. Return its track ids."""
    track_ids = fake_data.add_release("Otter", name, titles, **fields)
    for index, track_id in enumerate(track_ids):
        fake_data.features[track_id] |= {"liveness": liveness, "instrumentalness": 0.0}
        fake_data.tracks[track_id]["duration_ms"] = 150_000 + 7_000 * index + 3_000 * len(name)
    return track_ids


def test_unlabelled_concert_yields_to_later_studio_editions(cli, fake_data):
    add_album(fake_data, "Evening", ["Ash", "Elm", "Oak", "Yew", "Cover"], 0.9, year=1990)
    studio_ids = add_album(fake_data, "Debut", ["Ash", "Elm"], year=1995)
    assert set(cli.get_pick_ids(*ADD_ALL)) == set(studio_ids)


def test_concert_is_detected_from_tracks_that_are_not_candidates(cli, fake_data):
    studio_ids = add_album(fake_data, "Debut", ["Ash", "Elm", "Oak", "Yew"], year=1990)
    add_album(fake_data, "Evening", ["Ash", "Elm", "Oak", "Yew", "Cover"], 0.9, year=1995)
    assert set(cli.get_pick_ids(*ADD_ALL)) == set(studio_ids)


def test_artist_with_only_unlabelled_concert_gets_labelled_live_picks(cli, fake_data):
    add_album(fake_data, "Evening", 6, 0.9)
    picks = cli.run_json(*ADD_ALL)["picks"]
    assert len(picks) == 6 and all("live version" in pick["reasons"] for pick in picks)


def test_live_album_is_read_to_identify_take_on_collection(cli, fake_data):
    studio_ids = add_album(fake_data, "Debut", 3)
    for name, group in (("Live in Oslo", "album"), ("Gold", "compilation")):
        fake_data.add_release("Otter", name, ["Cover"], group, duration_ms=333_333)
    assert set(cli.get_pick_ids(*ADD_ALL)) == set(studio_ids)


def test_outro_is_picked_only_if_best_known(cli, fake_data):
    track_ids = add_album(
        fake_data, "Debut", ["Outro", "Sea Interlude", *fake_data.generate_titles(8)]
    )
    fake_data.popularity |= {track_ids[0]: 99, track_ids[1]: 1}
    assert set(cli.get_pick_ids(*ADD_ALL)) == set(track_ids) - {track_ids[1]}


def test_joint_album_counts_for_second_artist(cli, fake_data):
    artists = [fake_data.add_artist("Heron"), fake_data.add_artist("Otter")]
    track_ids = add_album(fake_data, "Joint", 3, artists=artists)
    fake_data.tracks[track_ids[0]]["album"]["artists"] = artists
    fake_data.tracks[track_ids[0]]["artists"] = artists[:1]
    assert set(cli.get_pick_ids(*ADD_ALL)) == set(track_ids[1:])
