"""The result of `discover`: new artists, each with the user's artists that lead to it."""

from dataclasses import replace

from bot.commands.common.request import Item, Outcome, Section
from bot.commands.discover import Discovery
from bot.model import Json
from bot.pipeline.related import RelatedArtist
from bot.views.page import Page, View
from bot.views.picks import create_picks_view


def create_discovery_view(discovery: Discovery) -> View:
    page, source_name = Page(), discovery.taste.source_name
    if not discovery.artists:
        page.add_line(f"Found no new artists related to those in {source_name}.")
        return View(page, _serialize_discovery(discovery))
    page.add_line(f"New artists for {source_name}", "bold").add_line()
    for number, artist in enumerate(discovery.artists, 1):
        page.add_line(f"{number:>2}. {artist.name}", "bold", hang=4)
        page.add_line(_format_reason(artist), "dim", 4)
    page.add_line().add_line("To save each one's best song: bot discover --playlist NAME")
    return View(page, _serialize_discovery(discovery))


def create_songs_view(discovery: Discovery, outcome: Outcome) -> View:
    """Return the view of the picks in `outcome`, preceded by the artists in `discovery`."""
    items = [Item(f"{artist.name}: {_format_reason(artist)}") for artist in discovery.artists]
    section = Section("New artists" if items else "Found no new artists.", items)
    return create_picks_view(
        replace(outcome, sections=[section], extra_fields=_serialize_discovery(discovery))
    )


def _format_reason(artist: RelatedArtist) -> str:
    *names, last_name = artist.seed_names
    return f"related to {' and '.join(filter(None, [', '.join(names), last_name]))}"


def _serialize_discovery(discovery: Discovery) -> Json:
    return {
        "artists": [
            {"name": artist.name, "score": artist.score, "reasons": [_format_reason(artist)]}
            for artist in discovery.artists
        ]
    }
