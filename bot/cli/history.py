"""The `history` and `undo` commands."""

from typing import Annotated

from typer import Argument, Option

from bot.cli.invocation import Invocation, define_command
from bot.views.history import create_history_view, create_undo_view


@define_command()
def run_history(invocation: Invocation) -> None:
    """Show what the bot saved, and how much of it you kept."""
    from bot.commands.history import load_history

    invocation.show_result(create_history_view(load_history(invocation.open_runtime().ledger)))


@define_command("dry_run")
def run_undo(
    invocation: Invocation,
    run_id: Annotated[
        int | None,
        Argument(metavar="RUN", help="From `bot history`; default: the latest with saves."),
    ] = None,
    song_query: Annotated[
        str | None,
        Option(
            "--song", metavar="SONG", help='Only this song: a title, "Title by Artist" or a link.'
        ),
    ] = None,
) -> None:
    """Remove the songs that one run added, and no others."""
    from bot.commands.undo import undo_run

    invocation.start_log()
    invocation.console.start_progress()
    dry_run = invocation.options.dry_run
    result = undo_run(invocation.open_runtime(), run_id, song_query, dry_run)
    invocation.show_result(create_undo_view(result, dry_run, is_whole_run=song_query is None))
