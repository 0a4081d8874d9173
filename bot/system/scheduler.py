"""The foreground scheduler. Each refresh is a process of its own, so the idle one stays small."""

import signal
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from bot.system.timers import REFRESH_COMMAND

POLL_INTERVAL_SECONDS = 20
SHUTDOWN_TIMEOUT_SECONDS = 5


class ForegroundScheduler:
    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._stop_event = threading.Event()
        self._child_lock = threading.Lock()

    def run_refresh(self) -> int:
        with self._child_lock:
            if self._stop_event.is_set():
                return 0
            self._child = subprocess.Popen(REFRESH_COMMAND, stdin=subprocess.DEVNULL)
        return self._child.wait()

    def run_until_signal(self, poll: Callable[[], None], on_ready: Callable[[], None]) -> None:
        """Call `on_ready`, then `poll` at a fixed interval until SIGTERM or SIGINT."""
        from apscheduler.schedulers.background import BackgroundScheduler

        for signal_number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(signal_number, lambda *_: self._stop_event.set())
        # A plain interval: a cron trigger drops a late job and fires twice when clocks go back.
        scheduler = BackgroundScheduler(timezone=UTC)
        scheduler.add_job(
            poll,
            "interval",
            seconds=POLL_INTERVAL_SECONDS,
            next_run_time=datetime.now(UTC),
            coalesce=True,
            misfire_grace_time=None,
        )
        scheduler._logger.disabled = True  # it warns at each poll that a refresh is still running
        on_ready()
        scheduler.start()
        while not self._stop_event.wait(1):
            pass
        with self._child_lock:
            child = self._child
        if child:
            with suppress(subprocess.TimeoutExpired):
                child.wait(SHUTDOWN_TIMEOUT_SECONDS)
            child.terminate()  # the next run resumes from the ledger
        scheduler.shutdown()
