"""The commands for the watch list."""

from typing import Annotated

from typer import Argument

from bot.cli.invocation import Invocation, define_command
from bot.cli.options import LineupOption, read_optional_lineup
from bot.errors import UsageError
from bot.text import format_names
from bot.views.page import create_message_view


@define_command()
def run_artists(invocation: Invocation) -> None:
    """List the watched artists, with their settings and picks."""
    from bot.commands.artists import list_watched_artists
    from bot.views.artists import create_artists_view

    runtime = invocation.open_runtime()
    entries = list_watched_artists(runtime)
    invocation.show_result(create_artists_view(entries, runtime.config.refresh.followed))


@define_command()
def run_remove_artist(
    invocation: Invocation,
    names: Annotated[
        list[str] | None, Argument(metavar="NAME", help="Names in quotes, or links.")
    ] = None,
    lineup_path: LineupOption = None,
) -> None:
    """Stop watching artists. The songs stay."""
    from bot.commands.artists import remove_artists

    if not (names := [*(names or []), *read_optional_lineup(lineup_path)]):
        raise UsageError('Give an artist: `bot remove-artist "NAME"`. `bot artists` lists them.')
    removed_names = [artist.name for artist in remove_artists(invocation.open_runtime(), names)]
    text = f"No longer watching {format_names(removed_names)}. The songs stay."
    invocation.show_result(
        create_message_view(text, removed=", ".join(removed_names), artists=removed_names)
    )
