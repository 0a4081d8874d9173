import pandas as pd
import pytest

from bot import Recommender


@pytest.fixture
def table_paths(logged_out_cli, fake_data):
    cli = logged_out_cli
    cli.configure("[sources]\nreccobeats = false\ndeezer = false\nlistenbrainz = false")
    titles = fake_data.get_titles(cli.nova_ids)
    extra_ids = fake_data.add_release("Nova", "Box", [f"{title} - Rehearsal" for title in titles])
    extra_ids += fake_data.add_release(
        "Nova", "Greatest Hits", [f"{title} - Remaster" for title in titles]
    )
    extra_ids += fake_data.add_release("Cover Band", "Tribute", 10)
    taste_ids = fake_data.top["long_term"] + fake_data.top["short_term"] + cli.nova_ids[:3]
    return (
        cli.write_track_table("taste.csv", taste_ids),
        cli.write_track_table("catalog.csv", extra_ids + cli.nova_ids),
    )


@pytest.mark.filterwarnings("ignore:Most songs went unscored")
@pytest.mark.parametrize("method", ["euclidean", "blend", "nearest"])
@pytest.mark.parametrize("feature_row_count", [3, 63])
def test_pick_equals_command_line(logged_out_cli, table_paths, method, feature_row_count):
    taste_path, catalog_path = table_paths
    taste = pd.read_csv(taste_path)
    taste.loc[feature_row_count:, "danceability":] = None
    taste.to_csv(taste_path, index=False)
    options = ("--taste", taste_path, "--catalog", catalog_path, "--method", method, "--count", "8")
    expected = logged_out_cli.run_json("add-artist", "Nova", *options)["picks"]
    for tables in (table_paths, (taste, pd.read_csv(catalog_path))):
        picks = Recommender(method).pick(*tables, count=8)
        assert list(picks.track_id) == [pick["track_id"] for pick in expected]
        assert list(picks.score) == pytest.approx([pick["score"] for pick in expected])
    assert len(picks) == 8 and set(picks.track_id) <= set(logged_out_cli.nova_ids[3:])


def test_pick_takes_artist_and_filters(table_paths):
    with pytest.warns(UserWarning, match="--max-per-album"):
        picks = Recommender().pick(*table_paths, artist="cover band", max_per_album=2)
    assert list(picks.artist) == ["Cover Band"] * 2
    with pytest.raises(ValueError, match="years"):
        Recommender().pick(*table_paths, years="soon")


def test_pick_returns_empty_frame_without_candidates(table_paths):
    taste_path, catalog_path = table_paths
    assert Recommender().pick(taste_path, pd.read_csv(catalog_path)[:0]).empty
