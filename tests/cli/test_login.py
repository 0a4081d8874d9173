import json
import stat

import pytest

from bot.clock import HOUR
from tests.support.responses import Response


def read_token(cli):
    return json.loads((cli.home / "token.json").read_text())


def test_first_login_prints_instructions_and_stores_client_id(logged_out_cli):
    logged_out_cli.env["SPOTIPY_CLIENT_ID"] = ""
    result = logged_out_cli.run("login", "--no-browser", input_text="b" * 32 + "\n")
    assert result.code == 0
    assert result.out.index("Premium") < result.out.index("dashboard")
    assert (logged_out_cli.home / ".env").read_text() == f"SPOTIPY_CLIENT_ID={'b' * 32}\n"


@pytest.mark.parametrize(
    "redirect_url", ["hello", "http://127.0.0.1/?code=x&state=other", "/?error=access_denied"]
)
def test_invalid_redirect_url_keeps_previous_token(cli, redirect_url):
    previous_token = read_token(cli)
    assert cli.run("login", "--no-browser", input_text=redirect_url + "\n").code == 77
    assert read_token(cli) == previous_token


@pytest.mark.parametrize("command", [("add-artist", "Nova"), ("refresh",), ("undo",), ("profile",)])
def test_commands_without_token_exit_77_without_request(logged_out_cli, command):
    result = logged_out_cli.run(*command, "--json")
    assert (result.code, logged_out_cli.server.log) == (77, [])
    assert "bot login" in json.loads(result.out)["error"]


def test_login_stores_granted_scopes(cli):
    assert "playlist-read-collaborative" in read_token(cli)["scope"].split()


def test_token_stays_in_private_file_and_spotify_requests(cli):
    cli.run_ok("add-artist", "Nova", "--method", "content")
    token = read_token(cli)["access_token"]
    assert {r.service for r in cli.server.log if token in str(r.headers)} == {"spotify_api"}
    for file in set(cli.home.iterdir()) - {cli.home / "config.toml"}:
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert (token.encode() in file.read_bytes()) == (file.name == "token.json")


def test_http_redirect_is_not_followed(cli):
    redirect = Response(302, "", {"Location": cli.server.url + "/elsewhere"})
    cli.inject_fault(lambda request: request.service == "spotify_api", redirect)
    assert cli.run("profile").code == 1
    assert not cli.server.get_requests("elsewhere")


def test_refresh_response_without_refresh_token_keeps_stored_one(cli):
    previous_token = read_token(cli)
    cli.server.spotify.access.clear()
    cli.run_ok("profile")
    assert read_token(cli)["refresh_token"] == previous_token["refresh_token"]
    assert read_token(cli)["access_token"] != previous_token["access_token"]


def test_503_from_token_endpoint_keeps_token(cli):
    previous_token = read_token(cli)
    cli.clock.time += 2 * HOUR
    cli.inject_fault(lambda request: request.service == "spotify_accounts", Response(503))
    assert (cli.run("profile").code, read_token(cli)) == (75, previous_token)


def test_expired_login_exits_77(cli):
    cli.server.spotify.refresh.clear()
    cli.server.spotify.access.clear()
    assert cli.run("profile").code == cli.run("status").code == 77


def test_accounts_have_separate_records(cli, fake_data):
    pick_ids = cli.get_pick_ids("add-artist", "Nova")
    fake_data.account = "second"
    cli.login()
    assert (cli.run_json("history")["runs"], cli.run_json("status")["watched"]) == ([], [])
    assert "Nothing to undo" in cli.run_ok("undo")
    fake_data.account = "first"
    cli.login()
    assert [song["track_id"] for song in cli.run_json("undo")["removed"]] == pick_ids


def test_logout_clears_cache_and_purge_deletes_all_data(cli, fake_data):
    [liked_id] = fake_data.add_old_likes(1)
    cli.run_ok("add-artist", "Nova")
    cli.run_ok("logout")
    cache_content = (cli.home / "cache.sqlite3").read_bytes()
    for track_id in (liked_id, *fake_data.top["long_term"]):
        assert track_id.encode() not in cache_content
    assert cli.run_json("history")["runs"] and cli.run("refresh").code == 77
    (cli.home / ".env").write_text("SPOTIPY_CLIENT_ID=x\n")
    cli.run_ok("logout", "--purge")
    assert [file.name for file in cli.home.iterdir()] == ["config.toml"]
