"""Real processes, on the real clock."""

import re
import signal
import socket
import subprocess
import sys
import time

import pytest
import requests

from bot.clock import Clock
from tests.support.cli_runner import CliRunner, follow_redirect


@pytest.fixture
def cli(tmp_path):
    with CliRunner(tmp_path / "home", Clock()) as cli:
        cli.fake_data.populate_top_lists()
        cli.fake_data.add_release("Nova", "Debut", 20)
        cli.configure(f'[notify]\nurls = ["{cli.server.webhook}"]\n[refresh]\nartists = ["Nova"]')
        cli.login()
        yield cli


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_scheduler_runs_refresh_notifies_and_stops(cli):
    with cli.start("schedule", "run") as process:
        try:
            wait_until(lambda: cli.server.messages)
        finally:
            process.terminate()
        out, err = process.communicate(timeout=60)
    assert (process.returncode, err, len(cli.fake_data.liked)) == (0, "", 5)
    assert "Stopped." in out and "open.spotify.com" in cli.server.messages[0]["message"]


def test_concurrent_runs_save_once_and_keep_token(cli):
    cli.server.spotify.rotates_refresh_tokens = True
    cli.server.spotify.access.clear()
    processes = [cli.start("refresh", "--if-due") for _ in range(2)]
    for process in processes:
        process.communicate(timeout=90)
    assert sorted(process.returncode for process in processes) in ([0, 0], [0, 75])
    assert len(cli.fake_data.liked) == 5
    cli.server.spotify.access.clear()
    assert len(cli.get_pick_ids("refresh")) == 5


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
def test_signal_during_write_keeps_undo_exact(cli, signal_number):
    def kill_on_write(request):
        if request.is_write:
            process.send_signal(signal_number)
            process.wait(60)

    cli.server.fault = kill_on_write
    process = cli.start("add-artist", "Nova")
    _, err = process.communicate(timeout=90)
    wait_until(lambda: cli.fake_data.liked)
    assert "Traceback" not in err and process.returncode in (-9, 130)
    cli.clear_fault()
    cli.run_ok("add-artist", "Nova")
    assert len(cli.fake_data.liked) == 5
    cli.run_ok("undo")
    assert not cli.fake_data.liked


def test_login_receives_browser_redirect(cli):
    with socket.socket() as probe_socket:
        probe_socket.bind(("127.0.0.1", 0))
        port = probe_socket.getsockname()[1]
    cli.configure(f'[login]\nredirect_uri = "http://127.0.0.1:{port}/callback"')
    cli.run_ok("logout")
    cli.env["BROWSER"] = "true"
    with cli.start("login") as process:
        url = next(line for line in process.stdout if "/authorize" in line).strip()

        def is_other_path_rejected():
            try:
                return requests.get(f"http://127.0.0.1:{port}/favicon.ico").status_code == 404
            except requests.ConnectionError:
                return False

        wait_until(is_other_path_rejected)
        assert "close this tab" in requests.get(follow_redirect(url)).text
        assert "Logged in" in process.communicate(timeout=60)[0]


@pytest.mark.parametrize(
    "command",
    [
        ["--help"],
        ["history"],
        ["status"],
        ["artists"],
        ["config", "get", "count"],
        ["refresh", "--if-due"],
    ],
)
def test_quick_commands_import_no_heavy_library(cli, command):
    cli.run_ok("refresh")
    cli.env["PYTHONPROFILEIMPORTTIME"] = "1"
    _, imports = cli.start(*command).communicate(timeout=60)
    assert "typer" in imports
    assert not re.search(
        r"\| +(numpy|pandas|requests|spotipy|rich|apprise|pydantic)$", imports, re.MULTILINE
    )


def test_repeated_dry_run_imports_no_statistics_library(cli):
    cli.run_ok("add-artist", "Nova", "--dry-run")
    cli.env["PYTHONPROFILEIMPORTTIME"] = "1"
    out, imports = cli.start("add-artist", "Nova", "--dry-run").communicate(timeout=60)
    assert "Dry run" in out
    assert not re.search(
        r"\| +(pandas|scipy|sklearn|statsmodels|pydantic|redis)$", imports, re.MULTILINE
    )


def test_demo_needs_no_login_and_writes_no_file(tmp_path):
    command = [sys.executable, "-m", "bot", "demo"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (process.returncode, process.stderr, list(tmp_path.iterdir())) == (0, "", [])
    assert (
        "invented" in process.stdout and " 5. " in process.stdout and "\x1b" not in process.stdout
    )
