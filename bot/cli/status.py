"""The `status` command."""

from typing import Annotated

from typer import Option

from bot.cli.invocation import Invocation, define_command


@define_command()
def run_status(
    invocation: Invocation,
    online: Annotated[bool, Option("--online", help="Also test each service.")] = False,
) -> None:
    """Show whether all is well, and how to fix what is not.

    Exits 0 if all is well, 77 if a login is needed, 75 in a quota block and 1 otherwise.
    """
    from bot.commands.status import get_status
    from bot.views.status import create_status_view

    invocation.show_result(create_status_view(get_status(invocation.open_runtime(), online)))
