"""The clock, which tests replace, and time constants and formats."""

import time
from datetime import datetime, tzinfo

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
HALF_YEAR = 180 * DAY


class Clock:
    def now(self) -> float:
        return time.time()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


def format_timestamp(timestamp: float, zone: tzinfo | None = None) -> str:
    """Format `timestamp` as local time in `zone`, by default this machine's."""
    return datetime.fromtimestamp(timestamp).astimezone(zone).strftime("%a %Y-%m-%d %H:%M %Z")


def format_date(timestamp: float) -> str:
    """Format `timestamp` as a local date, such as 2027-01-31."""
    return datetime.fromtimestamp(timestamp).date().isoformat()
