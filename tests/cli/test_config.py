import json
import time

import pytest

from tests.support.cli_runner import follow_redirect
from tests.support.terminal import Terminal


@pytest.mark.parametrize(
    ("key", "arguments", "expected"),
    [
        ("method", ["Blend"], "blend"),
        ("count", ["8"], 8),
        ("playlist", ['1999 "Mix"'], '1999 "Mix"'),
        ("features", ["energy,valence"], ["energy", "valence"]),
        ("refresh.artists", ["Earth, Wind & Fire", "Björk"], ["Earth, Wind & Fire", "Björk"]),
        ("refresh.artists", ['["A", "B"]'], ["A", "B"]),
        ("refresh.artists", [""], []),
        ("filters.no-explicit", ["yes"], True),
        ("filters.years", ["-1979"], "-1979"),
        ("schedule.day", ["Mon"], "monday"),
        ("services.contact", ["me@example.org"], "me@example.org"),
    ],
)
def test_set_stores_value_and_keeps_comments(logged_out_cli, key, arguments, expected):
    cli = logged_out_cli
    cli.configure("# mine\ncount = 3  # few")
    cli.run_ok("config", "set", key, *arguments)
    assert cli.run_json("config", "get", key)["value"] == expected
    text = (cli.home / "config.toml").read_text()
    assert "# mine" in text and "# few" in text and cli.server.url in text


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("metod", "blend", '"method"'),
        ("method", "blnd", '"blend"'),
        ("count", "many", "count"),
        ("filters.years", "soon", "filters.years"),
        ("corpus", "missing.csv", "does not exist"),
        ("tgram://s3cret", "x", "not a setting"),
    ],
)
def test_set_rejects_invalid_input_and_keeps_file(logged_out_cli, key, value, expected):
    path = logged_out_cli.home / "config.toml"
    content = path.read_bytes()
    result = logged_out_cli.run("config", "set", key, value)
    assert (result.code, path.read_bytes()) == (2, content)
    assert expected in result.err and "s3cret" not in result.err


def test_set_repairs_invalid_value_and_follows_symlink(logged_out_cli, tmp_path):
    path, target = logged_out_cli.home / "config.toml", tmp_path / "dotfiles.toml"
    target.write_text('method = "blnd"\r\n', "utf-16")
    path.unlink()
    path.symlink_to(target)
    logged_out_cli.run_ok("config", "set", "method", "blend")
    assert path.is_symlink() and logged_out_cli.run_ok("config", "get", "method") == "blend\n"


def test_set_creates_file_at_printed_path(logged_out_cli):
    path = logged_out_cli.home / "config.toml"
    path.unlink()
    assert logged_out_cli.run_ok("config", "path").strip() == str(path)
    logged_out_cli.run_ok("config", "set", "schedule.time", "7:30")
    assert path.read_text() == '[schedule]\ntime = "07:30"\n'


def test_notification_urls_are_never_printed(logged_out_cli):
    commands = [("set", "notify.urls", "tgram://s3cret"), ("get", "notify.urls"), ("get",)]
    for command in commands:
        assert "s3cret" not in logged_out_cli.run_ok("config", *command)
        assert "s3cret" not in json.dumps(logged_out_cli.run_json("config", *command))
    assert "s3cret" in (logged_out_cli.home / "config.toml").read_text()


@pytest.mark.parametrize(("answer", "expected"), [("2", "blend"), ("", "euclidean")])
def test_first_login_in_terminal_asks_for_method_once(logged_out_cli, answer, expected):
    cli = logged_out_cli
    cli.clock.time = time.time()
    for is_first in (True, False):
        with Terminal(cli, "login", "--no-browser") as terminal:
            words = terminal.read_until("Paste").split()
            terminal.send_line(
                follow_redirect(next(word for word in words if "/authorize" in word))
            )
            if is_first:
                terminal.read_until("Type 1 or 2")
                terminal.send_line(answer)
            assert terminal.wait_for_exit() == 0
        assert cli.run_json("config", "get", "method")["value"] == expected
        cli.run_ok("logout")
