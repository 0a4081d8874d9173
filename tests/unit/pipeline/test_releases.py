from datetime import datetime

import pytest

from bot.clock import WEEK
from bot.model import Artist, Release
from bot.pipeline.releases import is_recent, needs_first_page
from bot.store.releases import ReleaseCheck

NOW = datetime(2027, 2, 15, 12).timestamp()


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("2026-11-17", True),
        ("2026-11-16", False),
        ("2026-11", True),
        ("2026-10", False),
        ("2026", True),
        ("2025", False),
        ("0000", False),
        ("", True),
    ],
)
def test_is_recent_accepts_every_date_precision(date, expected):
    check = ReleaseCheck(Artist("a", "A"), 0, checked_at=NOW)
    assert is_recent(Release("", "", "single", None, date), check) == expected


def test_first_page_is_read_once_in_twelve_weeks_at_staggered_times():
    read_weeks = set()
    for artist_id in map(str, range(100)):
        checks = [
            ReleaseCheck(Artist(artist_id, ""), 0, checked_at=NOW + n * WEEK) for n in range(12)
        ]
        [week] = [n for n, c in enumerate(checks) if needs_first_page(c, 400, c.checked_at + WEEK)]
        read_weeks.add(week)
    assert len(read_weeks) == 12
