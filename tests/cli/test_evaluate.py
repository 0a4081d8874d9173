import pytest


def test_evaluate_names_winning_method(cli, fake_data):
    assert "cannot tell" in cli.run_ok("evaluate")
    for title in fake_data.generate_titles(8):
        ids = fake_data.add_release(f"Band {title}", "All", 20)
        fake_data.like_tracks(*sorted(ids, key=fake_data.popularity.get)[-3:])
    result = cli.run_json("evaluate")
    assert (result["config_line"], result["hidden"]) == ('method = "popular"', 24)
    assert result["methods"]["chance"]["precision"]["mean"] == pytest.approx(0.15)
    assert "als" in result["unscored"] and not cli.server.get_writes()
    assert not cli.server.get_requests("lrclib") and "lyrics" not in result["unscored"]
    assert cli.run_json("config", "get", "method")["value"] == "euclidean"
    assert cli.run_json("evaluate", "--apply")["applied"]
    assert cli.run_json("config", "get", "method")["value"] == "popular"
    cli.run_ok("evaluate", "--method", "lyrics")
    assert cli.server.get_requests("lrclib")


def test_evaluate_hides_test_songs_from_methods(logged_out_cli, fake_data):
    catalog = [
        track_id
        for title in fake_data.generate_titles(12)
        for track_id in fake_data.add_release(f"Band {title}", "All", 30)
    ]
    taste = logged_out_cli.write_track_table("likes.csv", catalog[::10])
    result = logged_out_cli.run_json(
        "evaluate",
        "--taste",
        taste,
        "--catalog",
        logged_out_cli.write_track_table("all.csv", catalog),
    )
    assert len(result["artists"]) == 12 and result["methods"]["nearest"]["ndcg"]["mean"] < 0.4
