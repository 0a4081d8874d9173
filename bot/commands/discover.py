"""`discover`: artists that the user does not play or like yet, and each one's best song."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.clock import WEEK
from bot.commands.common.request import Outcome, Request
from bot.commands.common.session import PickSession, needs_account, open_provider
from bot.errors import BotError, QuotaExhaustedError, ServiceUnavailableError, UsageError
from bot.model import Artist, Track
from bot.pipeline.candidates import load_groups
from bot.pipeline.library_filter import LibraryFilter
from bot.pipeline.related import RelatedArtist, find_related_artists
from bot.pipeline.results import Allocation, CandidateGroup
from bot.pipeline.taste import Taste, read_taste, require_minimum_size
from bot.runtime import Runtime
from bot.songs.names import make_name_key
from bot.store.records import SaveState
from bot.sync.resume import find_interrupted_run


class Discovery(NamedTuple):
    taste: Taste
    artists: list[RelatedArtist]  # best first


def discover_artists(runtime: Runtime, request: Request, artist_count: int) -> Discovery:
    """Return up to `artist_count` new artists, without reading any catalog."""
    with runtime.open_account_if(needs_account(runtime, request)) as account:
        taste = read_taste(request.taste_path or account, runtime.config, runtime.warn)
        liked: Sequence[Track] = ()
        if account:
            liked = runtime.create_reconciler(account).reconcile_library(None, runtime.warn).liked
    return Discovery(taste, _find_new_artists(runtime, taste, liked)[:artist_count])


def discover_songs(
    runtime: Runtime, request: Request, artist_count: int
) -> tuple[Discovery, Outcome]:
    """Pick one song of each of `artist_count` new artists, and save them to --playlist if given.

    Artists that the playlist has, or had from an earlier run, are not new.
    """
    config, playlist_name = runtime.config, request.overrides.get("playlist")
    with runtime.open_account_if(playlist_name or needs_account(runtime, request)) as account:
        taste = require_minimum_size(
            read_taste(request.taste_path or account, config, runtime.warn)
        )
        destination = None
        if account and playlist_name:
            destination = account.resolve_destination(playlist_name, runtime.warn)
        session = PickSession(runtime, request, account, taste, destination)
        resumed_run, offered_tracks = None, []
        if destination:
            resumed_run, artist_count = find_interrupted_run(
                runtime.ledger, "discover", destination.id, artist_count, runtime.clock.now() - WEEK
            )
            offered_tracks = [*session.library.playlists.get(destination.id, ())] + [
                save.track
                for save in runtime.ledger.get_saves()
                if save.destination_id == destination.id and save.state != SaveState.UNDONE
            ]
        session.user.get_taste()  # its lookup may use Labs too, whose pacing is for one thread
        artists = _find_new_artists(runtime, taste, session.library.liked, offered_tracks)
        del artists[artist_count:]

        provider = open_provider(runtime, request, account)
        allocations, error = [], None
        for artist, result in load_groups(
            provider, [Artist("", artist.name) for artist in artists], config.songs
        ):
            if isinstance(result, CandidateGroup):
                allocations.append(Allocation(result, 1, config))
            elif isinstance(result, QuotaExhaustedError):
                error = result
            elif isinstance(result, UsageError):
                runtime.warn(f"Skipped {artist.name}: no unique artist on {provider.name}.")
            else:
                runtime.warn(f"Skipped {artist.name}. {result}")
        outcome = session.recommend("discover", allocations)
        outcome.error = error
        if artists and not allocations:
            outcome.error = error or BotError(
                f"Read no catalog of these artists from {provider.name}. Raise --count, or give "
                "an artist's link to `bot add-artist`."
            )
        return Discovery(taste, artists), session.save(
            outcome, resumed_run
        ) if allocations else outcome


def _find_new_artists(
    runtime: Runtime, taste: Taste, liked: Sequence[Track], offered_tracks: Sequence[Track] = ()
) -> list[RelatedArtist]:
    """Leave out blocked, watched and excluded artists, and those credited in `offered_tracks`."""
    sources = runtime.sources
    if not taste.entries:
        raise BotError(
            f"Found no tracks in {taste.source_name}. Listen for a few more weeks, or give an "
            "export with --taste."
        )
    if not (sources.labs.enabled or sources.deezer.enabled):
        raise BotError(
            "discover needs ListenBrainz or Deezer, and the config disables both. Set "
            "sources.listenbrainz or sources.deezer to true."
        )
    related_artists = find_related_artists(sources, taste.tracks, [*liked, *taste.owned])
    failed_names = [source.name for source in (sources.labs, sources.deezer) if source.failure]
    if failed_names and not related_artists:
        raise ServiceUnavailableError(
            f"Found no related artists: {' and '.join(failed_names)} failed. Retry later."
        )
    excluded_names = [
        *runtime.config.taste.exclude_artists,
        *(artist.name for artist in runtime.ledger.get_watched_artists()),
        *(name for track in offered_tracks for name in track.artists),
    ]
    excluded_keys = set(map(make_name_key, excluded_names))
    library_filter = LibraryFilter(runtime.ledger)
    return [
        artist
        for artist in related_artists
        if make_name_key(artist.name) not in excluded_keys
        and not library_filter.is_artist_blocked(Artist("", artist.name))
    ]
