"""A simulated year of a long watch list, on a laptop that is off at night.

By default the watch list and the quota budgets are a fifth of the real size, for 22 weeks. For
the whole year, run `BOT_YEAR_SCALE=1 pytest -s tests/cli/test_refresh_year.py`.
"""

import json
import os
import random
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import pairwise
from statistics import mean, median

from bot.cli.console import Console
from bot.clock import DAY, HOUR, WEEK
from bot.commands.common.schedule import get_due_checks, is_refresh_due
from bot.commands.refresh import run_due_checks
from bot.config import load_config
from bot.errors import RateLimitError
from bot.paths import Paths
from bot.runtime import Runtime
from tests.support.fake_releases import (
    add_back_catalog,
    get_album,
    get_listing_requests,
    is_listing_request,
    publish_release,
)
from tests.support.responses import create_quota_response

SCALE = float(os.environ.get("BOT_YEAR_SCALE", "0.2"))
WEEK_COUNT = 52 if SCALE == 1 else 22
ARTIST_COUNT = round(400 * SCALE)
DAILY_BUDGET = round(75 * SCALE)
RELEASES_PER_ARTIST_DAY = 3 / 365
RATE_LIMIT_DAYS = (100, 200, 300)
LOGIN_DAYS = (170, 340)
WARM_UP_DAYS = 8 * 7  # first checks and first reads of catalogs take extra requests
AWAKE_HOURS = range(8, 23)


class Simulation:
    def __init__(self, cli):
        self.cli, self.fake_data, self.generator = cli, cli.fake_data, random.Random(14)
        self.start_time = cli.clock.time = cli.clock.time // DAY * DAY + DAY
        self.paths = Paths(cli.home, cli.home, cli.home)
        self.config = load_config(self.paths)
        self.names = [f"Band {title}" for title in self.fake_data.generate_titles(ARTIST_COUNT)]
        self.published_at = {}  # by URL, of the releases that are new
        self.announced_at = defaultdict(list)  # by URL
        self.check_times = defaultdict(list)  # by request path
        self.request_counts = Counter()  # of all Spotify requests, by week
        self.pick_counts = []
        for name in self.names:
            album_count = min(round(self.generator.lognormvariate(1.5, 0.8)), 40) or 1
            single_count = min(round(self.generator.lognormvariate(2, 1)), 60)
            add_back_catalog(self.fake_data, name, album_count, single_count)
            self.fake_data.followed.append(self.fake_data.add_artist(name)["id"])

    def publish_releases(self):
        for name in self.names:
            if self.generator.random() >= RELEASES_PER_ARTIST_DAY:
                continue
            [title], draw = self.fake_data.generate_titles(1), self.generator.random()
            if draw < 0.1:
                publish_release(self.fake_data, name, f"Live in {title}", 3, "album")
                continue
            group, song_count = ("album", 4) if draw < 0.3 else ("single", 1)
            track_ids = publish_release(self.fake_data, name, title, song_count, group)
            album_id = get_album(self.fake_data, track_ids)["id"]
            self.published_at[f"https://open.spotify.com/album/{album_id}"] = self.cli.clock.time

    def run_day(self, day):
        clock = self.cli.clock
        with Runtime(self.paths, self.config, clock, Console()) as runtime:
            for hour in AWAKE_HOURS:
                # A timer starts a few seconds late, so yesterday's units are not always free yet.
                clock.time = self.start_time + day * DAY + hour * HOUR + self.generator.random() * 9
                self.call_timer(runtime)

    def call_timer(self, runtime):
        """Between refreshes, skip the argument parser, which would take most of the time."""
        cli, now = self.cli, self.cli.clock.time
        cli.server.log.clear()
        if is_refresh_due(runtime):
            self.run_refresh()
        elif get_due_checks(runtime):
            with suppress(RateLimitError):
                run_due_checks(runtime)
        for request in get_listing_requests(cli):
            self.check_times[request.path].append(now)
        week = (now - self.start_time) // WEEK
        self.request_counts[week] += len(cli.server.get_requests("spotify_api"))

    def run_refresh(self):
        result = self.cli.run("refresh", "--if-due", "--json")
        assert result.code in (0, 75), result.err
        data = json.loads(result.out)
        for release in data.get("new_releases", ()):
            self.announced_at[release["url"]].append(self.cli.clock.time)
        if picks := data.get("picks"):
            self.pick_counts.append(len(picks))
            del self.fake_data.liked[self.generator.choice(picks)["track_id"]]


def test_every_release_is_announced_exactly_once(cli):
    cli.configure(
        f'[notify]\nurls = ["{cli.server.webhook}"]\n[refresh]\nfollowed = true\n'
        f'[schedule]\ntimezone = "UTC"\n[quota]\nartist_albums = {DAILY_BUDGET}'
    )
    simulation = Simulation(cli)
    start_time = simulation.start_time
    for day in range(WEEK_COUNT * 7):
        cli.clock.time = start_time + day * DAY
        if 1 < day < (WEEK_COUNT - 3) * 7:  # the last weeks only announce
            simulation.publish_releases()
        if day in RATE_LIMIT_DAYS:
            cli.inject_fault(is_listing_request, create_quota_response(), 1)
        if day in LOGIN_DAYS:
            cli.login()
        simulation.run_day(day)

    published_at, announced_at = simulation.published_at, simulation.announced_at
    assert len(published_at) > ARTIST_COUNT * WEEK_COUNT / 40
    assert {url: len(times) for url, times in announced_at.items()} == dict.fromkeys(
        published_at, 1
    )
    notifications = "".join(message["message"] for message in cli.server.messages)
    assert all(notifications.count(url) == 1 for url in published_at)
    assert simulation.pick_counts == [5] * (1 + WEEK_COUNT)  # the first call, and each Friday

    request_times = sorted(time for times in simulation.check_times.values() for time in times)
    for first_time, last_time in zip(
        request_times, request_times[DAILY_BUDGET - 1 :], strict=False
    ):
        assert last_time - first_time > DAY - HOUR  # the budget is never used up
    gaps = defaultdict(list)
    for times in simulation.check_times.values():
        for earlier, later in pairwise(round((time - start_time) / HOUR) / 24 for time in times):
            is_blocked = any(earlier < day + 1 and day < later for day in RATE_LIMIT_DAYS)
            period = "warm-up" if earlier < WARM_UP_DAYS else "block" if is_blocked else "normal"
            gaps[period].append(later - earlier)
    max_gaps = {period: round(max(days), 1) for period, days in gaps.items()}
    delays = [(announced_at[url][0] - time) / DAY for url, time in published_at.items()]
    weekly_counts = Counter((time - start_time) // WEEK for time in request_times)
    print(
        f"{ARTIST_COUNT} artists, {len(published_at)} new releases. Days to the announcement: "
        f"median {median(delays):.1f}, longest {max(delays):.1f}. Most days between checks: "
        f"{max_gaps}. Requests a week: {mean(weekly_counts.values()):.0f} for listings, "
        f"{mean(simulation.request_counts.values()):.0f} to Spotify in all."
    )
    # With a scaled budget, reading one long listing takes half of a day's units.
    assert max_gaps["normal"] <= (7.25 if SCALE == 1 else 8)
    assert max_gaps["block"] <= 9 and max(delays) <= 15
    cli.run_ok("status")
