"""`status`: the state of the installation, and each problem with its remedy."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.clock import DAY, WEEK, format_timestamp
from bot.commands.common.notifications import LOGIN_WARNING_SECONDS, load_failure_record
from bot.commands.common.schedule import get_next_refresh_time, get_pause_end
from bot.config import load_notification_urls
from bot.errors import AuthenticationError, BotError, TransientError
from bot.model import Artist
from bot.paths import Paths
from bot.pipeline.releases import OVERDUE_CHECK_SECONDS, find_overdue_checks
from bot.runtime import Runtime
from bot.spotify.token import Token
from bot.store.ledger import Ledger
from bot.store.records import Run, RunState
from bot.system import timers
from bot.text import format_count, format_names

OVERDUE_SECONDS = 2 * DAY


class Status(NamedTuple):
    token: Token | None
    login_days_left: int | None  # None if there is no valid login
    watched_artists: list[Artist]
    watches_followed: bool
    overdue_artists: list[Artist]
    last_run: Run | None
    last_refresh_time: float | None
    next_refresh_time: float | None  # None if it is due now; infinity until `schedule resume`
    pause_end: float | None  # None unless paused; infinity until `schedule resume`
    has_timer: bool
    notification_url_count: int
    rate_limits: dict[str, float]
    service_states: dict[str, str]  # with --online
    problems: list[BotError]  # the highest exit code first
    paths: Paths

    @property
    def exit_code(self) -> int:
        return self.problems[0].exit_code if self.problems else 0


def get_status(runtime: Runtime, online: bool = False) -> Status:
    """With `online`, also make the kinds of read that a run makes, of each service."""
    service_states, problems = _check_services(runtime) if online else ({}, [])
    now, config, ledger = runtime.clock.now(), runtime.config, runtime.ledger
    token, rate_limits = runtime.load_token(), runtime.quota.get_rate_limits()
    artists = [*ledger.get_watched_artists(), *(Artist("", n) for n in config.refresh.artists)]
    has_timer = timers.create_timer(runtime.paths).is_installed()
    pause_end, next_refresh_time = get_pause_end(ledger), get_next_refresh_time(runtime)
    overdue_artists = []
    if now - pause_end > OVERDUE_CHECK_SECONDS:
        checks = runtime.open_release_store().get_watched_checks()
        overdue_artists = [check.artist for check in find_overdue_checks(checks, now)]

    problems += _find_login_problems(token, now)
    problems += (
        TransientError(
            f"Spotify's quota blocks {bucket.replace('_', ' ')} until {format_timestamp(until)}. "
            "The first run after that resumes."
        )
        for bucket, until in rate_limits.items()
    )
    if now >= pause_end:
        problems += _find_refresh_problems(runtime, overdue_artists, has_timer)
    if unfinished_names := [artist.name for artist in _find_unfinished_artists(ledger, artists)]:
        names = ", ".join(unfinished_names)
        problems.append(BotError(f"add-artist did not finish for {names}. Run it again."))

    return Status(
        token,
        max(int((token.ends_at - now) // DAY), 0) if token and not token.ended else None,
        artists,
        config.refresh.followed,
        overdue_artists,
        next(reversed(ledger.get_runs()), None),
        ledger.get_last_refresh_time(),
        next_refresh_time if now < next_refresh_time else None,
        pause_end if now < pause_end else None,
        has_timer,
        len(load_notification_urls(runtime.paths)),
        rate_limits,
        service_states,
        sorted(problems, key=lambda problem: -problem.exit_code),
        runtime.paths,
    )


def _find_login_problems(token: Token | None, now: float) -> Iterator[BotError]:
    if not token:
        yield AuthenticationError("You are not logged in. Run `bot login`.")
    elif token.ended or token.ends_at <= now:
        yield AuthenticationError("Your login has ended. Run `bot login`.")
    elif token.ends_at - now < LOGIN_WARNING_SECONDS:
        yield BotError(f"Your login ends on {format_timestamp(token.ends_at)}. Run `bot login`.")


def _find_refresh_problems(
    runtime: Runtime, overdue_artists: Sequence[Artist], has_timer: bool
) -> Iterator[BotError]:
    """Yield at most one problem, because each causes those after it."""
    now, due_time = runtime.clock.now(), get_next_refresh_time(runtime)
    advice = "Check that the timer runs" if has_timer else "Run `bot schedule install`"
    if message := load_failure_record(runtime.paths).message:
        yield BotError(f"The last refresh failed. {message} Then run `bot refresh`.")
    elif runtime.ledger.get_last_refresh_time() is None:
        start_time = _get_watch_start_time(runtime)
        if start_time and now - max(start_time + WEEK, due_time) > OVERDUE_SECONDS:
            yield BotError(
                "The weekly refresh is overdue: artists are watched, and it has never run. "
                f"{advice}, or run `bot refresh`. To go without it, run `bot schedule pause`."
            )
    elif now - due_time > OVERDUE_SECONDS:
        yield BotError(f"The weekly refresh is overdue. {advice}, or run `bot refresh`.")
    elif overdue_artists:
        yield BotError(
            f"The check for new releases is overdue for "
            f"{format_count(len(overdue_artists), 'artist')}: "
            f"{format_names([artist.name for artist in overdue_artists])}. Keep `bot refresh "
            "--if-due` running hourly, so that it can use each day's quota, or watch fewer artists."
        )


def _get_watch_start_time(runtime: Runtime) -> float | None:
    """Return when an artist was first watched, or None if none is. The config has no dates."""
    settings, token = runtime.config.refresh, runtime.load_token()
    login_time = token.consented_at if token else None
    times = [entry.added_at or login_time for entry in runtime.ledger.get_watch_list()]
    if settings.artists or settings.followed:
        times.append(login_time)
    return min(filter(None, times), default=None)


def _find_unfinished_artists(ledger: Ledger, artists: Sequence[Artist]) -> list[Artist]:
    open_run_ids = {run.id for run in ledger.get_runs() if run.state == RunState.OPEN}
    is_unfinished = {
        key: run_id in open_run_ids and not is_done
        for run_id, key, is_done in ledger.get_run_artists()
    }
    return [artist for artist in artists if is_unfinished.get(artist.key)]


def _check_services(runtime: Runtime) -> tuple[dict[str, str], list[BotError]]:
    states, problems = {"Spotify": "not logged in"}, []
    if runtime.load_token():
        try:
            with runtime.open_account() as account:
                account.check_reads()
            states["Spotify"] = "ok"
        except BotError as error:
            states["Spotify"] = "failed"
            if not ((token := runtime.load_token()) and token.ended):  # reported separately
                problems.append(error)
    for source in runtime.sources:
        states[source.name] = "ok" if source.enabled else "switched off"
        if source.enabled and (message := source.check_health()):
            states[source.name] = "failed"
            advice = f"If that lasts, run `bot config set sources.{source.switch_key} false`."
            problems.append(BotError(f"{message} {advice}"))
    return states, problems
