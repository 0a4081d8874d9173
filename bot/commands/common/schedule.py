"""What an hourly call has to do. The ledger, not a timer, says whether this week's run is done."""

from datetime import datetime, timedelta
from math import inf

from bot.config import WEEKDAYS, ScheduleSettings, parse_schedule_time
from bot.pipeline.releases import find_due_checks, get_reserved_units
from bot.runtime import Runtime
from bot.store.ledger import Ledger
from bot.store.releases import ReleaseCheck

PAUSE_KEY = "paused until"
_INDEFINITE = "resume"


def get_week_bounds(schedule: ScheduleSettings, now: float) -> tuple[float, float]:
    """Return the scheduled times before and after `now`. A DST change skips or repeats none."""
    zone, time = schedule.zone, parse_schedule_time(schedule)
    today = datetime.fromtimestamp(now, zone).date()
    day = today - timedelta((today.weekday() - WEEKDAYS.index(schedule.day)) % 7)
    previous_start, start, next_start = (
        datetime.combine(day + timedelta(weeks=weeks), time, zone).timestamp()
        for weeks in (-1, 0, 1)
    )
    return (start, next_start) if start <= now else (previous_start, start)


def get_pause_end(ledger: Ledger) -> float:
    """Return when the latest pause ends or ended: infinity if only `resume` ends it, else 0."""
    value = ledger.get_value(PAUSE_KEY)
    return inf if value == _INDEFINITE else value or 0


def set_pause_end(ledger: Ledger, timestamp: float) -> None:
    ledger.set_value(PAUSE_KEY, _INDEFINITE if timestamp == inf else timestamp)


def get_next_refresh_time(runtime: Runtime) -> float:
    """Return when the next refresh is due: a past time if it is due now, or infinity."""
    last_refresh_time = runtime.ledger.get_last_refresh_time()
    schedule, pause_end = runtime.config.schedule, get_pause_end(runtime.ledger)
    return max(
        get_week_bounds(schedule, last_refresh_time)[1] if last_refresh_time else 0, pause_end
    )


def is_refresh_due(runtime: Runtime) -> bool:
    return get_next_refresh_time(runtime) <= runtime.clock.now()


def get_due_checks(runtime: Runtime) -> list[ReleaseCheck]:
    """Return the release checks to run between refreshes: none in a pause or without quota."""
    now, quota, budget = runtime.clock.now(), runtime.quota, runtime.config.quota.artist_albums
    if (
        now < get_pause_end(runtime.ledger)
        or "artist_albums" in quota.get_rate_limits()
        or not quota.has_spare_units("artist_albums", get_reserved_units(budget))
    ):
        return []
    return find_due_checks(runtime.open_release_store().get_watched_checks(), budget, now)
