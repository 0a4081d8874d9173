"""The promises about the user's library: removals, incomplete reads, renames and lost state."""

import pytest

from bot.clock import DAY, HALF_YEAR, HOUR
from tests.support.fake_data import generate_id
from tests.support.library import (
    ADD,
    DRY_RUN,
    LIST_ALL,
    get_block_names,
    remove_tracks,
)
from tests.support.responses import Response, create_error_response


def test_removed_pick_is_blocked_in_every_edition_until_liked_again(cli, fake_data):
    first_id = cli.get_pick_ids(*ADD)[0]
    [title] = fake_data.get_titles([first_id])
    del fake_data.liked[first_id]
    fake_data.add_release("Nova", "Gold", [f"{title} - 2030 Remaster"], "compilation")
    cli.run_ok("refresh")
    assert not any(
        title in other for other in cli.get_pick_titles(*LIST_ALL, "--playlist", "Elsewhere")
    )
    assert get_block_names(cli) == [f"{title} by Nova"]
    assert cli.run_json("history")["kept"]["euclidean"] == {"kept": 9, "offered": 10, "share": 0.9}
    cli.clock.time += HOUR
    fake_data.like_tracks(first_id)
    cli.run_ok("refresh")
    assert get_block_names(cli) == []


def test_removed_own_like_is_not_picked(cli, fake_data):
    fake_data.like_tracks(*cli.nova_ids[:2], added_at="2015-01-01T00:00:00Z")
    cli.run_ok(*LIST_ALL)
    del fake_data.liked[cli.nova_ids[0]]
    assert cli.nova_ids[0] not in cli.get_pick_ids(*LIST_ALL)


def test_pick_removed_from_playlist_is_not_saved_to_liked_songs(cli, fake_data):
    first_id = cli.get_pick_ids(*ADD, "--playlist", "Finds")[0]
    next(iter(fake_data.playlists.values()))["rows"].pop(0)
    assert first_id not in cli.get_pick_ids(*ADD)


def test_relinked_save_is_neither_removed_nor_repeated(cli, fake_data):
    [best_id] = cli.get_pick_ids(*ADD, "--dry-run", "--count", "1")
    [edition_id] = fake_data.add_release(
        "Nova", "Import", [fake_data.get_titles([best_id])[0] + " - Remastered"], year=2020
    )
    fake_data.stored_as[best_id] = edition_id
    cli.run_ok(*ADD)
    cli.run_ok("refresh")
    assert (len(fake_data.liked), get_block_names(cli)) == (10, [])
    cli.run_ok("undo", "1")
    assert edition_id not in fake_data.liked


@pytest.mark.parametrize("fault", ["page 4", "empty"])
def test_failed_library_read_records_no_removal(cli, fake_data, fault):
    fake_data.add_old_likes(300)
    cli.run_ok(*ADD)
    if fault == "empty":
        cli.inject_fault(lambda r: r.path == "/me/tracks", Response(200, {"items": [], "total": 0}))
    else:
        cli.clock.time += 91 * DAY  # forces a read of every page
        cli.inject_fault(
            lambda r: r.path == "/me/tracks" and r.query["offset"] == "150", Response(500)
        )
    assert cli.run("refresh").code == 75
    assert (cli.server.get_writes(), get_block_names(cli)) == ([], [])
    cli.clear_fault()
    cli.run_ok("refresh")
    assert cli.run_json("history")["kept"]["euclidean"]["share"] == 1


def test_reconcile_accepts_empty_library_after_24_hours(cli, fake_data):
    fake_data.add_old_likes(20)
    pick_ids = cli.get_pick_ids(*ADD)
    fake_data.liked.clear()
    assert cli.run("refresh").code == 75
    cli.clock.time += DAY + 1
    assert not set(pick_ids) & set(cli.get_pick_ids("refresh"))


def log_out_and_in(cli):
    cli.run_ok("logout")
    cli.login()


@pytest.mark.parametrize(
    "lose_state",
    [
        log_out_and_in,
        lambda cli: (cli.home / "cache.sqlite3").unlink(),
        lambda cli: (cli.clock.sleep(HALF_YEAR + 2 * DAY), cli.login()),
    ],
    ids=["logout", "deleted cache", "idle"],
)
def test_removed_like_stays_removed_without_cache(cli, fake_data, lose_state):
    fake_data.add_old_likes(3)
    fake_data.like_tracks(best_id := cli.get_pick_ids(*DRY_RUN)[0])
    cli.run_ok(*DRY_RUN)
    remove_tracks(fake_data, best_id)
    lose_state(cli)
    assert best_id not in cli.get_pick_ids(*LIST_ALL)


def test_emptied_playlist_withholds_its_picks_and_blocks_them_after_24_hours(cli, fake_data):
    pick_ids = cli.get_pick_ids(*ADD, "--playlist", "Trial")
    remove_tracks(fake_data, *pick_ids)
    assert not cli.run_json("undo")["removed"]
    assert not set(pick_ids) & set(cli.get_pick_ids(*ADD))
    assert not get_block_names(cli)
    cli.clock.time += DAY
    cli.run_ok(*DRY_RUN)
    assert len(get_block_names(cli)) == 5


@pytest.mark.parametrize(
    ("slice_items", "expected_code"),
    [
        (lambda items: [], 75),
        (lambda items: items[1:], 75),
        (lambda items: items[:2], 0),
        (lambda items: [items[0] | {"item": None}, *items[1:]], 0),
    ],
    ids=["empty", "missing first", "short", "null item"],
)
def test_defective_playlist_page_records_no_removal(cli, slice_items, expected_code):
    pick_ids = cli.get_pick_ids(*ADD, "--playlist", "Finds")

    def fault(request):
        if request.path.endswith("/items") and request.query["offset"] == "0":
            page = cli.server.serve(request).body
            return Response(200, page | {"items": slice_items(page["items"])})

    cli.server.fault = fault
    assert (cli.run(*DRY_RUN).code, get_block_names(cli)) == (expected_code, [])
    cli.clear_fault()
    assert [song["track_id"] for song in cli.run_json("undo")["removed"]] == pick_ids


def test_liked_pick_removed_from_playlist_is_blocked_until_liked_again(cli, fake_data):
    fake_data.like_tracks(best_id := cli.get_pick_ids(*DRY_RUN)[0], added_at="2015-01-01T00:00:00Z")
    assert best_id in cli.get_pick_ids(*ADD, "--include-liked", "--playlist", "Fest")
    next(iter(fake_data.playlists.values()))["rows"].pop(0)
    other_args = (*DRY_RUN, "--include-liked", "--playlist", "Other")
    assert best_id not in cli.get_pick_ids(*other_args) + cli.get_pick_ids(*other_args)
    assert len(get_block_names(cli)) == 1
    cli.clock.time += HOUR
    fake_data.like_tracks(best_id)
    assert best_id in cli.get_pick_ids(*other_args)


def test_unreadable_playlist_withholds_its_picks(cli):
    pick_ids = cli.get_pick_ids(*ADD, "--playlist", "Finds")
    cli.inject_fault(lambda request: request.path.endswith("/items"), create_error_response(403))
    assert not set(pick_ids) & set(cli.get_pick_ids(*ADD))


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/search", {"artists": {"items": [], "total": 0}}),
        ("/search", {"artists": {"items": [], "total": 3}}),
        ("/albums", {"albums": []}),
        ("/me/top/tracks", {"items": [], "total": 0}),
        (f"/artists/{generate_id('Nova', 0)}/albums", {"items": [], "total": 0}),
        (f"/artists/{generate_id('Nova', 0)}/albums", {"items": [], "total": 1}),
        ("/me/top/tracks", {"items": [], "total": 30, "next": None}),
    ],
)
def test_empty_response_fails_and_is_not_cached(cli, path, body):
    cli.inject_fault(lambda request: request.path == path, Response(200, body), 1)
    assert cli.run(*ADD).code
    assert not cli.server.get_writes()
    result = cli.run_json(*ADD)
    assert (len(result["picks"]), result["profile"]["tracks"]) == (5, 90)


def test_empty_top_list_is_accepted_but_not_cached(cli):
    empty_page = Response(200, {"items": [], "total": 0})
    cli.inject_fault(lambda request: request.path == "/me/top/tracks", empty_page, 2)
    assert [cli.run_json("profile")["profile"]["tracks"] for _ in range(2)] == [60, 90]


def test_null_album_in_batch_is_requested_singly(cli):
    cli.inject_fault(lambda request: request.path == "/albums", Response(200, {"albums": [None]}))
    assert len(cli.get_pick_ids(*ADD)) == 5


def test_renamed_artist_keeps_removals_blocks_and_progress(cli, fake_data):
    link = f"spotify:artist:{fake_data.add_artist('Nova')['id']}"
    second_album_ids = fake_data.add_release("Nova", "Second", 3)
    cli.run_ok(*DRY_RUN)
    cli.run_ok("block", "album:Second")
    removed_id = cli.get_pick_ids(*ADD)[0]
    remove_tracks(fake_data, removed_id)
    title = fake_data.get_titles([removed_id])[0]
    edition_ids = fake_data.add_release("Nova", "Gold", [f"{title} - Remastered"], year=1990)
    edition_ids += fake_data.add_release("Nova", "Second (Deluxe Edition)", 1)
    fake_data.rename_artist("Nova", "Quasar")
    (cli.home / "cache.sqlite3").unlink()
    assert "Already added" in cli.run_ok("add-artist", "Quasar")
    pick_ids = cli.get_pick_ids("add-artist", "Quasar", *LIST_ALL[2:])
    assert pick_ids and not {removed_id, *edition_ids, *second_album_ids} & set(pick_ids)
    cli.run_ok("block", link)
    fake_data.rename_artist("Nova", "Pulsar")
    assert cli.run("add-artist", "Pulsar", "--more").code == 2
    assert cli.run_json("block", "--lift", "Pulsar")["lifted"][0]["kind"] == "artist"


def test_renamed_playlist_stays_the_destination(cli, fake_data):
    cli.run_ok(*ADD, "--watch", "--playlist", "Finds")
    [playlist] = fake_data.playlists.values()
    playlist["name"] = "Treasures"
    assert "Already added" in cli.run_ok(*ADD, "--playlist", "Finds")
    assert "renamed" in cli.run("refresh", "--playlist", "Finds").err
    cli.run_ok("refresh", "--playlist", "Finds")
    assert (len(fake_data.playlists), len(playlist["rows"])) == (1, 15)


def test_new_playlist_with_former_name_takes_precedence(cli, fake_data):
    cli.run_ok(*ADD, "--watch", "--playlist", "Finds")
    next(iter(fake_data.playlists.values()))["name"] = "Archive"
    new_playlist = fake_data.add_playlist("Finds")
    cli.run_ok("refresh", "--playlist", "Finds")
    assert len(new_playlist["rows"]) == 5


def test_one_empty_playlist_listing_creates_no_duplicate(cli, fake_data):
    playlist = fake_data.add_playlist("Finds")
    cli.inject_fault(
        lambda r: r.path == "/me/playlists", Response(200, {"items": [], "total": 0}), 1
    )
    cli.run_ok(*ADD, "--playlist", "Finds")
    assert (len(fake_data.playlists), len(playlist["rows"])) == (1, 5)


def test_collaborative_playlist_is_found_by_name(cli, fake_data):
    playlist = fake_data.add_playlist("Party")
    playlist["collaborative"] = True
    cli.run_ok(*ADD, "--playlist", "Party")
    assert (len(fake_data.playlists), len(playlist["rows"])) == (1, 5)


def test_cached_artists_are_added_with_search_budget_spent(cli, fake_data):
    fake_data.add_release("Vega", "Debut", 6)
    cli.configure("[quota]\nsearch = 2")
    cli.run_ok(*DRY_RUN)
    cli.run_ok("add-artist", "Vega", "--dry-run")
    assert len(cli.get_pick_ids(*ADD, "Vega")) == 10


def test_missing_ledger_fails_until_login_starts_anew(cli):
    cli.run_ok(*ADD)
    (cli.home / "ledger.sqlite3").unlink()
    for command in ("refresh", "status", "undo", "history"):
        result = cli.run(command)
        assert (result.code, cli.server.get_writes()) == (1, [])
        assert "backup" in result.out + result.err and "bot login" in result.out + result.err
    assert "starts anew" in cli.run("login", "--no-browser").err
    assert cli.run_json("history")["runs"] == []
