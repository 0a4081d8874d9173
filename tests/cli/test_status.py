import json

import pytest

from bot.clock import DAY, HOUR, WEEK
from tests.support.fake_releases import follow_artists
from tests.support.responses import Response


def test_status_reports_a_stopped_refresh_and_an_expiring_login(cli):
    cli.run_ok("refresh")
    cli.clock.time += 2 * WEEK
    assert "overdue" in cli.run("status").out
    cli.clock.time += 160 * DAY
    assert "login ends" in cli.run("status").out
    cli.clock.time += 10 * DAY
    assert cli.run("status").code == 77


@pytest.mark.parametrize("settings", ["", 'artists = ["Nova"]', "followed = true"])
def test_status_fails_if_watched_artists_were_never_refreshed(cli, settings):
    cli.configure(f"[refresh]\n{settings}")
    if not settings:
        cli.run_ok("add-artist", "Nova")
    cli.clock.time += WEEK
    cli.run_ok("status")
    cli.clock.time += 53 * DAY
    result = cli.run("status")
    assert result.code == 1 and "never run" in result.out


def test_status_needs_no_refresh_without_watched_artists(cli):
    cli.clock.time += 60 * DAY
    cli.run_ok("status")


def test_status_fails_without_the_ledger(cli):
    cli.run_ok("add-artist", "Nova")
    (cli.home / "ledger.sqlite3").unlink()
    result = cli.run("status")
    assert result.code == 1 and "ledger" in result.err


def test_status_names_artists_whose_check_is_overdue(cli, fake_data):
    names = follow_artists(fake_data, 14)
    cli.configure("[refresh]\nfollowed = true\n[quota]\nartist_albums = 6")
    cli.run_ok("refresh")
    cli.clock.time += WEEK
    cli.run_ok("refresh")
    cli.clock.time += 3 * DAY
    result = cli.run("status", "--json")
    overdue_names = [artist["name"] for artist in json.loads(result.out)["overdue_artists"]]
    assert (result.code, overdue_names) == (1, names[12:] + names[:6])
    for _ in range(2):
        cli.run_ok("refresh", "--if-due")
        cli.clock.time += DAY + 1
    cli.run_ok("refresh", "--if-due")
    cli.run_ok("status")


def test_status_counts_notification_urls_without_showing_them(cli):
    cli.configure(f'[notify]\nurls = ["{cli.server.webhook}"]')
    output = cli.run_ok("status")
    assert "1 URL set" in output and "s3cret" not in output


def test_rate_limit_of_token_endpoint_is_stored(cli):
    cli.clock.time += 2 * HOUR
    response = Response(429, {}, {"Retry-After": DAY})
    cli.inject_fault(lambda request: request.service == "spotify_accounts", response, 1)
    assert cli.run("profile").code == 75
    assert (cli.run("profile").code, cli.server.log) == (75, [])
    assert cli.run("status").code == 75
    cli.clock.time += DAY + 1
    cli.run_ok("profile")
