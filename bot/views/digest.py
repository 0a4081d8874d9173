"""The text of the notification after a refresh."""

from collections.abc import Sequence

from bot.commands.refresh import RefreshResult
from bot.views.page import Page
from bot.views.picks import format_labels, format_result, get_labels

MAX_REASON_COUNT = 2


def format_digest(result: RefreshResult, warnings: Sequence[str]) -> str:
    """Return an empty string if the refresh failed and saved nothing."""
    outcome, page = result.outcome, Page()
    saved_picks = [pick for pick in outcome.picks if pick.track.id in outcome.saved_ids]
    if outcome.error and not saved_picks:
        return ""
    if saved_picks:
        page.add_line("Picks")
    for pick in saved_picks:
        labels = format_labels(get_labels(outcome, pick))
        page.add_line(f"- {pick.track.label}{labels}")
        for line in filter(None, ["; ".join(pick.reasons[:MAX_REASON_COUNT]), pick.track.url]):
            page.add_line(line, indent=2)
    for heading, items in filter(None, [result.undelivered, *outcome.sections]):
        if items:
            page.add_line().add_line(heading)
        for text, url in items:
            page.add_line(f"- {text}")
            if url:
                page.add_line(url, indent=2)
    page.add_line()
    for line in (format_result(outcome), *outcome.notes, *warnings):
        page.add_line(line)
    return page.render()
