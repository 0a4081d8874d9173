import json
from collections import Counter
from unittest.mock import patch

import pytest

from bot.clock import DAY, HOUR, WEEK
from tests.support.cli_runner import Crash, crash_on_request
from tests.support.fake_releases import (
    add_back_catalog,
    distort_total,
    follow_artists,
    get_album,
    get_listing_requests,
    is_listing_request,
    publish_release,
    withdraw_release,
)
from tests.support.responses import Response, create_quota_response

FOLLOWED = "[refresh]\nfollowed = true"
EMPTY_PAGE = Response(200, {"items": [], "total": 0, "next": None})


@pytest.fixture
def watching_cli(cli):
    """Watches Nova, and notifies the fake webhook."""
    cli.configure(f'[notify]\nurls = ["{cli.server.webhook}"]')
    cli.run_ok("add-artist", "Nova")
    return cli


def refresh_next_week(cli, *options):
    cli.clock.time += WEEK
    return cli.run_json("refresh", *options)


def get_announced_titles(result):
    return [release["title"] for release in result["new_releases"]]


def get_labelled_ids(result):
    return [pick["track_id"] for pick in result["picks"] if "new release" in pick["labels"]]


def count_picks_by_artist(cli, week_count):
    results = [refresh_next_week(cli) for _ in range(week_count)]
    return Counter(pick["artist"] for result in results for pick in result["picks"])


def unlike_tracks(fake_data, track_ids):
    for track_id in track_ids:
        del fake_data.liked[track_id]


class TestNewReleases:
    @pytest.mark.parametrize("method", ["euclidean", "blend", "popular", "kmeans"])
    def test_release_without_features_is_announced_and_picked_once(
        self, watching_cli, fake_data, tmp_path, method
    ):
        cli, report = watching_cli, tmp_path / "report.html"
        track_ids = publish_release(fake_data, "Nova", "Second", 10, "album")
        result = refresh_next_week(cli, "--method", method, "--report", report)
        url = f"https://open.spotify.com/album/{get_album(fake_data, track_ids)['id']}"
        assert result["new_releases"] == [
            {"artist": "Nova", "title": "Second", "type": "album"}
            | {"release_date": "2027-01-04", "url": url}
        ]
        picked_ids = [pick["track_id"] for pick in result["picks"]]
        assert len(picked_ids) == 5
        assert (
            get_labelled_ids(result) == [i for i in picked_ids if i in track_ids] == picked_ids[:1]
        )
        assert url in report.read_text() and url in cli.server.messages[0]["message"]
        result = refresh_next_week(cli)
        assert result["new_releases"] == get_labelled_ids(result) == []
        assert url not in cli.server.messages[1]["message"]

    def test_pick_is_the_most_popular_song_of_the_release(self, watching_cli, fake_data):
        track_ids = publish_release(fake_data, "Nova", "Second", 6, "album")
        titles = fake_data.get_titles(track_ids)
        fake_data.deezer_ranks["Nova"] = dict.fromkeys(titles, 1000) | {titles[3]: 900_000}
        assert get_labelled_ids(refresh_next_week(watching_cli)) == [track_ids[3]]

    def test_releases_get_half_of_the_picks_rounded_up(self, cli, fake_data):
        names = follow_artists(fake_data, 5, song_count=9)
        cli.configure(FOLLOWED)
        cli.run_ok("refresh")
        singles = [publish_release(fake_data, name, f"{name} Single") for name in names]
        fake_data.like_tracks(*singles[0])  # its pick goes to the next release
        result = refresh_next_week(cli)
        assert (len(result["new_releases"]), len(result["picks"])) == (5, 5)
        assert len(get_labelled_ids(result)) == 3

    def test_old_songs_in_a_new_release_are_not_announced(self, watching_cli, fake_data):
        titles = fake_data.get_titles(watching_cli.nova_ids)
        for name, release_titles, group in [
            ("Debut (Remastered)", [f"{title} - 2027 Remaster" for title in titles], "album"),
            ("Live in Oslo", [f"{title} - Live" for title in titles], "album"),
            ("Greatest Hits", titles[:9], "compilation"),
            ("Evenings", titles[5:15], "album"),
            (f"{titles[0]} (Kay Remix)", [f"{titles[0]} - Kay Remix"], "single"),
        ]:
            publish_release(fake_data, "Nova", name, release_titles, group)
        fake_data.add_release("Nova", "Uploaded Late", 8, year=1998)
        assert refresh_next_week(watching_cli)["new_releases"] == []

    def test_album_does_not_repeat_its_saved_single(self, watching_cli, fake_data):
        publish_release(fake_data, "Nova", "Lantern", ["Lantern"])
        refresh_next_week(watching_cli)
        track_ids = publish_release(fake_data, "Nova", "Second", ["Lantern", "Harbor"], "album")
        result = refresh_next_week(watching_cli)
        assert (get_announced_titles(result), get_labelled_ids(result)) == (
            ["Second"],
            track_ids[1:],
        )

    def test_clean_and_explicit_editions_are_announced_once(self, watching_cli, fake_data):
        for name in ("Second", "Second (Edited)"):
            publish_release(fake_data, "Nova", name, ["Lantern", "Harbor"], "album")
        assert len(refresh_next_week(watching_cli)["new_releases"]) == 1

    @pytest.mark.parametrize("is_added", [True, False])
    def test_first_check_announces_nothing_old(self, cli, fake_data, is_added):
        publish_release(fake_data, "Nova", "Last Week", age_days=6)
        cli.configure("" if is_added else '[refresh]\nartists = ["Nova"]')
        if is_added:
            cli.run_ok("add-artist", "Nova")
        assert (
            cli.run_json("refresh")["new_releases"] == refresh_next_week(cli)["new_releases"] == []
        )

    def test_backdated_release_after_add_artist_is_new(self, watching_cli, fake_data):
        publish_release(fake_data, "Nova", "Backdated", age_days=20)
        assert get_announced_titles(watching_cli.run_json("refresh")) == ["Backdated"]

    def test_future_release_waits_for_its_date(self, cli, fake_data):
        track_ids = publish_release(fake_data, "Nova", "Preview", age_days=-10, has_attributes=True)
        assert track_ids[0] not in cli.get_pick_ids("add-artist", "Nova", "--count", "100")
        assert refresh_next_week(cli)["picks"] == []
        result = refresh_next_week(cli)
        assert (get_announced_titles(result), get_labelled_ids(result)) == (["Preview"], track_ids)

    def test_unplayable_release_waits_until_it_is_playable(self, watching_cli, fake_data):
        [track_id] = publish_release(fake_data, "Nova", "Delayed", is_playable=False)
        assert refresh_next_week(watching_cli)["new_releases"] == []
        fake_data.tracks[track_id]["is_playable"] = True
        watching_cli.clock.time += HOUR
        assert get_labelled_ids(refresh_next_week(watching_cli)) == [track_id]

    def test_dry_run_and_deleted_cache_change_no_announcement(self, watching_cli, fake_data):
        publish_release(fake_data, "Nova", "Lantern")
        for options, expected in [(["--dry-run"], ["Lantern"]), ([], ["Lantern"]), ([], [])]:
            assert get_announced_titles(refresh_next_week(watching_cli, *options)) == expected
            (watching_cli.home / "cache.sqlite3").unlink()

    def test_announcement_survives_a_failed_run(self, watching_cli, fake_data):
        cli, track_ids = watching_cli, publish_release(fake_data, "Nova", "Lantern")
        cli.inject_fault(lambda request: request.is_write, Response(400))
        assert json.loads(cli.run("refresh", "--json").out)["new_releases"] == []
        cli.clear_fault()
        result = cli.run_json("refresh")
        assert (get_announced_titles(result), get_labelled_ids(result)) == (["Lantern"], track_ids)
        assert ["Lantern" in message["message"] for message in cli.server.messages] == [False, True]

    def test_resumed_run_announces_without_a_second_pick(self, watching_cli, fake_data):
        track_ids = publish_release(fake_data, "Nova", "Second", 9, "album")
        with crash_on_request(lambda r: r.method == "PUT", applied=True), pytest.raises(Crash):
            watching_cli.run("refresh")
        assert get_announced_titles(watching_cli.run_json("refresh")) == ["Second"]
        assert (len(fake_data.liked), len(fake_data.liked.keys() & track_ids)) == (10, 1)

    def test_undelivered_release_is_repeated_only_in_the_notification(
        self, watching_cli, fake_data
    ):
        cli = watching_cli
        publish_release(fake_data, "Nova", "Second", 3, "album")
        cli.inject_fault(lambda request: request.service == "hook", Response(500))
        assert get_announced_titles(cli.run_json("refresh")) == ["Second"]
        cli.clear_fault()
        assert (
            refresh_next_week(cli)["new_releases"] == refresh_next_week(cli)["new_releases"] == []
        )
        assert ["Nova: Second" in message["message"] for message in cli.server.messages] == [
            True,
            False,
        ]

    def test_filter_excludes_the_pick_but_not_the_announcement(self, cli, fake_data):
        cli.run_ok("add-artist", "Nova", "--no-explicit")
        publish_release(fake_data, "Nova", "Lantern", explicit=True)
        result = refresh_next_week(cli)
        assert (get_announced_titles(result), get_labelled_ids(result)) == (["Lantern"], [])
        assert len(result["picks"]) == 5

    def test_deep_cuts_compares_a_new_single_with_the_whole_catalog(self, watching_cli, fake_data):
        [track_id] = publish_release(fake_data, "Nova", "Lantern", has_attributes=True)
        fake_data.popularity[track_id] = 1
        assert get_labelled_ids(refresh_next_week(watching_cli, "--deep-cuts")) == [track_id]


class TestChecks:
    @pytest.mark.parametrize("get_total", [int, lambda _: 34, lambda total: total + 25])
    def test_releases_are_found_whatever_the_total(self, cli, fake_data, get_total):
        releases = add_back_catalog(fake_data, "Nova", 18, 15)
        distort_total(cli, get_total)
        cli.run_ok("add-artist", "Nova")
        for number, group in enumerate(["single", "album", "single", "album"]):
            publish_release(fake_data, "Nova", f"New {number}", group=group)
            if number > 1:  # the count stays the same, and for an album nothing shifts
                withdraw_release(fake_data, releases[20 if group == "single" else 12])
            assert get_announced_titles(refresh_next_week(cli)) == [f"New {number}"]

    def test_artist_with_nothing_new_costs_one_request(self, cli, fake_data):
        names = follow_artists(fake_data, 12)
        add_back_catalog(fake_data, names[0], 8, 25)
        add_back_catalog(fake_data, names[1], 31, 12)
        cli.configure(FOLLOWED)
        cli.run_ok("refresh", "--count", "12")
        assert len(refresh_next_week(cli)["picks"]) == 5
        assert [r.path.split("/")[2] for r in get_listing_requests(cli)] == fake_data.followed
        assert not [request for request in cli.server.log if request.path.startswith("/albums")]

    def test_hourly_calls_make_no_request_for_few_artists(self, cli, fake_data):
        follow_artists(fake_data, 50)
        cli.configure(FOLLOWED + '\n[schedule]\nday = "monday"')
        assert cli.run_json("refresh", "--if-due")["checked"] == 50
        for _ in range(13):
            cli.clock.time += 12 * HOUR
            assert (cli.run_json("refresh", "--if-due")["due"], cli.server.log) == (False, [])

    def test_hourly_calls_continue_within_the_budget_and_leave_a_reserve(self, cli, fake_data):
        names = follow_artists(fake_data, 30)
        cli.configure(FOLLOWED + '\n[schedule]\nday = "monday"\n[quota]\nartist_albums = 14')
        checked_counts = [cli.run_json("refresh", "--if-due")["checked"]]
        cli.clock.time += DAY + 1
        publish_release(fake_data, names[-1], "Before Its First Check")
        assert (cli.run_json("refresh", "--if-due", "--dry-run")["checked"], cli.server.log) == (
            0,
            [],
        )
        for _ in range(3):
            checked_counts.append(cli.run_json("refresh", "--if-due")["checked"])
            cli.run_ok("add-artist", "Nova", "--dry-run")
            cli.clock.time += DAY + 1
        assert checked_counts == [12, 12, 6, 0]
        cli.clock.time += 3 * DAY
        assert get_announced_titles(cli.run_json("refresh", "--if-due")) == [
            "Before Its First Check"
        ]

    def test_check_of_two_pages_completes_with_one_spare_unit(self, cli, fake_data):
        names = follow_artists(fake_data, 12)
        add_back_catalog(fake_data, names[-1], 12)
        cli.configure(FOLLOWED + "\n[quota]\nartist_albums = 14")
        assert cli.run_json("refresh")["checked"] == 12

    def test_names_beyond_the_search_budget_are_resolved_by_hourly_calls(self, cli, fake_data):
        names = json.dumps(follow_artists(fake_data, 5))
        cli.configure(f"[refresh]\nartists = {names}\n[quota]\nsearch = 3")
        assert cli.run_json("refresh")["checked"] == 3
        cli.clock.time += DAY + 1
        assert cli.run_json("refresh", "--if-due")["checked"] == 2
        assert refresh_next_week(cli)["checked"] == 5

    def test_rate_limit_between_refreshes_is_not_a_failed_refresh(self, cli, fake_data):
        follow_artists(fake_data, 9)
        cli.configure(
            f'{FOLLOWED}\n[quota]\nartist_albums = 6\n[notify]\nurls = ["{cli.server.webhook}"]'
        )
        cli.run_ok("refresh")
        cli.clock.time += DAY + 1
        cli.inject_fault(is_listing_request, create_quota_response(), 1)
        assert [cli.run("refresh", "--if-due").code for _ in range(2)] == [75, 0]
        assert len(cli.server.messages) == 1 and "failed" not in cli.run("status").out

    def test_spent_budget_picks_from_cached_catalogs(self, cli, fake_data):
        follow_artists(fake_data, 4, song_count=9)
        cli.configure(FOLLOWED + "\n[quota]\nartist_albums = 4")
        cli.run_ok("refresh")
        assert "Checked 0 of 4" in cli.run_ok("refresh")
        assert len(fake_data.liked) == 10

    @pytest.mark.parametrize("command", [("add-artist", "Nova", "--more"), ("refresh",)])
    def test_empty_listing_fails_the_run_and_is_not_cached(self, watching_cli, command):
        watching_cli.clock.time += 2 * WEEK
        watching_cli.inject_fault(is_listing_request, EMPTY_PAGE, 1)
        assert watching_cli.run(*command).code == 75
        assert len(watching_cli.get_pick_ids(*command)) == 5

    def test_artist_without_releases_does_not_stop_the_others(self, watching_cli, fake_data):
        cli, track_ids = watching_cli, fake_data.add_release("Withdrawn", "Only", 9)
        cli.run_ok("add-artist", "Withdrawn")
        withdraw_release(fake_data, track_ids)
        assert cli.run("refresh").code == 75
        result = cli.run_json("refresh")
        assert [pick["artist"] for pick in result["picks"]] == ["Nova"] * 5
        assert "Withdrawn" in result["warnings"][0]

    def test_unknown_name_is_reported_and_does_not_stop_the_others(self, cli):
        cli.configure('[refresh]\nartists = ["Zzyzx", "Nova"]')
        result = cli.run("refresh")
        assert (result.code, len(cli.fake_data.liked)) == (0, 5)
        assert "Zzyzx" in result.err


class TestTurns:
    def test_added_configured_and_followed_artists_share_the_picks(self, cli, fake_data):
        follow_artists(fake_data, 1, song_count=9)
        fake_data.add_release("Listed", "One", 9)
        cli.configure(FOLLOWED + '\nartists = ["listed", "Nova"]')
        cli.run_ok("add-artist", "Nova")
        previous_likes = dict(fake_data.liked)
        planned_picks = cli.run_json("refresh", "--dry-run")["picks"]
        assert not cli.server.get_writes()
        assert sorted(Counter(pick["artist"] for pick in planned_picks).values()) == [1, 2, 2]
        assert cli.get_pick_ids("refresh") == [pick["track_id"] for pick in planned_picks]
        assert previous_likes.items() < fake_data.liked.items()

    @pytest.mark.parametrize(("artist_count", "week_count"), [(2, 2), (15, 6)])
    def test_artists_get_equal_turns(self, cli, fake_data, artist_count, week_count):
        names = follow_artists(fake_data, artist_count, song_count=9)
        cli.configure(FOLLOWED)
        expected_counts = dict.fromkeys(names, 5 * week_count // artist_count)
        assert count_picks_by_artist(cli, week_count) == expected_counts

    def test_artist_without_a_song_left_passes_the_turn_on(self, cli, fake_data):
        names = follow_artists(fake_data, 16, song_count=1)
        fake_data.like_tracks(
            *(i for i, t in fake_data.tracks.items() if t["artists"][0]["name"] in names[:6])
        )
        cli.configure(FOLLOWED)
        assert count_picks_by_artist(cli, 2) == dict.fromkeys(names[6:], 1)
        assert "No song is left" in cli.run_ok("refresh")

    def test_removals_reduce_turns(self, watching_cli, fake_data):
        fake_data.add_release("Other", "Only", 30)
        unlike_tracks(fake_data, watching_cli.get_pick_ids("add-artist", "Other")[:3])
        counts = count_picks_by_artist(watching_cli, 2)
        assert 0 < 2 * counts["Other"] < counts["Nova"]

    def test_five_removals_mute_an_artist_until_it_is_added_again(self, watching_cli, fake_data):
        cli = watching_cli
        fake_data.add_release("Other", "Only", 30)
        unlike_tracks(fake_data, cli.get_pick_ids("add-artist", "Other"))
        publish_release(fake_data, "Other", "Lantern")
        result = refresh_next_week(cli)
        assert {pick["artist"] for pick in result["picks"]} == {"Nova"}
        assert get_announced_titles(result) == ["Lantern"]
        assert "No more picks from Other" in cli.server.messages[0]["message"]
        cli.run_ok("add-artist", "Other")
        assert count_picks_by_artist(cli, 1)["Other"] >= 2

    def test_artist_keeps_its_settings_unless_an_option_overrides_them(
        self, watching_cli, fake_data
    ):
        old_ids = fake_data.add_release("Other", "Early", 15, year=1975)
        fake_data.add_release("Other", "Late", 30, year=2005)
        watching_cli.run_ok("add-artist", "Other", "--method", "popular", "--years", "1970-1979")
        for options, expected_methods in [
            ((), {"Nova": "euclidean", "Other": "popular"}),
            (("--method", "cosine"), {"Nova": "cosine", "Other": "cosine"}),
        ]:
            picks = refresh_next_week(watching_cli, *options)["picks"]
            assert {pick["artist"]: pick["method"] for pick in picks} == expected_methods
            assert all(pick["track_id"] in old_ids for pick in picks if pick["artist"] == "Other")

    def test_removed_artist_keeps_its_songs_and_gets_no_announcement(self, watching_cli, fake_data):
        assert watching_cli.run("remove-artist", "Novaa").code == 2
        watching_cli.run_ok("remove-artist", "nova")
        publish_release(fake_data, "Nova", "Lantern")
        output = watching_cli.run_ok("refresh")
        assert "No artist is watched" in output and "Lantern" not in output
        assert len(fake_data.liked) == 5


def test_if_due_runs_once_a_week_and_a_manual_refresh_always(cli):
    cli.run_ok("add-artist", "Nova", "--count", "1")
    cli.run_ok("refresh", "--if-due", "--dry-run")
    assert cli.get_pick_ids("refresh", "--if-due")
    assert (cli.get_pick_ids("refresh", "--if-due"), cli.server.log) == ([], [])
    assert cli.get_pick_ids("refresh")
    assert refresh_next_week(cli, "--if-due")["picks"]


class TestNotifications:
    def test_digest_has_reasons_links_and_the_previous_picks(self, watching_cli, fake_data):
        watching_cli.run_ok("refresh", "--dry-run")
        removed_pick, kept_pick, *_ = watching_cli.run_json("refresh")["picks"]
        unlike_tracks(fake_data, [removed_pick["track_id"]])
        picks = refresh_next_week(watching_cli)["picks"]
        _, digest = (message["message"] for message in watching_cli.server.messages)
        assert all(pick["url"] in digest and pick["reasons"][0] in digest for pick in picks)
        assert f'"{removed_pick["title"]}" by Nova: you removed it' in digest
        assert f'"{kept_pick["title"]}" by Nova: kept' in digest

    def test_digest_over_the_length_limit_is_split(self, watching_cli, monkeypatch):
        monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 300)
        picks = watching_cli.run_json("refresh")["picks"]
        parts = [message["message"] for message in watching_cli.server.messages]
        assert max(map(len, parts)) <= 300
        assert all(pick["url"] in "\n".join(parts) for pick in picks)

    def test_failing_url_is_reported_but_never_shown(self, watching_cli):
        cli = watching_cli
        cli.configure(f'[notify]\nurls = ["{cli.server.webhook}", "s3cret"]')
        cli.inject_fault(lambda request: request.service == "hook", Response(500))
        result = cli.run("refresh")
        assert result.code == 0 and result.err.count("was not delivered") == 2
        assert "s3cret" not in result.out + result.err + (cli.home / "bot.log").read_text()

    def test_repeated_failure_is_sent_once_and_shows_in_status(self, watching_cli):
        cli = watching_cli
        cli.inject_fault(lambda request: request.service == "spotify_api", Response(503))
        for _ in range(3):
            assert cli.run("refresh", "--if-due").code == 75
            (cli.home / "cache.sqlite3").unlink(missing_ok=True)
            cli.clock.time += HOUR
        assert ["failed" in message["title"] for message in cli.server.messages] == [True]
        status = cli.run("status")
        assert status.code == 1 and "last refresh failed" in status.out
        cli.clear_fault()
        cli.run_ok("refresh", "--if-due")
        assert "All is well" in cli.run_ok("status")

    @pytest.mark.parametrize(
        "template",
        [
            'cuont = 3\n[notify]\nurls = ["{url}"]',
            'count = = 3\n[notify]\nurls = [\n  # "{url}/old",\n  "{url}",\n]',
            "[notify]\nurls = [“{url}”]",
            "notify.urls = ['{url}'",
        ],
    )
    def test_invalid_config_is_notified_and_clears_once_corrected(self, cli, template):
        cli.run_ok("refresh")
        cli.configure(template.format(url=cli.server.webhook))
        assert cli.run("refresh", "--if-due").code == 1
        assert [request.service for request in cli.server.log] == ["hook"]
        assert "config.toml" in cli.server.messages[0]["message"]
        cli.configure()
        cli.run_ok("refresh", "--if-due")
        cli.run_ok("status")

    def test_missing_ledger_is_notified_once(self, watching_cli):
        (watching_cli.home / "ledger.sqlite3").unlink()
        assert [watching_cli.run("refresh", "--if-due").code for _ in range(2)] == [1, 1]
        [message] = watching_cli.server.messages
        assert "ledger" in message["message"]

    def test_manual_refresh_before_a_login_is_not_a_failed_refresh(self, logged_out_cli):
        cli = logged_out_cli
        taste_path = cli.write_track_table("taste.csv", cli.fake_data.top["long_term"])
        assert cli.run("refresh", "--taste", taste_path).code == 77
        cli.login()
        cli.run_ok("status")


def test_unwritable_log_gives_one_warning(watching_cli):
    (watching_cli.home / "bot.log").unlink(missing_ok=True)
    (watching_cli.home / "bot.log").mkdir()
    result = watching_cli.run("refresh")
    assert (result.code, result.err.count("Could not write the log")) == (0, 1)
    assert "Traceback" not in result.err


def test_configured_name_keeps_its_artist_after_rename_and_cache_loss(cli, fake_data):
    cli.configure('[refresh]\nartists = ["Nova"]')
    cli.run_ok("refresh")
    fake_data.rename_artist("Nova", "Supernova")
    fake_data.add_release(fake_data.add_artist("Nova", namesake=1), "Other", 10)
    (cli.home / "cache.sqlite3").unlink()
    pick_ids = {pick["track_id"] for pick in refresh_next_week(cli)["picks"]}
    assert len(pick_ids) == 5 and pick_ids <= set(cli.nova_ids)
    assert [artist["picks"] for artist in cli.run_json("artists")["artists"]] == [10]


def test_empty_followed_list_is_accepted_only_after_24_hours(cli, fake_data):
    cli.configure(FOLLOWED)
    cli.run_ok("refresh")  # a list that was never filled is no fault
    fake_data.followed.append(fake_data.add_artist("Nova")["id"])
    refresh_next_week(cli)
    fake_data.followed.clear()
    cli.clock.time += WEEK
    assert cli.run("refresh", "--if-due").code == 75
    cli.clock.time += DAY
    assert cli.run_json("refresh", "--if-due")["watched"] == 0


def test_emptying_destination_every_week_mutes_artist(watching_cli, fake_data):
    pick_counts = []
    for _ in range(3):
        fake_data.liked.clear()
        pick_counts.append(len(refresh_next_week(watching_cli)["picks"]))
    assert pick_counts == [5, 0, 0]
    assert not any(": kept" in message["message"] for message in watching_cli.server.messages)


def test_review_of_refresh_prompts_once_for_each_pick(watching_cli, fake_data):
    with (
        patch("bot.cli.console.Console.is_interactive", return_value=True),
        patch("bot.cli.console.Console.read_answer", side_effect=["r", *"kkkkk"]) as read_answer,
    ):
        assert len(refresh_next_week(watching_cli, "--review")["picks"]) == 5
    assert (read_answer.call_count, len(fake_data.liked)) == (6, 10)


def test_hourly_retries_back_off_during_write_outage(watching_cli, fake_data):
    fake_data.add_old_likes(12)
    fake_data.add_release("Nova", "Box", 60)
    watching_cli.clock.time += 8 * DAY
    watching_cli.inject_fault(lambda request: request.is_write, Response(503))
    write_count = 0
    for _ in range(24):
        assert watching_cli.run("refresh", "--if-due").code == 75
        write_count += len(watching_cli.server.get_writes())
        watching_cli.clock.time += HOUR
    assert write_count == 5
    watching_cli.clear_fault()
    watching_cli.clock.time += DAY
    assert len(watching_cli.get_pick_ids("refresh", "--if-due")) == 5
