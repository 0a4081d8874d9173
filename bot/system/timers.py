"""The operating system's timer, which calls `refresh --if-due` every hour."""

import os
import shlex
import sys
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bot.errors import BotError
from bot.paths import APP_NAME, Paths, write_private_file

# -P keeps a directory called "bot" in the working directory from being run instead.
REFRESH_COMMAND = (sys.executable, "-P", "-m", "bot", "refresh", "--if-due")
_PATH_VARIABLES = ("BOT_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
_START_MINUTE = 7
_SET_HOME_SCRIPT = "import os, sys; os.environ['BOT_HOME'] = sys.argv.pop(1); import bot.__main__"

Command = Sequence[str]


class Timer(NamedTuple):
    files: dict[Path, str]
    enable_commands: list[Command]
    disable_commands: list[Command]
    encoding: str = "utf-8"

    def is_installed(self) -> bool:
        return all(path.exists() for path in self.files)

    def install(self) -> None:
        self.remove()
        for path, content in self.files.items():
            write_private_file(path, content.encode(self.encoding))
        for command in self.enable_commands:
            if error_message := _run_command(command):
                self.remove()
                raise BotError(
                    f"`{shlex.join(command)}` failed ({error_message}), so no timer was set. Run "
                    "`bot schedule run` instead, or have cron call `bot refresh --if-due` hourly."
                )

    def remove(self) -> None:
        if not any(path.exists() for path in self.files):
            return
        for command in self.disable_commands:
            _run_command(command)
        for path in self.files:
            path.unlink(missing_ok=True)


def create_timer(paths: Paths, platform: str = sys.platform) -> Timer:
    environment = {name: os.environ[name] for name in _PATH_VARIABLES if os.environ.get(name)}
    # Each home has a timer of its own, so that removing one leaves the others.
    name = (
        f"{APP_NAME}-{zlib.crc32(bytes(paths.data_directory)):08x}"
        if "BOT_HOME" in environment
        else APP_NAME
    )
    if platform == "darwin":
        return _create_launchd_timer(name, environment)
    return (
        _create_windows_timer(name, environment, paths)
        if platform == "win32"
        else _create_systemd_timer(name, environment)
    )


def _create_systemd_timer(name: str, environment: dict[str, str]) -> Timer:
    def quote_argument(word: str) -> str:
        escapes = {"\\": "\\\\", '"': '\\"', "%": "%%", "\n": "\\n"}
        return f'"{word.translate(str.maketrans(escapes))}"'

    environment_lines = "".join(
        f"Environment={quote_argument(f'{k}={v}')}\n" for k, v in environment.items()
    )
    service = (
        "[Unit]\nDescription=Weekly refresh of library-bot\n\n"
        f"[Service]\nType=oneshot\nTimeoutStartSec=3h\n{environment_lines}"
        f"ExecStart={quote_argument(REFRESH_COMMAND[0])} {' '.join(REFRESH_COMMAND[1:])}\n"
    )
    timer = (
        "[Unit]\nDescription=Run library-bot's refresh when it is due\n\n"
        f"[Timer]\nOnCalendar=*-*-* *:{_START_MINUTE:02}:00\nPersistent=true\n\n"
        "[Install]\nWantedBy=timers.target\n"
    )
    unit_directory = (
        Path(environment.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"
    )
    systemctl = ["systemctl", "--user"]
    return Timer(
        {unit_directory / f"{name}.service": service, unit_directory / f"{name}.timer": timer},
        [[*systemctl, "daemon-reload"], [*systemctl, "enable", "--now", f"{name}.timer"]],
        [[*systemctl, "disable", "--now", f"{name}.timer"]],
    )


def _create_launchd_timer(name: str, environment: dict[str, str]) -> Timer:
    import plistlib

    agent = {
        "Label": name,
        "ProgramArguments": REFRESH_COMMAND,
        "EnvironmentVariables": environment,
        "StartCalendarInterval": {"Minute": _START_MINUTE},
        "RunAtLoad": True,
    }
    path, domain = Path.home() / "Library" / "LaunchAgents" / f"{name}.plist", f"gui/{os.getuid()}"
    return Timer(
        {path: plistlib.dumps(agent).decode()},
        [["launchctl", "bootstrap", domain, str(path)]],
        [["launchctl", "bootout", f"{domain}/{name}"]],
    )


def _create_windows_timer(name: str, environment: dict[str, str], paths: Paths) -> Timer:
    from html import escape
    from subprocess import list2cmdline

    # python.exe and cmd.exe would each open a console window.
    program = f'"{Path(REFRESH_COMMAND[0]).with_name("pythonw.exe")}"'
    arguments = list2cmdline(REFRESH_COMMAND[1:])
    if home := environment.get("BOT_HOME"):  # a task cannot set variables itself
        arguments = list2cmdline(["-P", "-c", _SET_HOME_SCRIPT, home, *REFRESH_COMMAND[-2:]])
    task = f"""<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><TimeTrigger>
    <Repetition><Interval>PT1H</Interval></Repetition>
    <StartBoundary>2020-01-01T00:{_START_MINUTE:02}:00</StartBoundary>
  </TimeTrigger></Triggers>
  <Settings>
    <StartWhenAvailable>true</StartWhenAvailable>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
  </Settings>
  <Actions><Exec>
    <Command>{escape(program, False)}</Command>
    <Arguments>{escape(arguments, False)}</Arguments>
  </Exec></Actions>
</Task>
"""
    path = paths.data_directory / f"{name}.xml"
    return Timer(
        {path: task},
        [["schtasks", "/Create", "/F", "/TN", name, "/XML", str(path)]],
        [["schtasks", "/Delete", "/F", "/TN", name]],
        "utf-16",
    )


def _run_command(command: Command) -> str:
    """Return the error message of `command`, or an empty string if it succeeded."""
    import subprocess

    with suppress(FileNotFoundError, subprocess.TimeoutExpired):
        process = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        return (
            (process.stderr.strip() or f"exit code {process.returncode}")
            if process.returncode
            else ""
        )
    return f"{command[0]} is missing or timed out"
