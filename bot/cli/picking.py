"""The commands that pick songs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bot.cli.invocation import Invocation, define_command
from bot.cli.options import (
    FILTER_OPTIONS,
    PICKING_OPTIONS,
    RANKING_OPTIONS,
    LineupOption,
    read_optional_lineup,
)

DEMO_DIRECTORY = Path(__file__).parents[1] / "demo"
DEMO_ARTIST = "The Paper Lanterns"

SongArgument = Annotated[
    str, Argument(metavar="SONG", help='A title, "Title by Artist" or a link.')
]


@define_command(*(name for name in PICKING_OPTIONS if name != "playlist"))
def run_demo(invocation: Invocation) -> None:
    """Try it on an invented user and artist: no account."""
    from bot.commands.add_artist import ArtistOptions, add_artists

    request = invocation.create_request()._replace(
        taste_path=DEMO_DIRECTORY / "taste.csv", catalog_path=DEMO_DIRECTORY / "catalog.csv"
    )
    outcome = add_artists(
        invocation.open_runtime(ephemeral=True), request, ArtistOptions([DEMO_ARTIST])
    )
    outcome.command = "demo"
    outcome.taste = outcome.taste._replace(source_name="an invented user")
    outcome.notes.append("This user and this artist are invented. For your own: bot login")
    invocation.show_outcome(outcome)


@define_command(*PICKING_OPTIONS, "taste", "catalog")
def run_add_artist(
    invocation: Invocation,
    names: Annotated[
        list[str] | None, Argument(metavar="NAME", help="Names in quotes, links or URIs.")
    ] = None,
    lineup_path: LineupOption = None,
    skip_unknown: Annotated[
        bool, Option("--skip-unknown", help="Continue without unknown and ambiguous names.")
    ] = False,
    more: Annotated[bool, Option("--more", help="Pick more from an artist already added.")] = False,
    watch: Annotated[
        bool | None,
        Option(
            help="Include in the weekly refresh (default: unless --playlist is given).",
            show_default=False,
        ),
    ] = None,
    include_liked: Annotated[
        bool, Option("--include-liked", help="Let liked songs into the playlist.")
    ] = False,
) -> None:
    """Save an artist's five best songs, and watch the artist."""
    from bot.commands.add_artist import ArtistOptions, add_artists

    invocation.options.validate_paths(lineup_path)
    runtime, lineup = invocation.open_runtime(), read_optional_lineup(lineup_path)
    invocation.start_log()
    options = ArtistOptions(names or [], lineup, more, watch, skip_unknown, include_liked)
    invocation.show_outcome(add_artists(runtime, invocation.create_request(), options))


@define_command(*PICKING_OPTIONS, "catalog")
def run_extend(
    invocation: Invocation,
    source: Annotated[str, Argument(metavar="PLAYLIST", help="Its name, its link or an export.")],
) -> None:
    """Continue a playlist.

    Songs are added to it if it is yours. For a file or someone else's playlist they are only
    printed, unless --playlist names a destination.
    """
    from bot.commands.extend import extend_playlist

    invocation.options.validate_paths(Path(source))
    runtime = invocation.open_runtime()
    invocation.start_log()
    invocation.show_outcome(extend_playlist(runtime, invocation.create_request(), source))


@define_command(*PICKING_OPTIONS, "taste", "catalog")
def run_similar(invocation: Invocation, song: SongArgument) -> None:
    """List songs like one song.

    They are only printed, unless --playlist names a destination. --taste names an export that
    contains the song.
    """
    from bot.commands.similar import find_similar_songs

    runtime = invocation.open_runtime()
    invocation.start_log()
    invocation.show_outcome(find_similar_songs(runtime, invocation.create_request(), song))


@define_command(*RANKING_OPTIONS, *FILTER_OPTIONS, "taste", "catalog")
def run_why(invocation: Invocation, song: SongArgument) -> None:
    """Explain why a song was or was not picked.

    It answers from the last time that the artist was read. With any option but --json, it ranks
    the artist again, as a dry run.
    """
    from bot.commands.why import explain_song, find_song_artist
    from bot.views.why import create_why_view

    runtime, request = invocation.open_runtime(), invocation.create_request()
    has_options = request.overrides or request.taste_path or request.catalog_path
    if has_options and (artist_name := find_song_artist(runtime, request, song)):
        from bot.commands.add_artist import ArtistOptions, add_artists
        from bot.commands.common.session import needs_account

        options = ArtistOptions([artist_name], more=needs_account(runtime, request))
        add_artists(runtime, request._replace(dry_run=True), options)
    invocation.show_result(create_why_view(explain_song(runtime, song)))
