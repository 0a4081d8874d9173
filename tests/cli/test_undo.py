import pytest

from bot.clock import HOUR, MINUTE
from tests.support.cli_runner import Crash, crash_on_request
from tests.support.library import (
    ADD,
    DESTINATIONS,
    DRY_RUN,
    LIST_ALL,
    get_block_names,
    get_destination_ids,
    get_save_states,
    is_write,
    remove_tracks,
    run_on_request,
)
from tests.support.responses import Response


def test_undo_removes_only_saves_of_one_run(cli, fake_data):
    fake_data.add_old_likes(3)
    previous_likes = dict(fake_data.liked)
    first_ids = cli.get_pick_ids(*ADD)
    cli.run_ok("refresh")
    cli.run_ok("undo", "--dry-run")
    assert not cli.server.get_writes()
    cli.run_ok("undo")
    assert set(fake_data.liked) == {*previous_likes, *first_ids}
    cli.run_ok("undo")
    assert fake_data.liked == previous_likes
    assert "Nothing to undo" in cli.run_ok("undo")
    assert (cli.run("undo", "9").code, get_block_names(cli)) == (2, [])


def test_undo_keeps_pick_that_user_liked_again(cli, fake_data):
    first_id = cli.get_pick_ids(*ADD)[0]
    cli.clock.time += 2
    fake_data.like_tracks(first_id)
    assert "you added it yourself" in cli.run_ok("undo")
    assert list(fake_data.liked) == [first_id]


def test_undo_keeps_own_playlist_rows_of_user(cli, fake_data):
    playlist = fake_data.add_playlist("Mine", cli.nova_ids[:1])
    first_id = cli.get_pick_ids(*ADD, "--playlist", "Mine")[0]
    playlist["rows"].append((first_id, "2027-02-02T00:00:00Z"))
    cli.run_ok("undo")
    assert [id_ for id_, _ in playlist["rows"]] == [cli.nova_ids[0], first_id, first_id]


def test_deleted_playlist_creates_no_blocks_and_undo_skips_it(cli, fake_data):
    cli.run_ok(*ADD)
    cli.run_ok("refresh", "--playlist", "Finds")
    fake_data.playlists.clear()
    assert (cli.run_json("undo")["run"], get_block_names(cli)) == (1, [])


def test_repeated_interrupted_undo_does_not_undo_another_run(cli, fake_data):
    first_ids = cli.get_pick_ids(*ADD)
    cli.run_ok("refresh")
    with (
        crash_on_request(lambda request: request.method == "DELETE", applied=True),
        pytest.raises(Crash),
    ):
        cli.run("undo")
    cli.run_ok("undo")
    assert (list(fake_data.liked), get_block_names(cli)) == (first_ids, [])


def test_song_removed_after_interrupted_undo_is_not_picked(cli, fake_data):
    first_id = cli.get_pick_ids(*ADD)[0]
    with (
        crash_on_request(lambda request: request.method == "DELETE", applied=False),
        pytest.raises(Crash),
    ):
        cli.run("undo")
    del fake_data.liked[first_id]
    cli.run_ok("undo")
    assert first_id not in cli.get_pick_ids(*ADD)


def test_undone_songs_are_picked_by_add_artist_but_not_by_refresh(cli):
    pick_ids = cli.get_pick_ids(*ADD)
    cli.run_ok("undo")
    assert not set(pick_ids) & set(cli.get_pick_ids("refresh", "--dry-run"))
    assert cli.get_pick_ids(*ADD) == pick_ids


@DESTINATIONS
def test_undo_song_removes_one_pick_of_any_run(cli, fake_data, options):
    pick_ids = cli.get_pick_ids(*ADD, "--watch", *options) + cli.get_pick_ids("refresh", *options)
    [title] = fake_data.get_titles(pick_ids[:1])
    cli.run_ok("undo", "--song", title, "--dry-run")
    assert cli.run("undo", "2", "--song", title).code == cli.run("undo", "--song", "").code == 2
    assert get_destination_ids(fake_data) == pick_ids
    assert cli.run_json("undo", "--song", title.lower())["run"] == 1
    cli.run_ok("undo", "--song", f"spotify:track:{pick_ids[-1]}")
    assert "Nothing to undo" in cli.run_ok("undo", "--song", title)
    assert get_destination_ids(fake_data) == pick_ids[1:-1]
    assert "Already added" in cli.run_ok(*ADD, *options)
    assert pick_ids[0] not in cli.get_pick_ids(*LIST_ALL, *options)
    assert len(cli.run_json("undo", "1")["removed"]) == 4


def test_undo_song_keeps_like_of_user(cli, fake_data):
    pick_id = cli.get_pick_ids(*ADD)[0]
    cli.clock.time += MINUTE
    fake_data.like_tracks(pick_id)
    result = cli.run_json("undo", "--song", f"spotify:track:{pick_id}")
    assert (result["removed"], len(result["kept"]), len(fake_data.liked)) == ([], 1, 5)


@DESTINATIONS
@pytest.mark.parametrize("applied", [False, True])
def test_undo_recovers_from_5xx(cli, fake_data, options, applied):
    pick_ids = cli.get_pick_ids(*ADD, *options)
    cli.inject_fault(is_write, Response(502), 1, applied)
    assert len(cli.run_json("undo")["removed"]) == 5
    assert not get_destination_ids(fake_data)
    assert cli.get_pick_ids(*ADD, *options) == pick_ids


def test_undo_keeps_pick_liked_again_during_429_delay(cli, fake_data):
    pick_id = cli.get_pick_ids(*ADD)[0]
    cli.clock.time += MINUTE
    response = Response(429, {}, {"Retry-After": 5})
    run_on_request(cli, is_write, lambda: fake_data.like_tracks(pick_id), response)
    assert len(cli.run_json("undo")["removed"]) == 4
    assert list(fake_data.liked) == [pick_id]


def test_lagging_undo_is_not_claimed_and_not_recorded_as_removal(cli):
    cli.run_ok(*ADD)
    cli.server.spotify.write_lag = 600
    assert (cli.run("undo").code, len(cli.server.get_writes())) == (75, 1)
    cli.clock.time += HOUR
    cli.run_ok(*DRY_RUN)
    assert (get_save_states(cli), get_block_names(cli)) == (["undone"] * 5, [])


def test_undo_of_invisible_write_does_not_undo_preceding_run(cli, fake_data):
    pick_ids = cli.get_pick_ids(*ADD)
    cli.server.spotify.write_lag = 600
    cli.run("refresh")
    assert "bot undo 2" in cli.run("undo").err
    assert list(fake_data.liked) == pick_ids


def test_repeated_undo_moves_past_run_whose_playlist_was_emptied(cli, fake_data):
    cli.run_ok(*ADD)
    remove_tracks(fake_data, *cli.get_pick_ids("refresh", "--playlist", "Finds"))
    assert [cli.run_json("undo")["run"] for _ in range(3)] == [2, 1, None]


def test_undo_removes_more_than_one_batch(cli, fake_data):
    fake_data.add_release("Nova", "Box", 70)
    assert len(cli.get_pick_ids(*ADD, "--count", "85")) == len(fake_data.liked) == 85
    assert (len(cli.run_json("undo")["removed"]), fake_data.liked) == (85, {})
