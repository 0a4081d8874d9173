"""Saves the songs of an artist that fit a user's taste to their Spotify library."""

import logging
from typing import TYPE_CHECKING

from bot.version import __version__

if TYPE_CHECKING:
    from bot.recommender import Recommender

__all__ = ["Recommender", "__version__"]

logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> object:
    # Imported on first use, so that the command line does not pay for pandas.
    if name == "Recommender":
        from bot.recommender import Recommender

        return Recommender
    raise AttributeError(f"module 'bot' has no attribute {name!r}")
