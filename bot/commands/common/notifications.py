"""The notifications of unattended runs: digests, failures and the expiry of the login."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from bot.clock import DAY, WEEK, Clock, format_timestamp
from bot.config import load_notification_urls
from bot.errors import BotError
from bot.paths import Paths, write_private_file
from bot.runtime import Runtime
from bot.system.notify import send_notification

LOGIN_WARNING_SECONDS = 14 * DAY
REPEAT_INTERVAL_SECONDS = WEEK
_LOGIN_WARNING_KEY = "warned of login"


class FailureRecord(NamedTuple):
    """The failures since the last successful refresh."""

    message: str  # of the latest one; empty if its cause is gone
    notified_at: dict[str, float]  # by error class


def load_failure_record(paths: Paths) -> FailureRecord:
    try:
        return FailureRecord(**json.loads(paths.failures.read_bytes()))
    except OSError, TypeError, ValueError:
        return FailureRecord("", {})


class Notifier:
    """Uses neither a valid config nor the ledger, since those may be what failed."""

    def __init__(self, paths: Paths, clock: Clock, warn: Callable[[str], None]) -> None:
        self._paths = paths
        self._clock = clock
        self._warn = warn

    def notify_success(self, digest: str) -> bool:
        """Return whether `digest` reached a URL, or none is configured."""
        self._paths.failures.unlink(missing_ok=True)
        return self._send_message("This week's picks", digest) is not False

    def notify_failure(self, error: BotError, digest: str = "") -> None:
        """Send each class of `error` at most once a week, unless there is a `digest` of saves."""
        error_class, now = type(error).__name__, self._clock.now()
        notified_at = load_failure_record(self._paths).notified_at
        is_repeat = abs(now - notified_at.get(error_class, 0)) < REPEAT_INTERVAL_SECONDS
        body = f"{error}\n\n{digest}".strip()
        if (digest or not is_repeat) and self._send_message("The weekly refresh failed", body):
            notified_at[error_class] = now
        self._save_record(FailureRecord(str(error), notified_at))

    def clear_failure(self) -> None:
        """Record that a call between refreshes succeeded, such as after a config was corrected."""
        if (record := load_failure_record(self._paths)).message:
            self._save_record(record._replace(message=""))

    def warn_of_login_expiry(self, runtime: Runtime) -> None:
        token, now = runtime.load_token(), self._clock.now()
        if not token or token.ended or not 0 < token.ends_at - now <= LOGIN_WARNING_SECONDS:
            return
        end_time = format_timestamp(token.ends_at)
        self._warn(text := f"Your Spotify login ends on {end_time}. Run `bot login` to renew it.")
        was_sent = runtime.ledger.get_value(_LOGIN_WARNING_KEY) == token.consented_at
        if not was_sent and self._send_message("Your Spotify login ends soon", text):
            runtime.ledger.set_value(_LOGIN_WARNING_KEY, token.consented_at)

    def _save_record(self, record: FailureRecord) -> None:
        with suppress(OSError):  # a full disk may be the failure
            write_private_file(self._paths.failures, json.dumps(record._asdict()).encode())

    def _send_message(self, title: str, body: str) -> bool | None:
        """Return whether any URL accepted the message, or None if none is configured."""
        try:
            urls = load_notification_urls(self._paths)
        except BotError, OSError:
            return False
        if not urls:
            return None
        failed_numbers = send_notification(urls, f"library-bot: {title}", body)
        for number in failed_numbers:
            self._warn(f"The notification to URL {number} of {len(urls)} was not delivered.")
        return len(failed_numbers) < len(urls)
