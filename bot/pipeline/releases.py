"""When an artist's releases are checked, and which of them count as new. No I/O."""

import zlib
from collections.abc import Iterable, Sequence

from bot.clock import DAY, WEEK, format_date
from bot.model import Release
from bot.store.releases import ReleaseCheck, ReleaseState

# A release can appear on Spotify this long after its date and still be new.
MAX_BACKDATING_SECONDS = 90 * DAY
# A day under a week, so that downtime or a rate limit does not make a check late.
CHECK_INTERVAL_SECONDS = 6 * DAY
# Over a week, so that a short watch list is checked only if its refresh did not reach an artist.
CATCH_UP_INTERVAL_SECONDS = 8 * DAY
OVERDUE_CHECK_SECONDS = 9 * DAY
FIRST_PAGE_INTERVAL_SECONDS = 12 * WEEK  # within MAX_BACKDATING_SECONDS
MAX_FIRST_PAGE_ARTIST_COUNT = 10
RESERVE_DIVISOR = 7
# One refresh checks a short watch list with this share of the budget, and reads catalogs too.
SHORT_LIST_BUDGET_SHARE = 2 / 3


def get_reserved_units(daily_budget: int) -> int:
    """Return the part of `daily_budget` that checks leave for catalogs and other commands."""
    return daily_budget // RESERVE_DIVISOR


def sort_checks(checks: Iterable[ReleaseCheck]) -> list[ReleaseCheck]:
    """Return `checks` with the longest wait first."""
    return sorted(checks, key=lambda check: check.attempted_at or 0)


def find_due_checks(
    checks: Sequence[ReleaseCheck], daily_budget: int, now: float
) -> list[ReleaseCheck]:
    """Return those of `checks` that cannot wait for the next refresh, longest wait first."""
    is_short_list = len(checks) <= SHORT_LIST_BUDGET_SHARE * daily_budget
    interval = CATCH_UP_INTERVAL_SECONDS if is_short_list else CHECK_INTERVAL_SECONDS
    # abs(): a timestamp from a clock that was far ahead must not suspend the checks.
    return sort_checks(
        check for check in checks if abs(now - (check.attempted_at or 0)) >= interval
    )


def find_overdue_checks(checks: Iterable[ReleaseCheck], now: float) -> list[ReleaseCheck]:
    return sort_checks(
        check
        for check in checks
        if now - (check.attempted_at or check.watched_since) > OVERDUE_CHECK_SECONDS
    )


def needs_first_page(check: ReleaseCheck, artist_count: int, now: float) -> bool:
    """Return whether to spend an extra request on the artist's newest albums.

    On a watch list of many artists that happens periodically, staggered by id.
    """
    period = FIRST_PAGE_INTERVAL_SECONDS
    phase = zlib.crc32(check.artist.id.encode()) % period
    is_next_period = (now + phase) // period != ((check.checked_at or now) + phase) // period
    return artist_count <= MAX_FIRST_PAGE_ARTIST_COUNT or is_next_period


def is_recent(release: Release, check: ReleaseCheck) -> bool:
    """Return whether `release` is dated late enough to have appeared since `check`.

    A year or a month counts as its last day, and a missing date as recent.
    """
    cutoff = format_date((check.checked_at or check.watched_since) - MAX_BACKDATING_SECONDS)
    return release.release_date >= cutoff[: len(release.release_date)]


def get_initial_state(release: Release, check: ReleaseCheck) -> ReleaseState:
    """Return the state of a recent `release` that the previous `check` did not know.

    Without a previous check, only a release dated after the watch began can be new.
    """
    is_baseline = check.checked_at is None and release.release_date <= format_date(
        check.watched_since
    )
    is_known = is_baseline or release.group == "compilation"
    return ReleaseState.KNOWN if is_known else ReleaseState.UNCLASSIFIED
