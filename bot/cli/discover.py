"""The `discover` command."""

from typing import Annotated

from typer import Option

from bot.cli.invocation import Invocation, define_command
from bot.cli.options import PICKING_OPTIONS

MAX_ARTIST_COUNT = 100


@define_command(*(name for name in PICKING_OPTIONS if name != "count"), "taste")
def run_discover(
    invocation: Invocation,
    artist_count: Annotated[
        int,
        Option("--count", metavar="N", min=1, max=MAX_ARTIST_COUNT, help="How many artists."),
    ] = 10,
) -> None:
    """List artists that you do not play or like yet.

    With --playlist, --output or --report, it also picks each artist's best song. Only --playlist
    saves them.
    """
    from bot.commands.discover import discover_artists, discover_songs
    from bot.views.discover import create_discovery_view, create_songs_view

    runtime, request = invocation.open_runtime(), invocation.create_request()
    options = invocation.options
    if options.playlist or options.output or options.report:
        invocation.start_log()
        discovery, outcome = discover_songs(runtime, request, artist_count)
        view = create_songs_view(discovery, outcome)
        invocation.show_result(view, outcome.error, outcome, outcome)
        return
    if request.overrides or options.review:
        runtime.warn("The options for picking songs have no effect without --playlist or --output.")
    invocation.show_result(create_discovery_view(discover_artists(runtime, request, artist_count)))
