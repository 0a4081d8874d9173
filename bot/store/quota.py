"""Spotify's quota: the units spent in the last 24 hours, and the active rate limits.

The quota belongs to the developer's app, not to one account. It is stored in the ledger so that
deleting the cache cannot lead to a rate limit.
"""

import sqlite3
from collections.abc import Mapping

from bot.clock import DAY, MINUTE, Clock, format_timestamp
from bot.errors import QuotaExhaustedError, RateLimitError

TIMER_JITTER_SECONDS = 5 * MINUTE


class QuotaTracker:
    def __init__(
        self, database: sqlite3.Connection, clock: Clock, budgets: Mapping[str, int]
    ) -> None:
        self._database = database
        self._clock = clock
        self._budgets = budgets

    def get_rate_limits(self) -> dict[str, float]:
        """Return the end time of each active rate limit, by bucket."""
        query = "SELECT bucket, until FROM bans WHERE until > ?"
        return dict(self._database.execute(query, (self._clock.now(),)))

    def record_rate_limit(self, bucket: str, seconds: float) -> RateLimitError:
        """Suspend requests to `bucket` for `seconds`, and return the error to raise."""
        until = self._clock.now() + seconds
        with self._database:
            self._database.execute("INSERT OR REPLACE INTO bans VALUES (?, ?)", (bucket, until))
        return _create_rate_limit_error(bucket, until)

    def get_remaining_units(self, bucket: str) -> int:
        """Return the unspent units of the daily budget for `bucket`."""
        return max(
            self._budgets[bucket] - sum(units for units, _ in self._get_recent_spending(bucket)), 0
        )

    def has_spare_units(self, bucket: str, reserved_units: int) -> bool:
        """Return whether a request to `bucket` leaves `reserved_units`, at most minutes later.

        Otherwise an hourly call that starts seconds earlier than yesterday's would lose an hour.
        """
        cutoff = self._clock.now() - DAY + TIMER_JITTER_SECONDS
        spending = self._get_recent_spending(bucket)
        spent_units = sum(units for units, spent_at in spending if spent_at > cutoff)
        return spent_units + reserved_units < self._budgets[bucket]

    def spend_units(self, bucket: str, units: int) -> None:
        """Record a request of `units` to `bucket`, or raise if it must not be sent."""
        if until := self.get_rate_limits().get(bucket):
            raise _create_rate_limit_error(bucket, until)
        if bucket not in self._budgets:
            return
        now = self._clock.now()
        if units > self.get_remaining_units(bucket):
            last_spent_at = max(
                (spent_at for _, spent_at in self._get_recent_spending(bucket)), default=now
            )
            raise QuotaExhaustedError(
                f"Stopped before Spotify's daily quota could run out (quota.{bucket} is "
                f"{self._budgets[bucket]} a day). Progress is cached: run this again after "
                f"{format_timestamp(last_spent_at + DAY)} to resume."
            )
        with self._database:
            self._database.execute("DELETE FROM spending WHERE at <= ?", (now - DAY,))
            self._database.execute("INSERT INTO spending VALUES (?, ?, ?)", (bucket, units, now))

    def _get_recent_spending(self, bucket: str) -> list[tuple[int, float]]:
        query = "SELECT units, at FROM spending WHERE bucket = ? AND at > ?"
        return self._database.execute(query, (bucket, self._clock.now() - DAY)).fetchall()


def _create_rate_limit_error(bucket: str, until: float) -> RateLimitError:
    return RateLimitError(
        f"Spotify's quota for {bucket.replace('_', ' ')} is used up until "
        f"{format_timestamp(until)}. "
        "Progress is cached: run this again after that."
    )
