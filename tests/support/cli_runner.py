"""Runs the bot against the fake services: in process with a fake clock, or as a subprocess."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import requests

from bot.cli import app
from bot.clock import Clock
from tests.support.fake_data import FakeData
from tests.support.server import BASES, Server

SHARED_DATA_DIRECTORY = Path(__file__).parents[3] / "shared" / "data"
COMMAND = [sys.executable, "-m", "bot"]


class FakeClock(Clock):
    def __init__(self, start="2027-01-04T12:00:00+00:00"):
        self.time = datetime.fromisoformat(start).timestamp()
        self.slept = 0

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds
        self.slept += seconds


class Result(NamedTuple):
    code: int
    out: str
    err: str


class BrowserInput(io.StringIO):
    """Standard input that requests the printed authorization URL and returns its redirect URL."""

    def __init__(self, output, input_text=""):
        super().__init__(input_text)
        self._output = output

    def readline(self):
        url = re.search(r"http\S+/authorize\S+", self._output.getvalue())
        return super().readline() or (follow_redirect(url[0]) if url else "")


def follow_redirect(url):
    return requests.get(url, allow_redirects=False, timeout=5).headers["Location"]


class CliRunner(ExitStack):
    def __init__(self, home, clock=None):
        super().__init__()
        self.home, self.clock = Path(home), clock or FakeClock()
        self.fake_data = FakeData(self.clock)
        self.server = Server(self.fake_data)
        self.callback(self.server.close)
        self.env = {
            "BOT_HOME": str(home),
            "XDG_CONFIG_HOME": str(self.home / "xdg"),
            "SPOTIPY_CLIENT_ID": "a" * 32,
            "BOT_NOTIFY_URLS": "",
            "no_proxy": "127.0.0.1",
        }
        self.configure()

    def configure(self, settings="", pace=0):
        url_lines = "".join(f'{name} = "{self.server.url}{base}"\n' for name, base in BASES.items())
        self.home.mkdir(exist_ok=True)
        text = f"{settings}\n[services]\npace = {pace}\n{url_lines}"
        (self.home / "config.toml").write_text(text, "utf-8")

    def run(self, *args, input_text=""):
        self.server.log.clear()
        out, err = io.StringIO(), io.StringIO()
        with (
            patch.dict(os.environ, self.env),
            patch("bot.cli.invocation.clock", self.clock),
            patch("sys.stdin", BrowserInput(out, input_text)),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                app([str(arg) for arg in args], prog_name="bot")
            except SystemExit as exit_error:
                return Result(exit_error.code, out.getvalue(), err.getvalue())

    def run_ok(self, *args):
        result = self.run(*args)
        assert result.code == 0, result.err
        return result.out

    def run_json(self, *args):
        return json.loads(self.run_ok(*args, "--json"))

    def get_pick_ids(self, *args):
        return [pick["track_id"] for pick in self.run_json(*args)["picks"]]

    def get_pick_titles(self, *args):
        return [pick["title"] for pick in self.run_json(*args)["picks"]]

    def login(self):
        self.run_ok("login", "--no-browser")

    def start(self, *args, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
        environment = os.environ | self.env
        return subprocess.Popen([*COMMAND, *args], env=environment, text=True, **pipes | options)

    def inject_fault(self, matches, response, times=10**9, applied=False):
        """Send `response` for the next requests that match; with `applied`, after serving them."""
        remaining_faults = iter(range(times))

        def fault(request):
            if matches(request) and next(remaining_faults, None) is not None:
                if applied:
                    self.server.serve(request)
                return response

        self.server.fault = fault

    def clear_fault(self):
        self.server.fault = lambda request: None

    def write_track_table(self, name, ids):
        """Write the tracks `ids` to the track table `name` in the home directory."""
        fake_data = self.fake_data
        rows = [
            {"track_id": id_, "title": track["name"], "artist": track["artists"][0]["name"]}
            | {"album": track["album"]["name"], "popularity": fake_data.popularity.get(id_)}
            | fake_data.features.get(id_, {})
            for id_ in ids
            for track in [fake_data.tracks[id_]]
        ]
        return write_csv(self.home / name, rows)


def write_csv(path, rows, **options):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, [*{name: 0 for row in rows for name in row}], **options)
        writer.writeheader()
        writer.writerows(rows)
    return path


class Crash(BaseException):
    """Simulates the termination of the process. The bot must not catch it."""


def crash_on_request(matches, applied):
    """Raise Crash at the first matching request: after sending it if `applied`, else before."""
    send = requests.Session.send

    def send_or_crash(session, request, **options):
        if not matches(request):
            return send(session, request, **options)
        if applied:
            send(session, request, **options)
        raise Crash

    return patch("requests.Session.send", send_or_crash)
