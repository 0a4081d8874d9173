"""Writes that lag, fail, or have an unknown outcome."""

import json

import pytest

from bot.clock import DAY, HOUR, MINUTE
from tests.support.library import (
    ADD,
    DESTINATIONS,
    DRY_RUN,
    LIST_ALL,
    crash_at_write,
    get_block_names,
    get_destination_ids,
    get_save_states,
    is_write,
    remove_tracks,
    run_on_request,
)
from tests.support.responses import Response, create_error_response, create_quota_response


def count_track_writes(cli):
    return sum(map(is_write, cli.server.log))


@DESTINATIONS
@pytest.mark.parametrize("has_dates", [True, False])
@pytest.mark.parametrize(("lag", "expected_code"), [(0.5, 0), (3, 0), (600, 75)])
def test_lagging_write_is_sent_once(cli, fake_data, options, has_dates, lag, expected_code):
    cli.server.spotify.write_lag, cli.server.spotify.has_playlist_dates = lag, has_dates
    result = cli.run(*ADD, *options, "--json")
    assert (result.code, count_track_writes(cli)) == (expected_code, 1)
    assert [pick["saved"] for pick in json.loads(result.out)["picks"]] == [not expected_code] * 5
    cli.run_ok(*ADD, *options)
    assert not cli.server.get_writes()
    cli.clock.time += lag
    cli.server.spotify.write_lag = 3
    assert len(cli.run_json("undo")["removed"]) == 5
    assert (get_destination_ids(fake_data), get_block_names(cli)) == ([], [])


@DESTINATIONS
@pytest.mark.parametrize("removed_count", [1, 5])
def test_pick_removed_before_read_back_is_not_sent_again(cli, fake_data, options, removed_count):
    pick_ids = cli.get_pick_ids(*DRY_RUN)
    run_on_request(cli, is_write, lambda: remove_tracks(fake_data, *pick_ids[:removed_count]))
    assert "unconfirmed" in cli.run(*ADD, *options).err
    cli.run_ok(*ADD, *options)
    assert get_destination_ids(fake_data) == pick_ids[removed_count:]
    cli.run_ok("undo")
    assert not get_destination_ids(fake_data)
    assert len(cli.get_pick_ids(*DRY_RUN, *options)) == 5
    cli.clock.time += 2 * DAY
    assert not set(pick_ids[:removed_count]) & set(cli.get_pick_ids(*ADD))


@DESTINATIONS
@pytest.mark.parametrize("lag", [0, 3])
def test_applied_write_with_5xx_is_confirmed_by_read_back(cli, fake_data, options, lag):
    cli.server.spotify.write_lag = lag
    cli.inject_fault(is_write, Response(502), 1, applied=True)
    assert cli.get_pick_ids(*ADD, *options) == get_destination_ids(fake_data)
    assert (count_track_writes(cli), get_save_states(cli)) == (1, ["saved"] * 5)


@DESTINATIONS
@pytest.mark.parametrize("fault", ["5xx", "crash"])
def test_unknown_outcome_is_listed_and_not_sent_until_lifted(cli, fake_data, options, fault):
    pick_ids = cli.get_pick_ids(*DRY_RUN)
    if fault == "crash":
        crash_at_write(cli, *ADD, *options, applied=False)
    else:
        cli.inject_fault(is_write, Response(502), 1)
        assert (cli.run(*ADD, *options).code, count_track_writes(cli)) == (75, 1)
    assert get_block_names(cli) == [f"{title} by Nova" for title in fake_data.get_titles(pick_ids)]
    result = cli.run(*DRY_RUN, *options, "--json")
    assert "block --lift --run 1" in result.err
    assert not {pick["track_id"] for pick in json.loads(result.out)["picks"]} & set(pick_ids)
    assert len(cli.run_json("block", "--lift", "--run", "1")["lifted"]) == 5
    assert cli.run_json(*ADD, *options)["run"] == 1
    assert get_destination_ids(fake_data) == pick_ids


def test_refresh_saves_its_picks_after_write_outage(cli):
    cli.configure('[refresh]\nartists = ["Nova"]')
    cli.inject_fault(is_write, Response(503), 2)
    for _ in range(4):
        cli.run("refresh", "--if-due")
        cli.clock.time += HOUR
    assert get_save_states(cli) == ["unconfirmed"] * 10 + ["saved"] * 5


@DESTINATIONS
@pytest.mark.parametrize(
    "response",
    [create_error_response(400), create_quota_response(600), Response(429, {}, {"Retry-After": 1})],
)
def test_rejected_write_is_repeated_a_day_later(cli, fake_data, options, response):
    pick_ids = cli.get_pick_ids(*DRY_RUN)
    cli.inject_fault(is_write, response)
    assert cli.run(*ADD, *options).code
    assert not get_block_names(cli)
    cli.clear_fault()
    cli.clock.time += DAY
    assert cli.get_pick_ids(*ADD, *options) == pick_ids == get_destination_ids(fake_data)


def test_write_after_failed_token_refresh_counts_as_not_sent(cli):
    def fault(request):
        if request.service == "spotify_accounts":
            return Response(503)
        return create_error_response(401) if request.is_write else None

    cli.server.fault = fault
    assert (cli.run(*ADD).code, get_save_states(cli)) == (75, [])


def test_like_during_429_delay_keeps_its_date_and_survives_undo(cli, fake_data):
    best_id = cli.get_pick_ids(*DRY_RUN)[0]
    expected_likes = {}

    def like_pick():
        fake_data.like_tracks(best_id)
        expected_likes.update(fake_data.liked)

    run_on_request(cli, is_write, like_pick, Response(429, {}, {"Retry-After": 5}))
    assert "Skipped" in cli.run(*ADD).err
    assert len(fake_data.liked) == 5
    cli.run_ok("undo")
    assert fake_data.liked == expected_likes


@DESTINATIONS
@pytest.mark.parametrize("clock_offset", [-400, 0, 400])
@pytest.mark.parametrize("has_dates", [True, False])
def test_undo_after_crash_is_exact_with_clock_skew(
    cli, fake_data, options, clock_offset, has_dates
):
    fake_data.clock_offset, cli.server.spotify.has_playlist_dates = clock_offset, has_dates
    crash_at_write(cli, *ADD, *options, applied=True)
    assert cli.run_json(*ADD, *options)["picks"] == []
    assert len(cli.run_json("undo")["removed"]) == 5
    assert not get_destination_ids(fake_data)


@pytest.mark.parametrize(("delay", "expected_block_count"), [(0, 2), (2 * MINUTE, 0)])
def test_manual_likes_after_unapplied_write_survive_undo(
    cli, fake_data, delay, expected_block_count
):
    pick_ids = cli.get_pick_ids(*DRY_RUN)
    crash_at_write(cli, *ADD, applied=False)
    cli.clock.time += delay
    fake_data.like_tracks(*pick_ids[:3])
    assert len(cli.run_json("undo")["kept"]) == 3
    assert (list(fake_data.liked), len(get_block_names(cli))) == (
        pick_ids[:3],
        expected_block_count,
    )


@pytest.mark.parametrize("removed_count", [1, 2, 5])
def test_picks_removed_after_crash_do_not_return(cli, fake_data, removed_count):
    crash_at_write(cli, *ADD, applied=True)
    removed_ids = list(fake_data.liked)[:removed_count]
    remove_tracks(fake_data, *removed_ids)
    cli.run_ok(*ADD)
    assert len(fake_data.liked) == 5
    assert not set(removed_ids) & {*fake_data.liked, *cli.get_pick_ids(*LIST_ALL)}


def test_edition_liked_with_old_date_and_unchanged_total_is_not_saved(cli, fake_data):
    old_ids = fake_data.add_old_likes(120)
    [title] = cli.get_pick_titles(*DRY_RUN, "--count", "1")
    [edition_id] = fake_data.add_release("Nova", "Gold", [f"{title} - Remastered"], "compilation")
    cli.clock.time += 8 * DAY
    fake_data.liked = {edition_id if i == old_ids[3] else i: t for i, t in fake_data.liked.items()}
    titles = cli.get_pick_titles(*ADD)
    assert len(titles) == 5 and title not in titles


def test_pick_removed_from_playlist_in_mid_run_is_not_saved(cli, fake_data):
    best_id = cli.get_pick_ids(*ADD, "--playlist", "Finds")[0]
    run_on_request(
        cli, lambda r: r.path.endswith("/contains"), lambda: remove_tracks(fake_data, best_id)
    )
    cli.run_ok(*ADD)
    assert best_id not in fake_data.liked


def test_new_playlist_that_spotify_made_public_is_reported(cli):
    cli.server.spotify.ignores_private_flag = True
    assert "is public" in cli.run_json(*ADD, "--playlist", "Finds")["warnings"][0]


def test_playlist_creation_is_retried_after_429(cli, fake_data):
    cli.inject_fault(lambda request: request.is_write, Response(429, {}, {"Retry-After": 1}), 1)
    assert cli.get_pick_ids(*ADD, "--playlist", "Finds") == get_destination_ids(fake_data)
