import os
import plistlib
import shlex
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.cli.console import Console
from bot.clock import DAY, HOUR, MINUTE, WEEK
from bot.commands.common.schedule import get_week_bounds
from bot.commands.schedule import RefreshTrigger
from bot.config import WEEKDAYS, ScheduleSettings, load_config
from bot.paths import Paths
from bot.runtime import Runtime
from bot.system import timers
from tests.support.fake_releases import publish_release
from tests.support.responses import Response, create_quota_response

BERLIN = ZoneInfo("Europe/Berlin")


def create_trigger(cli, exit_codes):
    def run_refresh():
        exit_codes.append(cli.run("refresh", "--if-due").code)
        return exit_codes[-1]

    paths = Paths(cli.home, cli.home, cli.home)
    config = load_config(paths)
    return RefreshTrigger(
        lambda: Runtime(paths, config, cli.clock, Console()), cli.clock, run_refresh
    )


def test_year_with_sleep_clock_changes_and_an_expired_login(cli, fake_data):
    """02:30 on Sunday is skipped on 28 March and comes twice on 31 October."""
    fake_data.add_release("Nova", "Everything", 280)
    cli.configure(
        f'[notify]\nurls = ["{cli.server.webhook}"]\n[refresh]\nartists = ["Nova"]\n'
        '[schedule]\nday = "sunday"\ntime = "02:30"\ntimezone = "Europe/Berlin"'
    )
    trigger, notifications = create_trigger(cli, []), []
    while (now := datetime.fromtimestamp(cli.clock.time, BERLIN)).year == 2027:
        local_time = now.strftime("%m-%d %H")
        if local_time == "02-06 12":
            cli.clock.time += 3 * WEEK
        if local_time == "05-01 12":
            cli.inject_fault(
                lambda request: request.path.endswith("/albums"), create_quota_response(), 1
            )
        if local_time == "07-20 12":
            cli.login()
        trigger.poll_schedule()
        today = datetime.fromtimestamp(cli.clock.time, BERLIN).strftime("%m-%d")
        notifications += [
            (today, message["title"]) for message in cli.server.messages[len(notifications) :]
        ]
        cli.clock.time += HOUR

    sundays = [(datetime(2027, 1, 10) + timedelta(weeks=n)).strftime("%m-%d") for n in range(51)]
    asleep_days, blocked_days, logged_out_days = (
        ["02-07", "02-14", "02-21"],
        ["05-02"],
        ["07-04", "07-11", "07-18"],
    )
    # Spotify's six months are a day longer than the 180 that the bot counts on.
    on_time_days = {*sundays} - {*asleep_days, *blocked_days, *logged_out_days} | {"07-04"}
    expected = sorted([*on_time_days, "01-04", "02-27", "05-03", "07-20"])
    assert [day for day, title in notifications if "picks" in title] == expected
    assert len(fake_data.liked) == 5 * len(expected)
    assert [day for day, title in notifications if "ends soon" in title] in (["06-19"], ["06-20"])
    assert [day for day, title in notifications if "failed" in title] == ["05-02", "07-11", "07-18"]


def test_trigger_backs_off_after_a_failure(cli):
    cli.inject_fault(lambda request: request.service == "spotify_api", Response(503))
    trigger, start_times = create_trigger(cli, exit_codes := []), []
    for _ in range(24 * 12):
        trigger.poll_schedule()
        start_times += [cli.clock.time] * (len(exit_codes) - len(start_times))
        cli.clock.time += 5 * MINUTE
    intervals = [(later - earlier) / MINUTE for earlier, later in pairwise(start_times)]
    assert intervals == [15, 30, 60, 120, 240, 360, 360]


@given(
    st.datetimes(datetime(2027, 1, 1), datetime(2029, 1, 1)),
    st.sampled_from(WEEKDAYS),
    st.sampled_from(["00:00", "01:30", "02:30", "23:59"]),
    st.sampled_from(["Europe/London", "America/Santiago", "Australia/Lord_Howe", "UTC"]),
)
def test_every_time_is_in_exactly_one_week(local_time, day, time, zone):
    schedule, now = (
        ScheduleSettings(day=day, time=time, timezone=zone),
        local_time.replace(tzinfo=UTC).timestamp(),
    )
    start, end = get_week_bounds(schedule, now)
    assert start <= now < end and abs(end - start - 7 * DAY) <= HOUR
    assert get_week_bounds(schedule, start) == get_week_bounds(schedule, end - 1) == (start, end)


@pytest.fixture
def paths_with_spaces(tmp_path, monkeypatch):
    directory = tmp_path / "my 100% music"
    directory.mkdir()
    (directory / "py thon").symlink_to(timers.REFRESH_COMMAND[0])
    monkeypatch.setattr(
        timers, "REFRESH_COMMAND", (str(directory / "py thon"), *timers.REFRESH_COMMAND[1:])
    )
    monkeypatch.setenv("BOT_HOME", str(directory))
    return Paths.from_environment()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_units(paths_with_spaces, tmp_path):
    files = timers.create_timer(paths_with_spaces, "linux").files
    for path, text in files.items():
        (tmp_path / path.name).write_text(text)
    command = ["systemd-analyze", "verify", *(tmp_path / path.name for path in files)]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 0 and "library-bot" not in process.stderr


def test_launchd_agent_keeps_paths_whole(paths_with_spaces):
    [plist] = timers.create_timer(paths_with_spaces, "darwin").files.values()
    agent = plistlib.loads(plist.encode())
    assert agent["ProgramArguments"] == list(timers.REFRESH_COMMAND)
    assert agent["EnvironmentVariables"]["BOT_HOME"] == str(paths_with_spaces.data_directory)


def test_windows_task_sets_the_home_and_needs_no_console(paths_with_spaces, monkeypatch):
    [task] = timers.create_timer(paths_with_spaces, "win32").files.values()
    action = ElementTree.fromstring(task.encode("utf-16")).find(".//{*}Exec")
    program, arguments = (shlex.split(element.text) for element in action)
    assert program == [str(paths_with_spaces.data_directory / "pythonw.exe")]
    monkeypatch.delenv("BOT_HOME")
    monkeypatch.setenv("HOME", str(paths_with_spaces.data_directory / "unused"))
    # pythonw starts with no standard streams, as this does.
    command = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", sys.executable, *arguments]
    assert subprocess.run(command).returncode == 77
    assert "not logged in" in paths_with_spaces.log.read_text()


@pytest.mark.parametrize("options", [(), ("--until", "2027-02-03")])
def test_pause_is_no_fault_and_is_followed_by_one_refresh(cli, fake_data, options):
    cli.run_ok("add-artist", "Nova")
    cli.run_ok("refresh")
    cli.run_ok("schedule", "pause", "--dry-run", *options)
    assert not cli.run_json("status")["paused"]
    cli.run_ok("schedule", "pause", *options)
    publish_release(fake_data, "Nova", "Lantern")
    for _ in range(4):
        cli.clock.time += WEEK
        assert (cli.run_json("refresh", "--if-due")["paused"], cli.server.log) == (True, [])
        assert "paused until" in cli.run_ok("status")
    cli.clock.time += 3 * DAY - 4 * HOUR
    assert cli.run_json("schedule", "resume")["was_paused"] == (not options)
    assert cli.run_json("status")["due"]
    first_result, second_result = (cli.run_json("refresh", "--if-due") for _ in range(2))
    assert (len(first_result["new_releases"]), second_result["due"]) == (1, False)
    assert len(fake_data.liked) == 15


@pytest.mark.parametrize("date", ["next week", "2027-02-30", "2026-12-31", ""])
def test_pause_rejects_an_invalid_or_past_date(cli, date):
    result = cli.run("schedule", "pause", "--until", date)
    assert result.code == 2 and "--until" in result.err
    assert not cli.run_json("status")["paused"]


def install_fake_systemctl(cli, tmp_path, script):
    (tmp_path / "systemctl").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "systemctl").chmod(0o755)
    cli.env["PATH"] = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    return cli.home / "xdg" / "systemd" / "user"


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="stands in for systemctl")
class TestInstall:
    def test_install_remove_and_purge(self, cli, tmp_path):
        units = install_fake_systemctl(cli, tmp_path, f'echo "$@" >> "{tmp_path}/calls"')
        assert "refresh --if-due" in cli.run_ok("schedule", "install", "--dry-run")
        assert not units.exists() and not (tmp_path / "calls").exists()
        for command in (("schedule", "remove"), ("logout", "--purge")):
            cli.run_ok("schedule", "install")
            assert cli.run_json("status")["timer"]
            cli.run_ok(*command)
            assert not list(units.iterdir())
        assert (tmp_path / "calls").read_text().count("disable --now") == 2

    def test_failed_install_leaves_no_files(self, cli, tmp_path):
        units = install_fake_systemctl(cli, tmp_path, "echo no bus >&2; exit 1")
        result = cli.run("schedule", "install")
        assert (result.code, list(units.iterdir())) == (1, [])
        assert "no bus" in result.err and "schedule run" in result.err
