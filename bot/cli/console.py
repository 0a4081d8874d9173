"""The terminal: results on standard output, and all else on standard error."""

import json
import logging
import os
import shutil
import sys
from typing import TextIO

from bot.cli.progress import ProgressDisplay
from bot.errors import AmbiguousArtistError, UsageError
from bot.model import Artist, Json
from bot.views.page import Page, View

log = logging.getLogger(__name__)


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


class Console:
    def __init__(self, as_json: bool = False) -> None:
        self._as_json = as_json
        self._has_written_json = False
        self._progress = ProgressDisplay()

    def show_view(self, view: View, **extra_fields: object) -> None:
        self.stop_progress()
        if self._as_json:
            self._write_json(view.data | extra_fields)
        else:
            self.write_page(view.page, sys.stdout)

    def show_error(self, text: str, exit_code: int) -> None:
        self.stop_progress()
        self.write_page(Page().add_paragraphs(text, "bad"), sys.stderr)
        if self._as_json:
            self._write_json({"error": text, "exit_code": exit_code})

    def warn(self, text: str) -> None:
        log.warning("%s", text)
        self.write_page(Page().add_paragraphs(text, "warning"), sys.stderr)

    def write_page(self, page: Page, stream: TextIO) -> None:
        is_terminal = _is_terminal(stream)
        width = shutil.get_terminal_size().columns if is_terminal else None
        with self._progress.suspend_bars():
            print(
                page.render(width, is_terminal and not os.environ.get("NO_COLOR")),
                file=stream,
                flush=True,
            )

    def is_interactive(self) -> bool:
        return sys.stdin.isatty() and sys.stderr.isatty()

    def read_answer(self, question: str) -> str | None:
        """Prompt on standard error. Return None at the end of the input."""
        with self._progress.suspend_bars():
            print(question, end=" ", file=sys.stderr, flush=True)
            line = sys.stdin.readline()
        return line.strip() if line else None

    def choose_artist(self, error: AmbiguousArtistError) -> Artist:
        page = Page().add_line(error.question)
        choices = {str(number): choice for number, choice in enumerate(error.choices, 1)}
        for number, (_, description) in choices.items():
            page.add_line(f"{number}. {description}", indent=2, hang=3)
        self.write_page(page, sys.stderr)
        if (answer := self.read_answer("Type a number, or just Enter to stop:")) not in choices:
            raise UsageError("No artist was chosen, so nothing was saved.")
        artist, _ = choices[answer or ""]
        return artist

    def start_progress(self) -> None:
        """From now until the result, any long wait shows progress in a terminal."""
        self._progress.set_active(_is_terminal(sys.stderr))

    def report_progress(self, label: str, completed: int, total: int) -> None:
        self._progress.update_step(label, completed, total)

    def stop_progress(self) -> None:
        self._progress.set_active(False)

    def _write_json(self, data: Json) -> None:
        if not self._has_written_json:
            print(json.dumps(data, indent=2, allow_nan=False), flush=True)
        self._has_written_json = True
