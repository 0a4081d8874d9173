"""`schedule`: pausing, and when `schedule run` starts a refresh."""

import sqlite3
from collections.abc import Callable
from datetime import date, datetime, time
from math import inf

from bot.clock import DAY, HOUR, MINUTE, Clock
from bot.commands.common.schedule import (
    get_due_checks,
    get_pause_end,
    is_refresh_due,
    set_pause_end,
)
from bot.errors import AuthenticationError, BotError, UsageError
from bot.runtime import Runtime

MIN_BACKOFF_SECONDS = 15 * MINUTE
MAX_BACKOFF_SECONDS = 6 * HOUR


def pause_schedule(runtime: Runtime, until: str | None, dry_run: bool) -> float:
    """Pause until the start of the date `until`, or indefinitely. Return the end time."""
    pause_end = inf
    if until is not None:
        try:
            day = date.fromisoformat(until.strip())
            pause_end = datetime.combine(day, time.min, runtime.config.schedule.zone).timestamp()
        except ValueError:
            raise UsageError(f'--until: "{until}" is not a date such as 2027-08-31.') from None
        if pause_end <= runtime.clock.now():
            raise UsageError(f"--until: {day} is not in the future. Give a later date.")
    if not runtime.ledger.account:
        raise AuthenticationError("There is no refresh to pause before a login. Run `bot login`.")
    if not dry_run:
        set_pause_end(runtime.ledger, pause_end)
    return pause_end


def resume_schedule(runtime: Runtime, dry_run: bool) -> bool:
    """End the pause, and return whether there was one."""
    now = runtime.clock.now()
    was_paused = now < get_pause_end(runtime.ledger)
    if was_paused and not dry_run:
        set_pause_end(runtime.ledger, now)
    return was_paused


class RefreshTrigger:
    """Call `poll_schedule` often. `run_refresh` returns the exit code of `refresh --if-due`."""

    def __init__(
        self, open_runtime: Callable[[], Runtime], clock: Clock, run_refresh: Callable[[], int]
    ) -> None:
        self._open_runtime = open_runtime
        self._clock = clock
        self._run_refresh = run_refresh
        self._started_at = clock.now()
        self._backoff_seconds = 0

    def poll_schedule(self) -> None:
        elapsed_seconds = abs(self._clock.now() - self._started_at)
        if elapsed_seconds >= self._backoff_seconds and self._has_work(elapsed_seconds):
            self._started_at = self._clock.now()
            backoff = min(max(2 * self._backoff_seconds, MIN_BACKOFF_SECONDS), MAX_BACKOFF_SECONDS)
            self._backoff_seconds = backoff if self._run_refresh() else 0

    def _has_work(self, elapsed_seconds: float) -> bool:
        if elapsed_seconds >= DAY:  # so that the warning of the login's expiry is on time
            return True
        try:
            with self._open_runtime() as runtime:
                return is_refresh_due(runtime) or bool(
                    elapsed_seconds >= HOUR and get_due_checks(runtime)
                )
        except BotError, OSError, sqlite3.Error:
            return True  # the refresh gets the same error, and reports it
