"""The `block` command."""

from typing import Annotated

from typer import Argument, Option

from bot.cli.invocation import Invocation, define_command
from bot.errors import UsageError
from bot.views.history import create_blocks_view


@define_command()
def run_block(
    invocation: Invocation,
    query: Annotated[
        str | None,
        Argument(metavar="WHAT", help='A link or a name. "album:Imagine" says which kind it is.'),
    ] = None,
    lift: Annotated[bool, Option("--lift", help="Allow it again.")] = False,
    run_id: Annotated[
        int | None,
        Option(
            "--run", metavar="RUN", help="With --lift: the run's removed and unconfirmed songs."
        ),
    ] = None,
) -> None:
    """Never pick a song, album or artist; or list the blocks."""
    from bot.commands.block import add_block, lift_block, lift_run_blocks, list_blocks

    if run_id is not None and (query or not lift):
        raise UsageError("--run needs --lift and no name: `bot block --lift --run RUN`.")
    runtime = invocation.open_runtime()
    if run_id is not None:
        result = lift_run_blocks(runtime, run_id)
        heading = "Allowed again:" if any(result) else f"Run {run_id} has no blocks."
    elif query and lift:
        result, heading = lift_block(runtime, query), "Allowed again:"
    elif query:
        result, heading = add_block(runtime, query), "Will never be picked:"
    elif lift:
        raise UsageError("Say what to allow again: `bot block --lift NAME`, or `--lift --run RUN`.")
    else:
        result = list_blocks(runtime.ledger)
        heading = "Never picked:" if any(result) else "Nothing is blocked."
    invocation.show_result(create_blocks_view(heading, result, is_lifted=lift))
