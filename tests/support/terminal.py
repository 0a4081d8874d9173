"""Runs the bot as a real process on a pseudo-terminal."""

import os
import re
import select
import subprocess
import time

import pytest

from tests.support.cli_runner import COMMAND

pty = pytest.importorskip("pty")
TIMEOUT_SECONDS = 120


class Terminal:
    def __init__(self, cli, *args, **environment):
        self._master, slave = pty.openpty()
        environment = os.environ | cli.env | {"TERM": "xterm", "COLUMNS": "80"} | environment
        self.process = subprocess.Popen(
            [*COMMAND, *map(str, args)], stdin=slave, stdout=slave, stderr=slave, env=environment
        )
        os.close(slave)
        self._data, self._position = b"", 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    @property
    def output(self):
        """All that was printed, without escape sequences."""
        return re.sub(r"\x1b\[[\d;?]*[A-Za-z]|\r", "", self._data.decode(errors="replace"))

    def read_until(self, text):
        """Return the output since the last call, up to and including `text`."""
        while (index := self.output.find(text, self._position)) < 0:
            assert self._read_chunk(), f"{text!r} was not printed:\n{self.output}"
        start, self._position = self._position, index + len(text)
        return self.output[start : self._position]

    def send_line(self, text):
        os.write(self._master, f"{text}\n".encode())

    def wait_for_exit(self):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while self._read_chunk():
            assert time.monotonic() < deadline
        return self.process.wait(TIMEOUT_SECONDS)

    def _read_chunk(self):
        assert select.select([self._master], [], [], TIMEOUT_SECONDS)[0], self.output
        try:
            chunk = os.read(self._master, 65536)
        except OSError:  # Linux reports the end of the output as EIO
            return False
        self._data += chunk
        return bool(chunk)
