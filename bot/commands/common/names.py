"""Resolves all the artist names of a command before any work, and reports problems together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bot.errors import AmbiguousArtistError, QuotaExhaustedError, UsageError
from bot.model import Artist, Track, parse_link
from bot.pipeline.artists import find_artist
from bot.pipeline.library_filter import LibraryFilter
from bot.pipeline.providers import CatalogProvider
from bot.runtime import Runtime
from bot.songs.names import find_exact_matches

MAX_NAME_WORD_COUNT = 6


class Resolution(NamedTuple):
    artists: list[Artist]
    deferred: dict[str, QuotaExhaustedError]  # the names that the search budget did not cover
    skipped_names: list[str]


def resolve_names(
    runtime: Runtime,
    provider: CatalogProvider,
    names: Sequence[str],
    get_played_tracks: Callable[[], Sequence[Track]],
    skip_unknown: bool,
) -> Resolution:
    """Unknown, ambiguous and blocked `names` raise one UsageError, unless `skip_unknown` is set.

    In a terminal, the user is prompted if every such name has choices.
    """
    library_filter = LibraryFilter(runtime.ledger)

    def require_unblocked(artist: Artist) -> Artist:
        if library_filter.is_artist_blocked(artist):
            raise UsageError(f"You blocked {artist.name}. Lift that with `bot block --lift NAME`.")
        return artist

    artists: dict[str, Artist] = {}
    errors: dict[str, UsageError] = {}
    deferred = {}
    for index, name in enumerate(names):
        runtime.reporter.report_progress("Finding artists", index, len(names))
        try:
            artists[name] = require_unblocked(find_artist(provider, name, get_played_tracks))
        except UsageError as error:
            errors[name] = error
        except QuotaExhaustedError as error:
            deferred[name] = error
    runtime.reporter.report_progress("Finding artists", len(names), len(names))

    ambiguous = {n: error for n, error in errors.items() if isinstance(error, AmbiguousArtistError)}
    if skip_unknown and (artists or deferred):
        for name, problem in errors.items():
            runtime.warn(f'Skipped "{name}". {_describe_error(problem)}')
    elif ambiguous == errors and runtime.reporter.is_interactive():
        for name, problem in ambiguous.items():
            artists[name] = require_unblocked(runtime.reporter.choose_artist(problem))
    elif errors and len(names) == 1:
        raise errors[names[0]]
    elif errors:
        details = "".join(f"\n{_describe_error(error)}" for error in errors.values())
        raise UsageError(
            f"{len(errors)} of {len(names)} names could not be resolved, so nothing was saved."
            f"{details}\nCorrect them or give links. --skip-unknown continues without them."
        )
    return Resolution(
        list(dict.fromkeys(artists[name] for name in names if name in artists)),
        deferred,
        [name for name in errors if name not in artists],
    )


def require_quoted_name(provider: CatalogProvider, names: Sequence[str]) -> None:
    """Without quotes, John Lennon is two arguments, and Spotify has an artist for each."""
    if 1 < len(names) <= MAX_NAME_WORD_COUNT and not any(" " in n or parse_link(n) for n in names):
        joined_name = " ".join(names)
        try:
            results = provider.search_artists(joined_name)
        except QuotaExhaustedError:  # the names themselves may be cached
            return
        if find_exact_matches(joined_name, results):
            raise UsageError(
                f'If you mean one artist, put the name in quotes: "{joined_name}". If you mean '
                f"{len(names)}, add them one at a time or with --from FILE."
            )


def _describe_error(error: UsageError) -> str:
    if not isinstance(error, AmbiguousArtistError):
        return str(error)
    return error.question + "".join(f"\n  {description}" for _, description in error.choices)
