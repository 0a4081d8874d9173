"""The output of `status`."""

from math import inf

from bot.clock import format_timestamp
from bot.commands.status import Status
from bot.model import Json
from bot.text import format_count, format_names
from bot.views.fields import serialize_artist, serialize_timestamp
from bot.views.history import format_run, serialize_run
from bot.views.page import Page, View
from bot.views.schedule import format_pause, serialize_pause


def create_status_view(status: Status) -> View:
    page = Page()
    if not status.problems:
        page.add_line("All is well.", "good")
    for problem in status.problems:
        page.add_line(f"Problem: {problem}", "bad", hang=2)
    page.add_line()
    rows = _format_rows(status)
    width = max(map(len, rows)) + 2
    for name, value in rows.items():
        page.add_line(f"{name:<{width}}{value}", hang=width)
    return View(page, _serialize_status(status), status.exit_code)


def _format_rows(status: Status) -> dict[str, str]:
    token, days_left, url_count = (
        status.token,
        status.login_days_left,
        status.notification_url_count,
    )
    validity = "ended" if days_left is None else f"{format_count(days_left, 'day')} left"
    watched = [format_names([artist.name for artist in status.watched_artists])]
    watched.append("those you follow" if status.watches_followed else "")
    last_time, next_time = status.last_refresh_time, status.next_refresh_time
    if status.pause_end:
        next_refresh = format_pause(status.pause_end)
    else:
        next_refresh = format_timestamp(next_time) if next_time else "due now"
    no_timer = "none (bot schedule install, or bot schedule run)"
    return {
        "Login": f"{token.name}, {validity}" if token else "none",
        "Watching": ", ".join(filter(None, watched)) or "nobody yet (bot add-artist NAME)",
        "Last run": format_run(status.last_run).removeprefix("Run ") if status.last_run else "none",
        "Last refresh": format_timestamp(last_time) if last_time else "never",
        "Next refresh": next_refresh,
        "Timer": "installed" if status.has_timer else no_timer,
        "Notifications": f"{format_count(url_count, 'URL')} set"
        if url_count
        else "none (notify.urls)",
        "Quota": "blocked" if status.rate_limits else "no block",
        "Settings": str(status.paths.config),
        "Log": str(status.paths.log),
    } | status.service_states


def _serialize_status(status: Status) -> Json:
    next_time = status.next_refresh_time
    return {
        "ok": not status.problems,
        "problems": [str(problem) for problem in status.problems],
        "account": status.token and status.token.name,
        "login_days_left": status.login_days_left,
        "watched": [*map(serialize_artist, status.watched_artists)],
        "overdue_artists": [*map(serialize_artist, status.overdue_artists)],
        "last_run": status.last_run and serialize_run(status.last_run),
        "last_refresh": serialize_timestamp(status.last_refresh_time),
        "next_refresh": serialize_timestamp(None if next_time == inf else next_time),
        "due": next_time is None,
        **serialize_pause(status.pause_end),
        "timer": status.has_timer,
        "quota_blocks": {
            bucket: serialize_timestamp(until) for bucket, until in status.rate_limits.items()
        },
        "services": status.service_states,
        "config": str(status.paths.config),
    }
