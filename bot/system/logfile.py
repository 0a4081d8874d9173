"""The rotating log. It holds only the bot's own records, because libraries log tokens and URLs."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from bot.paths import create_private_file
from bot.text import sanitize_text

MAX_LOG_BYTES = 500_000
BACKUP_COUNT = 3


class _PrivateFileHandler(RotatingFileHandler):
    has_failed = False

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # opening the file then fails too, which calls handleError
            create_private_file(Path(self.baseFilename))
        super().emit(record)

    def format(self, record: logging.LogRecord) -> str:
        return sanitize_text(super().format(record))

    def handleError(self, record: logging.LogRecord) -> None:
        self.has_failed = True


@contextmanager
def log_to_file(path: Path, warn: Callable[[str], None]) -> Iterator[None]:
    """Append the block's log records to `path`. If that fails, call `warn` once at the end."""
    log = logging.getLogger("bot")
    handler = _PrivateFileHandler(path, "a", MAX_LOG_BYTES, BACKUP_COUNT, "utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        with suppress(OSError):  # it retries a failed flush
            handler.close()
        if handler.has_failed:
            warn(f"Could not write the log {path}. Check its permissions and the free space.")
