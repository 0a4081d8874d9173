import pytest

from tests.support.library import (
    ADD,
    DRY_RUN,
    LIST_ALL,
    crash_at_write,
    remove_tracks,
)


def test_block_and_lift_song_album_and_artist(cli, fake_data):
    second_album_ids = fake_data.add_release("Nova", "Second", 3)
    [title] = fake_data.get_titles(cli.nova_ids[:1])
    cli.run_ok("block", f"https://open.spotify.com/track/{cli.nova_ids[0]}")
    assert cli.nova_ids[0] not in cli.get_pick_ids(*LIST_ALL)
    cli.run_ok("block", "second")
    assert set(cli.get_pick_ids(*LIST_ALL)) == set(cli.nova_ids[1:])
    cli.run_ok("block", "nova")
    assert cli.run(*ADD).code == 2
    for name in ("Nova", "album:Second", title):
        cli.run_ok("block", "--lift", name)
    assert set(cli.get_pick_ids(*LIST_ALL)) == {*cli.nova_ids, *second_album_ids}
    assert cli.run("block", "--lift", "Nova").code == cli.run("block", "No Such Thing").code == 2


def test_lift_allows_removed_song(cli, fake_data):
    first_id = cli.get_pick_ids(*ADD)[0]
    del fake_data.liked[first_id]
    cli.run_ok(*LIST_ALL)
    cli.run_ok("block", "--lift", fake_data.get_titles([first_id])[0])
    assert cli.get_pick_ids("refresh")[0] == first_id


def test_lift_run_frees_its_removed_songs_but_not_explicit_blocks(cli, fake_data):
    first_ids, second_ids = cli.get_pick_ids(*ADD), cli.get_pick_ids("refresh")
    remove_tracks(fake_data, *first_ids[:2], second_ids[0])
    cli.run_ok(*DRY_RUN)
    cli.run_ok("block", f"spotify:track:{first_ids[1]}")
    assert len(cli.run_json("block", "--lift", "--run", "1")["lifted"]) == 1
    assert {*first_ids, *second_ids} & set(cli.get_pick_ids(*LIST_ALL)) == {first_ids[0]}
    assert "no blocks" in cli.run_ok("block", "--lift", "--run", "1")


def test_lift_frees_one_unconfirmed_song(cli, fake_data):
    pick_ids = cli.get_pick_ids(*DRY_RUN)
    crash_at_write(cli, *ADD, applied=False)
    cli.run_ok("block", "--lift", fake_data.get_titles(pick_ids)[0])
    assert set(pick_ids) & set(cli.get_pick_ids(*ADD)) == {pick_ids[0]}


def test_lift_after_applied_write_keeps_undo_exact(cli, fake_data):
    crash_at_write(cli, *ADD, applied=True)
    assert cli.run_json("block", "--lift", "--run", "1")["lifted"] == []
    cli.run_ok("undo")
    assert not fake_data.liked


def test_songs_of_interrupted_undo_are_listed_and_can_be_lifted(cli):
    pick_ids = cli.get_pick_ids(*ADD)
    crash_at_write(cli, "undo", applied=True)
    cli.run_ok("undo")
    assert len(cli.run_json("block")["undone"]) == 5
    cli.run_ok("block", "--lift", "--run", "1")
    assert cli.get_pick_ids(*ADD) == pick_ids


@pytest.mark.parametrize(
    "args",
    [("--run", "1"), ("--lift", "--run", "9"), ("--lift", "--run", "1", "Nova"), ("--lift",)],
)
def test_block_rejects_invalid_arguments(cli, args):
    cli.run_ok(*ADD)
    assert cli.run("block", *args).code == 2


def test_artist_block_does_not_cover_namesake(cli, fake_data):
    namesake = fake_data.add_artist("Nova", namesake=1)
    fake_data.add_release(namesake, "Techno Years", 6)
    cli.run_ok("block", f"spotify:artist:{fake_data.add_artist('Nova')['id']}")
    assert len(cli.get_pick_ids("add-artist", f"spotify:artist:{namesake['id']}")) == 5


def test_album_name_of_several_artists_needs_artist(cli, fake_data):
    fake_data.add_release("Vega", "Debut", 6)
    cli.run_ok(*DRY_RUN, "Vega")
    assert "Debut by Vega" in cli.run("block", "Debut").err
    cli.run_ok("block", "Debut by Vega")
    assert set(cli.get_pick_ids(*DRY_RUN, "Vega")) < set(cli.nova_ids)
