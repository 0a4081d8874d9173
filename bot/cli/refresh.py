"""The `refresh` command. The timer calls it hourly, so a call without work imports little."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from bot.cli.invocation import Invocation, define_command
from bot.cli.options import PICKING_OPTIONS
from bot.errors import BotError, TransientError, UsageError
from bot.paths import Paths

if TYPE_CHECKING:
    from bot.commands.common.notifications import Notifier
    from bot.runtime import Runtime


@define_command(*PICKING_OPTIONS, "taste")
def run_refresh(
    invocation: Invocation,
    if_due: Annotated[
        bool, Option("--if-due", help="Only if this week's refresh has not succeeded.")
    ] = False,
) -> None:
    """Announce the watched artists' new releases, and save five songs."""
    from bot.commands.common.notifications import Notifier
    from bot.commands.common.schedule import is_refresh_due

    paths, dry_run = Paths.from_environment(), invocation.options.dry_run
    notifier = Notifier(paths, invocation.clock, invocation.console.warn)

    def notify_failure(error: BotError) -> None:
        # A mistyped command, or one tried before a login, is not a failure of the weekly refresh.
        if if_due or (paths.token.exists() and not isinstance(error, UsageError)):
            notifier.notify_failure(error)

    if not dry_run:
        invocation.on_failure = notify_failure
    invocation.start_log()
    runtime = invocation.open_runtime()
    if not dry_run:
        notifier.warn_of_login_expiry(runtime)
    if if_due and not is_refresh_due(runtime):
        return _run_between_refreshes(invocation, runtime, notifier)

    from bot.commands.refresh import record_delivery, refresh_library
    from bot.views.digest import format_digest

    if not (result := refresh_library(runtime, invocation.create_request(), if_due)):
        return _run_between_refreshes(invocation, runtime, notifier)
    if not dry_run:
        invocation.on_failure = lambda _: None
        digest = format_digest(result, runtime.warnings)
        if result.outcome.error:
            notifier.notify_failure(result.outcome.error, digest)
        elif notifier.notify_success(digest):
            record_delivery(runtime)
    invocation.show_outcome(result.outcome)


def _run_between_refreshes(invocation: Invocation, runtime: Runtime, notifier: Notifier) -> None:
    from bot.commands.common.schedule import get_due_checks, get_next_refresh_time, get_pause_end
    from bot.views.schedule import create_not_due_view

    checked_count = 0
    if not invocation.options.dry_run:
        if get_due_checks(runtime):
            from bot.commands.refresh import run_due_checks

            try:
                checked_count = run_due_checks(runtime)
            except TransientError:  # the next call retries, and `status` reports overdue artists
                invocation.on_failure = lambda _: None
                raise
        notifier.clear_failure()
    pause_end = get_pause_end(runtime.ledger)
    invocation.show_result(
        create_not_due_view(
            get_next_refresh_time(runtime),
            pause_end if runtime.clock.now() < pause_end else None,
            checked_count,
        )
    )
