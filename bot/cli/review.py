"""The terminal prompt of --review."""

import sys
import webbrowser

from bot.cli.console import Console
from bot.pipeline.results import Pick
from bot.pipeline.review import Decision
from bot.views.page import Page
from bot.views.picks import add_pick

QUESTION = "[K]eep, [r]eplace, [n]ever this song, [o]pen in Spotify, keep [a]ll, [q]uit?"
_DECISIONS = {"keep": Decision.KEEP, "replace": Decision.REPLACE, "never": Decision.BLOCK}
_ANSWERS = (*_DECISIONS, "open", "all", "quit")


class ReviewPrompt:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._keeps_all = False

    def __call__(self, pick: Pick, number: int, pick_count: int) -> Decision:
        """Raises KeyboardInterrupt if the user quits or the input ends."""
        if self._keeps_all:
            return Decision.KEEP
        page = Page().add_line(f"Pick {number} of {pick_count}", "dim")
        add_pick(page, pick, "", pick.labels, with_artist=True)
        self._write_line("")
        self._console.write_page(page, sys.stderr)
        while (answer := self._read_choice()) == "open":
            if not (pick.track.url and webbrowser.open(pick.track.url)):
                text = f"No browser was found. Open {pick.track.url}"
                self._write_line(text if pick.track.url else "This song has no Spotify id.")
        self._keeps_all = answer == "all"
        return _DECISIONS.get(answer, Decision.KEEP)

    def _read_choice(self) -> str:
        try:
            while (text := self._console.read_answer(QUESTION)) is not None:
                answer = next((name for name in _ANSWERS if name.startswith(text.lower())), None)
                if answer == "quit":
                    break
                if answer:
                    return answer
            raise KeyboardInterrupt
        except KeyboardInterrupt:
            raise KeyboardInterrupt("Nothing was saved or blocked.") from None

    def _write_line(self, text: str) -> None:
        self._console.write_page(Page().add_line(text), sys.stderr)
