import re
import signal
import sys
import threading
import time

import pytest

from tests.support.terminal import Terminal

ADD = ("add-artist", "Nova")
PROMPT = "[q]uit?"


@pytest.fixture
def ranked_ids(logged_out_cli):
    """Logs in at the real time, which the process on the terminal uses."""
    logged_out_cli.clock.time = time.time()
    logged_out_cli.login()
    return logged_out_cli.get_pick_ids(*ADD, "--dry-run", "--count", "20")


def answer_prompts(terminal, *answers):
    """Return the id of each pick that was shown."""
    shown_ids = []
    for answer in answers:
        shown_ids += re.findall(r"track/(\w{22})", terminal.read_until(PROMPT))
        terminal.send_line(answer)
    return shown_ids


def test_review_saves_kept_picks_as_one_run_and_blocks_rejected_song(
    logged_out_cli, fake_data, ranked_ids
):
    cli = logged_out_cli
    with Terminal(cli, *ADD, "--review") as terminal:
        assert answer_prompts(terminal, "k", "r", "what?", "N", "", "a") == ranked_ids[:5]
        assert terminal.wait_for_exit() == 0
        assert "(yours " in terminal.output
    assert list(fake_data.liked) == [ranked_ids[0], *ranked_ids[3:7]]
    assert [len(run["saves"]) for run in cli.run_json("history")["runs"]] == [5]
    next_ids = cli.get_pick_ids(*ADD, "--more", "--dry-run", "--count", "20")
    assert next_ids == [ranked_ids[1], *ranked_ids[7:]]


def test_review_releases_lock_and_rechecks_library(logged_out_cli, fake_data, ranked_ids):
    cli = logged_out_cli
    with Terminal(cli, *ADD, "--review") as terminal:
        terminal.read_until(PROMPT)
        fake_data.like_tracks(ranked_ids[0], added_at="2020-01-01T00:00:00Z")
        cli.run_ok("block", f"spotify:track:{ranked_ids[1]}")
        terminal.send_line("a")
        assert terminal.wait_for_exit() == 0
        assert "Saved 3 songs" in terminal.output
    assert fake_data.liked[ranked_ids[0]] == "2020-01-01T00:00:00Z"
    assert set(fake_data.liked) == {ranked_ids[0], *ranked_ids[2:5]}


@pytest.mark.parametrize("stop", ["signal", "q", "\x04"])
def test_stopped_review_writes_nothing(logged_out_cli, ranked_ids, stop):
    cli = logged_out_cli
    with Terminal(cli, *ADD, "--review", "--playlist", "New", "--watch") as terminal:
        answer_prompts(terminal, "k", "n")
        terminal.read_until(PROMPT)
        if stop == "signal":
            terminal.process.send_signal(signal.SIGINT)
        else:
            terminal.send_line(stop)
        assert terminal.wait_for_exit() == 130
    assert not cli.server.get_writes()
    assert not cli.run_json("block")["blocks"] and not cli.run_json("history")["runs"]
    assert not cli.run_json("status")["watched"]


def test_dry_run_review_opens_song_and_stores_nothing(logged_out_cli, ranked_ids, tmp_path):
    cli, browser = logged_out_cli, tmp_path / "browser.py"
    browser.write_text("import sys; print('opened', sys.argv[1])")
    command = f"{sys.executable} {browser} %s"
    with Terminal(cli, *ADD, "--review", "--dry-run", BROWSER=command) as terminal:
        answer_prompts(terminal, "o", "n", "a")
        assert terminal.wait_for_exit() == 0
        assert f"opened https://open.spotify.com/track/{ranked_ids[0]}" in terminal.output
    assert not cli.server.get_writes() and not cli.run_json("block")["blocks"]


def test_review_without_terminal_exits_2_before_any_request(cli):
    assert (cli.run(*ADD, "--review").code, cli.server.log) == (2, [])


def test_slow_response_shows_progress_in_terminal(logged_out_cli, ranked_ids):
    is_released = threading.Event()
    logged_out_cli.server.fault = lambda request: is_released.wait(15) and None
    with Terminal(logged_out_cli, *ADD, "--dry-run") as terminal:
        terminal.read_until("Working")
        is_released.set()
        assert terminal.wait_for_exit() == 0
        assert ranked_ids[0] in terminal.output
