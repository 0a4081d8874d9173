"""The command line. Each command imports its implementation when it runs, to start fast."""

import gc
import io
import os
import sys
import threading
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from bot.cli import (
    account,
    analysis,
    artists,
    block,
    config,
    discover,
    history,
    picking,
    refresh,
    schedule,
    status,
)
from bot.cli.conversion import install_converters
from bot.cli.invocation import Command
from bot.version import __version__

# Each command's function, under its heading in `bot --help`.
COMMAND_GROUPS: dict[str, dict[str, Command | typer.Typer]] = {
    "Start": {"demo": picking.run_demo, "login": account.run_login},
    "Pick songs": {
        "add-artist": picking.run_add_artist,
        "discover": discover.run_discover,
        "extend": picking.run_extend,
        "similar": picking.run_similar,
    },
    "Every week": {
        "refresh": refresh.run_refresh,
        "schedule": schedule.app,
        "artists": artists.run_artists,
        "remove-artist": artists.run_remove_artist,
        "status": status.run_status,
    },
    "Check and correct": {
        "why": picking.run_why,
        "history": history.run_history,
        "undo": history.run_undo,
        "block": block.run_block,
    },
    "Taste and settings": {
        "profile": analysis.run_profile,
        "evaluate": analysis.run_evaluate,
        "config": config.app,
        "logout": account.run_logout,
    },
}


class _RootCommand(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        install_converters(self, ctx)
        return super().parse_args(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, commands in COMMAND_GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [
                        (name.ljust(width), self.commands[name].get_short_help_str(formatter.width))
                        for name in commands
                    ]
                )


app = typer.Typer(
    help="Saves the songs of an artist that fit your taste to your Spotify library.\n\n"
    'Try `bot demo`. Then `bot login`, and `bot add-artist "John Lennon"`.',
    cls=_RootCommand,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in COMMAND_GROUPS.values():
    for name, command in commands.items():
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)


def _show_version(is_requested: bool) -> None:
    if is_requested:
        print(f"library-bot {__version__}")
        raise typer.Exit


@app.callback()
def _parse_global_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    # Our matrices are small: more threads only cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Nearly all that a run builds lives to its end, so frequent collections find nothing.
    if sys.argv[1:3] != ["schedule", "run"]:
        gc.set_threshold(1_000_000)
    if sys.stdout is None:  # under pythonw, which the Windows task uses
        sys.stdin = sys.stdout = sys.stderr = Path(os.devnull).open("r+", encoding="utf-8")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="bot")
    except SystemExit as system_exit:
        # A lookup that is still running could crash the interpreter as it shuts down.
        if threading.active_count() > 1 and isinstance(system_exit.code, int):
            os._exit(system_exit.code)  # the console has flushed each line
        gc.freeze()  # spares the interpreter a collection at exit
        raise
