"""The result of `why`."""

from bot.commands.why import SongStatus
from bot.views.fields import serialize_track
from bot.views.page import Page, View


def create_why_view(statuses: list[SongStatus]) -> View:
    page, songs = Page(), []
    for track, status, rank, lines in statuses:
        page.add_line().add_line(track.label + (f" ({track.album})" if track.album else ""), "bold")
        for line in lines:
            page.add_line(line, indent=2, hang=2)
        if track.url:
            page.add_line(track.url, "link", 2)
        songs.append(serialize_track(track) | {"status": status, "rank": rank, "reasons": lines})
    return View(page, {"songs": songs})
