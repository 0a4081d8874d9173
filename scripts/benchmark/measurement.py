"""Measures a process or a Python call."""

import os
import pty
import statistics
import subprocess
import sys
import time
import tracemalloc
from typing import NamedTuple

from tests.support.cli_runner import COMMAND

# A child's peak memory starts from its parent's, so a small process spawns it.
SPAWN_SCRIPT = """
import os, sys, time
start = time.perf_counter()
actions = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=actions)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, status)
"""


class Measurement(NamedTuple):
    seconds: float  # the median
    megabytes: float  # the peak
    request_count: int = 0
    spotify_request_count: int = 0  # without pages of Liked Songs


def measure_process(command, environment=None, repeat_count=1, terminal_input=None):
    """With `terminal_input`, the process runs on a pseudo-terminal and reads that text."""
    durations, peaks = [], []
    for _ in range(repeat_count):
        streams, descriptors = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE}, ()
        if terminal_input:
            descriptors = master, slave = pty.openpty()
            os.write(master, terminal_input.encode())
            streams = {"stdin": slave, "stderr": slave}
        process = subprocess.run(
            [sys.executable, "-S", "-c", SPAWN_SCRIPT, *map(str, command)],
            env=os.environ | {"TERM": "dumb"} | (environment or {}),
            stdout=subprocess.PIPE,
            text=True,
            **streams,
        )
        for descriptor in descriptors:
            os.close(descriptor)
        seconds, megabytes, status = map(float, process.stdout.split())
        if status:
            raise RuntimeError(f"{command} failed: {process.stderr}")
        durations.append(seconds)
        peaks.append(megabytes)
    return Measurement(statistics.median(durations), max(peaks))


def measure_command(cli, *args, repeat_count=1):
    """Run `bot` with `args` against the fakes of `cli`. A review keeps every pick."""
    cli.server.log.clear()
    terminal_input = "a\n" if "--review" in args else None
    result = measure_process([*COMMAND, *args], cli.env, repeat_count, terminal_input)
    spotify_count = sum(r.path != "/me/tracks" for r in cli.server.get_requests("spotify_api"))
    return result._replace(
        request_count=len(cli.server.log) // repeat_count,
        spotify_request_count=spotify_count // repeat_count,
    )


def measure_call(function, repeat_count=9):
    """The first call of `function` only warms up. Memory is what one call allocates."""
    durations = []
    for _ in range(repeat_count + 1):
        start = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start)
    tracemalloc.start()
    function()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return Measurement(statistics.median(durations[1:]), peak_bytes / 2**20)
