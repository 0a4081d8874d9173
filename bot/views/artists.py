"""The watch list."""

import shlex
from collections.abc import Iterator, Sequence

from bot.commands.artists import WatchListEntry
from bot.model import Json
from bot.pipeline.turns import MAX_CONSECUTIVE_REMOVALS
from bot.text import format_count
from bot.views.fields import serialize_artist
from bot.views.page import Page, View, truncate_text


def create_artists_view(entries: Sequence[WatchListEntry], watches_followed: bool) -> View:
    page, artists = Page(), []
    rows: list[list[object]] = [["artist", "picks", "kept", "settings"]]
    for artist, settings, stats, source in entries:
        judged_count = stats.kept_count + stats.removed_count
        share = stats.kept_count / judged_count if judged_count else None
        details = ["muted"] if stats.is_muted else []
        details += _iterate_options(settings) if source == "add-artist" else [f"({source})"]
        kept = "" if share is None else f"{share:.0%}"
        rows.append([truncate_text(artist.name, 28), stats.pick_count, kept, " ".join(details)])
        artists.append(
            serialize_artist(artist)
            | {"source": source, "settings": settings, "picks": stats.pick_count}
            | {"kept": stats.kept_count, "removed": stats.removed_count, "share_kept": share}
            | {"muted": stats.is_muted}
        )
    if entries:
        page.add_table(rows, "<>><", indent=0).add_line()
        page.add_line(f"Watching {format_count(len(entries), 'artist')}, as of the last run.")
    elif not watches_followed:
        page.add_line("No artist is watched yet. Watch one with `bot add-artist NAME`.")
    if watches_followed:
        page.add_line("Artists that you follow are listed after the next refresh has read them.")
    if any(entry.stats.is_muted for entry in entries):
        page.add_line(
            f"Muted: you removed {MAX_CONSECUTIVE_REMOVALS} picks in a row. To get picks again, "
            "run `bot add-artist NAME`."
        )
    return View(page, {"artists": artists})


def _iterate_options(settings: Json) -> Iterator[str]:
    """Yield `settings` as the options that set them."""
    for key, value in settings.items():
        name = key.replace("_", "-")
        if isinstance(value, dict):
            yield from _iterate_options(value)
        elif isinstance(value, bool):
            yield f"--{name}" if value else f"--no-{name}".replace("no-no-", "")
        else:
            items = [",".join(value)] if key == "features" else value
            for item in items if isinstance(items, list) else [items]:
                yield f"--{name} {shlex.quote(str(item))}"
