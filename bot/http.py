"""The HTTP session for all services: timeouts, pacing and bounded retries."""

import logging
import re
import threading
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any

import requests
from urllib3.exceptions import ConnectTimeoutError, ProxyError

from bot.clock import HOUR, MINUTE, WEEK, Clock
from bot.config import ServiceSettings
from bot.errors import (
    RateLimitError,
    ServiceUnavailableError,
    UnknownOutcomeError,
    WriteNotAppliedError,
)
from bot.version import __version__

MAX_ATTEMPT_COUNT = 3
SOCKET_TIMEOUT_SECONDS = (5, 20)  # to connect, and between two reads
RESPONSE_DEADLINE_SECONDS = 55  # for a whole response, which may arrive a byte at a time
MAX_RETRY_DELAY_SECONDS = MINUTE
DEFAULT_RETRY_DELAY_SECONDS = 2
DEFAULT_QUOTA_DELAY_SECONDS = 8 * HOUR

log = logging.getLogger(__name__)


class _DeadlineError(requests.Timeout):
    pass


class RateLimitedSession(requests.Session):
    """Returns any response with a status below 500, except 429. Reads are retried, then raise.

    After `burst` requests, requests are `interval` seconds apart. The interval and the backoff
    scale with `settings.pace`; a delay that the service asks for does not.
    """

    def __init__(
        self, service: str, clock: Clock, settings: ServiceSettings, interval: float, burst: int = 1
    ) -> None:
        super().__init__()
        contact = settings.contact.strip() or "personal music library tool"
        self.headers["User-Agent"] = f"library-bot/{__version__} ( {contact} )"
        self.service = service
        self.server_time: float | None = None  # the Date header of the latest response
        self.clock = clock
        self.pace = settings.pace
        self._interval = interval * settings.pace
        self._burst = burst
        self._next_request_time = 0.0

    def request(self, method: str, url: str, *_: Any, **options: Any) -> requests.Response:  # type: ignore[override]
        options |= {"timeout": SOCKET_TIMEOUT_SECONDS, "allow_redirects": False}
        for attempt in range(1, MAX_ATTEMPT_COUNT + 1):
            self.prepare_attempt(url)
            self._wait_for_rate_limit()
            is_last_attempt = attempt == MAX_ATTEMPT_COUNT
            delay: float = 2 ** (attempt - 1) * self.pace
            try:
                response = super().request(method, url, **options)
            except requests.RequestException as error:
                # The text of these errors contains the URL and headers, so it is never shown.
                cause = "timeout" if isinstance(error, requests.Timeout) else "no connection"
                may_be_applied = not _is_connect_error(error)
                is_last_attempt |= isinstance(error, _DeadlineError)
            else:
                self.server_time = parse_http_date(response.headers.get("Date", ""))
                if response.status_code < 500 and response.status_code != 429:
                    return response
                cause, may_be_applied = f"error {response.status_code}", response.status_code != 429
                if not (may_be_applied and self.is_write(method)):
                    delay = self._get_retry_delay(url, response, delay, is_last_attempt)
            log.warning("%s: %s", self.service, cause)
            message = (
                f"{self.service} could not be reached ({cause}). Check the network, or retry later."
            )
            if self.is_write(method):
                if may_be_applied:
                    raise UnknownOutcomeError(message)
                raise WriteNotAppliedError(message, delay)
            if is_last_attempt:
                break
            self.clock.sleep(delay)
        raise ServiceUnavailableError(message)

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        """Send `request` on a daemon thread: socket timeouts do not bound the total time."""
        send_request = super().send
        options["stream"] = True
        result: Future[requests.Response] = Future()
        open_responses: list[requests.Response] = []

        def read_response() -> None:
            try:
                response = send_request(request, **options)
                open_responses.append(response)
                _ = response.content
                result.set_result(response)
            except BaseException as error:
                result.set_exception(error)

        threading.Thread(target=read_response, daemon=True).start()
        try:
            return result.result(RESPONSE_DEADLINE_SECONDS)
        except TimeoutError:
            for response in open_responses:
                with suppress(OSError, RuntimeError, ValueError):  # the read ended meanwhile
                    response.raw.shutdown()
            raise _DeadlineError from None

    def prepare_attempt(self, url: str) -> None:
        """Hook that runs before each attempt to request `url`, and raises to prevent it."""

    def is_write(self, method: str) -> bool:
        """Return whether `method` changes data. The caller decides whether to repeat a write."""
        return False

    def is_quota_error(self, response: requests.Response) -> bool:
        return False

    def create_rate_limit_error(self, url: str, seconds: float) -> RateLimitError:
        """Return the error for a service that rejects requests to `url` for `seconds`."""
        return RateLimitError(
            f"{self.service} is limiting requests. Retry in {max(seconds / MINUTE, 1):.0f} min."
        )

    def _get_retry_delay(
        self, url: str, response: requests.Response, backoff: float, is_last_attempt: bool
    ) -> float:
        """Return the seconds to wait after a 429 or 5xx. Raise if a rate limit outlasts the run."""
        delay = _parse_retry_delay(response, self.server_time or self.clock.now())
        if response.status_code == 429:
            is_quota_error = self.is_quota_error(response)
            if delay is None:
                delay = (
                    DEFAULT_QUOTA_DELAY_SECONDS if is_quota_error else DEFAULT_RETRY_DELAY_SECONDS
                )
            if is_quota_error or is_last_attempt:
                raise self.create_rate_limit_error(url, delay)
        if delay is not None and delay > MAX_RETRY_DELAY_SECONDS:
            raise self.create_rate_limit_error(url, delay)
        return backoff if delay is None else delay

    def _wait_for_rate_limit(self) -> None:
        now = self.clock.now()
        burst_seconds = self._burst * self._interval
        # The upper bound keeps a clock that was set back from causing a long sleep.
        start_time = min(max(self._next_request_time, now), now + burst_seconds)
        self._next_request_time = start_time + self._interval
        if (delay := self._next_request_time - burst_seconds - now) > 0:
            self.clock.sleep(delay)


def parse_http_date(text: str) -> float | None:
    """Return the POSIX timestamp of an HTTP date, or None if `text` is not one."""
    try:
        date = parsedate_to_datetime(text)
    except ValueError, OverflowError:
        return None
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()


def _parse_retry_delay(response: requests.Response, now: float) -> float | None:
    """Return the seconds that `response` asks the client to wait after `now`, at most a week."""
    text = response.headers.get("Retry-After", "").strip()
    if not text and response.status_code == 429:
        text = response.headers.get("X-RateLimit-Reset-In", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return min(float(text), WEEK)
    retry_time = parse_http_date(text)
    return None if retry_time is None else min(max(retry_time - now, 0), WEEK)


def _is_connect_error(error: requests.RequestException) -> bool:
    """Return whether `error` occurred before any byte of the request was sent."""
    reason = getattr(error.args[0], "reason", None) if error.args else None
    if isinstance(reason, ProxyError):
        reason = reason.original_error
    # A refused connection and a failed name lookup are subclasses of ConnectTimeoutError.
    return isinstance(reason, ConnectTimeoutError)
