"""Errors that the user can act on. Each message names the cause and the next step."""

from collections.abc import Sequence

from bot.model import Artist


class BotError(Exception):
    exit_code = 1


class InputError(BotError, ValueError):
    """A file or table that cannot be parsed."""


class UsageError(BotError, ValueError):
    exit_code = 2


class AmbiguousArtistError(UsageError):
    """A name matches several artists, or none exactly. Each of `choices` has a description."""

    def __init__(self, question: str, choices: Sequence[tuple[Artist, str]]) -> None:
        listing = "".join(f"\n  {description}" for _, description in choices)
        super().__init__(f"{question}{listing}\nRun it again with the exact name or the link.")
        self.question = question
        self.choices = choices


class RequestRejectedError(BotError):
    """A service responded with 4xx, so the request had no effect."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class TransientError(BotError):
    exit_code = 75


class ServiceUnavailableError(TransientError):
    """No usable response was received."""


class EmptyListingError(TransientError):
    """Spotify listed no releases for an artist: a faulty response, or an artist without any."""


class UnknownOutcomeError(ServiceUnavailableError):
    """A write may have been applied: it got a 5xx response, or none."""


class WriteNotAppliedError(ServiceUnavailableError):
    """A write had no effect, and can be sent again after `retry_delay` seconds."""

    def __init__(self, message: str, retry_delay: float) -> None:
        super().__init__(message)
        self.retry_delay = retry_delay


class RateLimitError(TransientError):
    """A service responded with a rate limit that is too long to wait for."""


class QuotaExhaustedError(TransientError):
    """The bot's own daily quota budget is spent; Spotify has not imposed a rate limit."""


class AuthenticationError(BotError):
    exit_code = 77
