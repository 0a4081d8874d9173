"""What surrounds every command: its options, its runtime and the only error boundary."""

import inspect
import logging
import sqlite3
import sys
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from bot.cli.console import Console
from bot.cli.options import Options
from bot.clock import Clock
from bot.errors import BotError, UsageError
from bot.paths import Paths, write_private_file
from bot.text import format_count
from bot.views.page import Page, View

if TYPE_CHECKING:
    from bot.commands.common.request import Outcome, Request
    from bot.runtime import Runtime
    from bot.views.report import ReportSubject

INTERRUPTED_EXIT_CODE = 130

Command = Callable[..., None]
clock = Clock()  # replaced in tests
log = logging.getLogger(__name__)


class Invocation(ExitStack):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self.options = options
        self.clock = clock
        self.console = Console(options.as_json)
        self.on_failure: Callable[[BotError], None] = lambda _: None
        self.callback(self.console.stop_progress)
        self._warnings: list[str] = []

    def open_runtime(self, read_config: bool = True, ephemeral: bool = False) -> Runtime:
        """Return a runtime whose settings are the config's, overridden by the options."""
        from bot.config import OFFLINE_CONFIG, load_config
        from bot.runtime import Runtime

        paths = Paths.from_environment()
        config = load_config(paths) if read_config and not ephemeral else OFFLINE_CONFIG
        config = config.apply_overrides(**self.options.get_overrides())
        runtime = self.enter_context(Runtime(paths, config, self.clock, self.console, ephemeral))
        self._warnings = runtime.warnings
        return runtime

    def create_request(self) -> Request:
        from bot.commands.common.request import Request

        self.console.start_progress()
        options, review_prompt = self.options, None
        if options.review:
            from bot.cli.review import ReviewPrompt

            review_prompt = ReviewPrompt(self.console)
        return Request(
            options.taste and options.taste.expanduser(),
            options.catalog and options.catalog.expanduser(),
            options.dry_run,
            options.get_overrides(),
            review_prompt,
        )

    def start_log(self) -> None:
        from bot.system.logfile import log_to_file

        self.enter_context(log_to_file(Paths.from_environment().log, self.console.warn))

    def show_outcome(self, outcome: Outcome) -> None:
        from bot.views.picks import create_picks_view

        self.show_result(create_picks_view(outcome), outcome.error, outcome, outcome)

    def show_result(
        self,
        view: View,
        error: BotError | None = None,
        subject: ReportSubject | None = None,
        outcome: Outcome | None = None,
    ) -> None:
        """Print `view`, write --report (`subject`) and --output (`outcome`), and raise `error`."""
        failure = {"error": str(error), "exit_code": error.exit_code} if error else {}
        self.console.show_view(view, warnings=self._warnings, **failure)
        # After the result, which a full disk must not hide.
        if (path := self.options.report) and subject:
            from bot.views.report import render_report

            write_private_file(path, render_report(subject).encode())
            self.console.write_page(Page().add_line(f"Wrote the report to {path}"), sys.stderr)
        if (path := self.options.output) and outcome:
            self._write_output(path, outcome)
        if error:
            raise error
        if view.exit_code:
            raise typer.Exit(view.exit_code)

    def _write_output(self, path: Path, outcome: Outcome) -> None:
        from bot.files.output import write_picks

        picks = outcome.picks
        details = [{"method": p.method, "score": p.score, "reasons": p.reasons} for p in picks]
        # An empty result must not replace the picks of an earlier run.
        if picks or not path.exists():
            write_picks(path, [pick.track for pick in picks], details)
            text = f"Wrote {format_count(len(picks), 'pick')} to {path}"
        else:
            text = f"There are no picks, so {path} was left as it is."
        self.console.write_page(Page().add_line(text), sys.stderr)


def define_command(*option_names: str) -> Callable[[Command], Command]:
    """Adapt a function whose first parameter is an Invocation for Typer.

    The command takes the function's other parameters, the fields of Options in `option_names`,
    and --json.
    """

    def create_command(function: Command) -> Command:
        shared_names = (*option_names, "as_json")

        def run_command(**arguments: Any) -> None:
            options = Options(**{name: arguments.pop(name) for name in shared_names})
            with Invocation(options) as invocation:
                _run_in_error_boundary(invocation, lambda: function(invocation, **arguments))

        _, *parameters = inspect.signature(function).parameters.values()
        parameters += (
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=getattr(Options, name),
                annotation=Options.__dataclass_fields__[name].type,
            )
            for name in shared_names
        )
        run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run_command.__doc__ = function.__doc__
        return run_command

    return create_command


def _run_in_error_boundary(invocation: Invocation, run: Callable[[], None]) -> None:
    try:
        invocation.options.validate_paths()
        if invocation.options.review and not invocation.console.is_interactive():
            raise UsageError("--review needs a terminal. Use --dry-run to see the picks instead.")
        run()
    except typer.Exit, BrokenPipeError:
        raise
    except KeyboardInterrupt as interrupt:
        advice = str(interrupt) or "Run the same command to resume."
        invocation.console.show_error(f"\nStopped. {advice}", INTERRUPTED_EXIT_CODE)
        raise typer.Exit(INTERRUPTED_EXIT_CODE) from None
    except Exception as exception:
        error = _convert_exception(exception)
        with suppress(OSError):
            log.error("%s", error)
        invocation.console.show_error(str(error), error.exit_code)
        invocation.on_failure(error)
        raise typer.Exit(error.exit_code) from None


def _convert_exception(exception: Exception) -> BotError:
    if isinstance(exception, BotError):
        return exception
    if isinstance(exception, OSError) and exception.strerror:
        return BotError(
            f"{exception.filename or 'A file'}: {exception.strerror}. Check the path, its "
            "permissions and the free space."
        )
    if isinstance(exception, sqlite3.Error):
        return BotError(
            f"The bot's files could not be used ({exception}). Check the free space and the "
            f"permissions of {Paths.from_environment().data_directory}."
        )
    # Only the type and the locations: the text of an unknown exception might contain a token.
    frames = traceback.extract_tb(exception.__traceback__)[-4:]
    locations = ", ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return BotError(
        f"The bot has a fault: {type(exception).__name__} at {locations}. Please report it."
    )
