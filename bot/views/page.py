"""Lines for a terminal or a message. Everything that goes in is made printable."""

import textwrap
from typing import Any

from bot.text import sanitize_text

MAX_WIDTH = 100
STYLES = {"": "", "bold": "1", "dim": "2", "good": "32", "warning": "33", "bad": "31", "link": "36"}


def measure_width(text: str) -> int:
    """Return the number of terminal columns that `text` occupies."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def truncate_text(text: str, max_width: int) -> str:
    if measure_width(text) <= max_width:
        return text
    from rich.cells import set_cell_size

    return set_cell_size(text, max_width - 1).rstrip() + "…"


class Page:
    def __init__(self, wraps: bool = True) -> None:
        self._wraps = wraps
        self._lines: list[tuple[str, str, int, int]] = []

    def add_line(self, text: str = "", style: str = "", indent: int = 0, hang: int = 0) -> Page:
        """`hang` indents the further lines of one that has to be wrapped."""
        self._lines.append((sanitize_text(text), style, indent, hang))
        return self

    def add_paragraphs(self, text: str, style: str = "") -> Page:
        for line in text.split("\n"):
            self.add_line(line.strip(), style, len(line) - len(line.lstrip()))
        return self

    def add_table(self, rows: list[list[Any]], align: str, indent: int = 2) -> Page:
        """The first of `rows` is the header. `align` has < or > for each column."""
        cells = [[sanitize_text(str(cell)) for cell in row] for row in rows]
        widths = [max(map(measure_width, column)) for column in zip(*cells, strict=True)]
        for index, row in enumerate(cells):
            padded = (
                f"{cell:{side}{width + len(cell) - measure_width(cell)}}"
                for cell, side, width in zip(row, align, widths, strict=True)
            )
            self.add_line("  ".join(padded).rstrip(), "" if index else "dim", indent)
        return self

    def render(self, width: int | None = None, color: bool = False) -> str:
        """Without a width, nothing is wrapped. Links are never broken."""
        rendered_lines = []
        for text, style, indent, hang in self._lines:
            lines = [" " * indent + text]
            if width and self._wraps and len(lines[0]) > min(width, MAX_WIDTH):
                lines = textwrap.wrap(
                    lines[0],
                    min(width, MAX_WIDTH),
                    subsequent_indent=" " * (indent + hang),
                    break_long_words=False,
                    break_on_hyphens=False,
                )
            rendered_lines += [
                f"\x1b[{STYLES[style]}m{line}\x1b[0m" if color and style else line for line in lines
            ]
        return "\n".join(rendered_lines).strip("\n")


class View:
    """One result, as people and as programs read it."""

    def __init__(self, page: Page, data: dict[str, Any], exit_code: int = 0) -> None:
        self.page = page
        self.data = data
        self.exit_code = exit_code


def create_message_view(text: str, **data: Any) -> View:
    return View(Page().add_paragraphs(text), data)
