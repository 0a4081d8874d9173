from tests.support.fake_data import generate_features


def test_why_explains_every_status_without_requests(cli, fake_data):
    _, distant_id, _, _ = fake_data.add_release(
        "Nova", "More", ["Owned", "Far", "Stage - Live", "Intro"], duration_ms=90_000
    )
    fake_data.add_release("Nova", "Newest", ["Blank"], has_attributes=False)
    fake_data.features[distant_id] = generate_features(0) | {"tempo": 390}
    fake_data.like_tracks(
        *fake_data.add_release("Nova", "Gold", ["Owned - 2010 Remaster"], "compilation")
    )
    best_title = cli.get_pick_titles("add-artist", "Nova", "--features", "tempo,energy")[0]
    expected_texts = {
        best_title: "Picked by euclidean in run 1",
        "far": "Held back: its tempo",
        "Owned": 'you already like "Owned - 2010 Remaster"',
        "Stage": "live only",
        "Intro by Nova": "not a song",
        "Blank": "Unscored",
    }
    for song, expected_text in expected_texts.items():
        assert expected_text in cli.run_ok("why", song)
        assert not cli.server.log
    assert "by popular" in cli.run_ok("why", "Far", "--method", "popular")
    result = cli.run("why", "Ownde")
    assert result.code == 2 and "Did you mean" in result.err
