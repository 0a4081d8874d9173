"""The artists that a refresh watches: from add-artist, `refresh.artists` and Spotify's follows."""

from typing import TYPE_CHECKING, NamedTuple

from bot.clock import DAY
from bot.errors import (
    BotError,
    QuotaExhaustedError,
    RequestRejectedError,
    TransientError,
    UsageError,
)
from bot.model import Artist
from bot.pipeline.artists import resolve_artist
from bot.pipeline.providers import SpotifyProvider
from bot.runtime import Runtime
from bot.spotify.user import read_followed_artists
from bot.store.records import RESOLVED_ARTISTS_KEY, WatchedArtist

if TYPE_CHECKING:
    from bot.commands.common.session import PickSession
    from bot.spotify.account import Account

FOLLOWED_STATE_KEY = "followed artists"


class WatchList(NamedTuple):
    entries: list[WatchedArtist]
    aliases: dict[str, str]  # the id for the key of each artist that was given by name
    errors: list[BotError]  # of the names that could not be resolved


def load_watch_list(runtime: Runtime, account: Account, session: PickSession) -> WatchList:
    """A name is resolved once, so that a rename or a later namesake cannot change the artist.

    An artist keeps an empty id if the search budget is spent.
    """
    ledger, settings = runtime.ledger, runtime.config.refresh
    artists = [Artist("", name) for name in settings.artists]
    if settings.followed:
        artists += _read_followed_artists(runtime, account)
    provider = SpotifyProvider(account.catalog, runtime.reporter.report_progress)
    played_tracks, is_blocked = session.played_tracks, session.library_filter.is_artist_blocked
    stored_artists = ledger.get_value(RESOLVED_ARTISTS_KEY) or {}
    resolved_artists: dict[str, Artist] = {}
    entries: dict[str, WatchedArtist] = {}
    errors: list[BotError] = []
    for entry in [*ledger.get_watch_list(), *(WatchedArtist(a, {}, None) for a in artists)]:
        artist = Artist(*stored_artists.get(entry.artist.key, entry.artist))
        try:
            if not is_blocked(artist):
                artist = resolve_artist(provider, artist, played_tracks)
        except QuotaExhaustedError as error:
            errors.append(error)
        except (RequestRejectedError, UsageError) as error:
            runtime.warn(f'Skipped the watched artist "{artist.name}". {error}')
            errors.append(error)
            continue
        if artist.id and not entry.artist.id:
            resolved_artists[entry.artist.key] = artist
        if not is_blocked(artist):
            entries.setdefault(artist.key, entry._replace(artist=artist))
    if session.will_save:
        ledger.set_value(RESOLVED_ARTISTS_KEY, {k: [*a] for k, a in resolved_artists.items()})
    aliases = {key: artist.id for key, artist in resolved_artists.items()}
    return WatchList([*entries.values()], aliases, errors)


def _read_followed_artists(runtime: Runtime, account: Account) -> list[Artist]:
    """A list that has become empty may be a faulty response, so it is accepted only after a day."""
    artists, now = read_followed_artists(account.client), runtime.clock.now()
    state = runtime.ledger.get_value(FOLLOWED_STATE_KEY)
    if artists or not state:
        runtime.ledger.set_value(FOLLOWED_STATE_KEY, {"empty_since": None} if artists else None)
        return artists
    empty_since = min(state["empty_since"] or now, now)
    runtime.ledger.set_value(FOLLOWED_STATE_KEY, {"empty_since": empty_since})
    if now - empty_since < DAY:
        raise TransientError(
            "Spotify returned an empty list of followed artists. Retry later: the bot accepts it "
            "after 24 hours. If you follow nobody, run `bot config set refresh.followed false`."
        )
    return []
