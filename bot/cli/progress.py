"""Progress bars on standard error. They appear only once a wait has lasted DELAY_SECONDS."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from bot.text import sanitize_text

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

DELAY_SECONDS = 1.5
_DEFAULT_LABEL = "Working"  # shown while no step reports its own progress


class ProgressDisplay:
    """Safe to call from any thread."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._is_active = False
        self._suspension_count = 0
        self._counts: dict[str, tuple[int, int]] = {}  # completed and total, of unfinished steps
        self._timer: threading.Timer | None = None
        self._bars: Progress | None = None
        self._task_ids: dict[str, TaskID] = {}

    def set_active(self, is_active: bool) -> None:
        with self.suspend_bars():
            self._is_active = is_active

    def update_step(self, label: str, completed: int, total: int) -> None:
        with self._lock:
            if completed < total:
                self._counts[label] = completed, total
            else:
                self._counts.pop(label, None)
            self._update_bars()

    @contextmanager
    def suspend_bars(self) -> Iterator[None]:
        """Erase the bars for the block, so that it can print or prompt."""
        with self._lock:
            self._suspension_count += 1
            if self._timer:
                self._timer.cancel()
            if self._bars:
                self._bars.stop()
            self._timer, self._bars, self._task_ids = None, None, {}
        try:
            yield
        finally:
            with self._lock:
                self._suspension_count -= 1
                if self._is_active and not self._suspension_count:
                    self._timer = threading.Timer(DELAY_SECONDS, self._start_bars)
                    self._timer.daemon = True
                    self._timer.start()

    def _start_bars(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        with self._lock:
            if self._timer is not threading.current_thread():  # cancelled while it was firing
                return
            self._bars = Progress(
                TextColumn("{task.description}", markup=False),
                BarColumn(),
                TextColumn("{task.fields[count]}"),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._update_bars()
            self._bars.start()

    def _update_bars(self) -> None:
        if not (bars := self._bars):
            return
        counts = self._counts or {_DEFAULT_LABEL: (0, 0)}
        for label in self._task_ids.keys() - counts.keys():
            bars.remove_task(self._task_ids.pop(label))
        for label, (completed, total) in counts.items():
            if label not in self._task_ids:
                self._task_ids[label] = bars.add_task(sanitize_text(label), total=None, count="")
            if total:
                count = f"{completed:,}/{total:,}"
                bars.update(self._task_ids[label], completed=completed, total=total, count=count)
