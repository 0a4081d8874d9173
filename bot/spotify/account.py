"""The logged-in user's Spotify account."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from bot.clock import MINUTE, Clock
from bot.config import Config
from bot.errors import QuotaExhaustedError, UsageError
from bot.model import TERMS, TasteEntry, Track, parse_link
from bot.songs.lookup import parse_song_query
from bot.songs.names import fold_text
from bot.spotify.auth import Credentials
from bot.spotify.catalog import Catalog
from bot.spotify.client import Client
from bot.spotify.liked import LikedSongs
from bot.spotify.playlists import Playlist, find_playlist, get_playlist, list_own_playlists
from bot.spotify.responses import parse_track
from bot.spotify.session import SpotifySession
from bot.spotify.token import Token
from bot.spotify.user import read_top_tracks
from bot.store.cache import Cache
from bot.store.quota import QuotaTracker
from bot.store.records import Run

MAX_LISTING_LAG_SECONDS = MINUTE
_PROBE_QUERY = "love"

Destination = LikedSongs | Playlist


class Account:
    def __init__(
        self,
        token: Token,
        token_path: Path | None,
        config: Config,
        cache: Cache,
        quota: QuotaTracker,
        clock: Clock,
        report_progress: Callable[[str, int, int], None],
        get_runs: Callable[[], list[Run]],
    ) -> None:
        self.id = token.account
        self.credentials = Credentials(token, token_path, config, clock, quota)
        self._session = SpotifySession(config.services, self.credentials, quota, clock)
        self.client = Client(self._session, config.services.spotify_api)
        self.catalog = Catalog(self.client, cache, quota, clock, token.account)
        self._user_id = token.user_id
        self._cache = cache
        self._clock = clock
        self._report_progress = report_progress
        self._get_runs = get_runs

    def close(self) -> None:
        self._session.close()

    @cached_property
    def liked(self) -> LikedSongs:
        progress = partial(self._report_progress, "Reading Liked Songs")
        return LikedSongs(self.client, self._cache, self._clock, self.id, progress)

    def read_top_tracks(self) -> list[TasteEntry]:
        return read_top_tracks(self.client, self._cache, self.id)

    def find_playlist(self, name_or_link: str) -> Playlist:
        """Return the playlist for `name_or_link`. A name from an earlier run survives a rename."""
        runs = [
            run
            for run in reversed(self._get_runs())
            if run.destination_id not in ("", self.liked.id)
            and fold_text(run.destination_name) == fold_text(name_or_link)
        ]
        known_ids = list(dict.fromkeys(run.destination_id for run in runs))
        is_recent = runs and abs(self._clock.now() - runs[0].started_at) < MAX_LISTING_LAG_SECONDS
        recent_id = known_ids[0] if is_recent else ""
        return find_playlist(self.client, self._user_id, name_or_link, known_ids, recent_id)

    def get_destination(self, destination_id: str) -> Destination:
        """Return the destination for `destination_id` without an API request."""
        if destination_id == self.liked.id:
            return self.liked
        return Playlist(self.client, self._user_id, {"id": destination_id})

    def list_playlist_names(self) -> list[str]:
        playlists = list_own_playlists(self.client, self._user_id)
        return [playlist.name for playlist in playlists]

    def search_tracks(self, song_query: str) -> list[Track]:
        return self.catalog.search_tracks(" ".join(next(parse_song_query(song_query))).strip())

    def resolve_destination(self, playlist_name: str, warn: Callable[[str], None]) -> Destination:
        """Return the user's playlist with that name or link, or Liked Songs for an empty name."""
        if not playlist_name:
            return self.liked
        playlist = self.find_playlist(playlist_name)
        if not playlist.is_owned:
            raise UsageError(f'"{playlist.name}" is not your playlist. Name one of your own.')
        if not parse_link(playlist_name) and fold_text(playlist.name) != fold_text(playlist_name):
            warn(
                f'The playlist "{playlist_name}" was renamed to "{playlist.name}". Using that one.'
            )
        if not playlist.id and "playlist-read-collaborative" not in self.credentials.token.scope:
            warn(
                f'This login cannot list collaborative playlists. If "{playlist_name}" is one, '
                f"give "
                "its link, or run `bot login` again."
            )
        _warn_if_public(playlist, warn)
        return playlist

    def check_visibility(self, playlist: Playlist, warn: Callable[[str], None]) -> None:
        """Read `playlist` back from Spotify, and warn if it is public."""
        _warn_if_public(get_playlist(self.client, self._user_id, playlist.id) or playlist, warn)

    def check_reads(self) -> None:
        """Make one uncached request of each kind that a run makes. Raises the first BotError."""
        client = self.client
        client.get_profile()
        client.get_top_tracks(TERMS[-1], 0)
        client.get_liked_tracks(0)
        client.get_playlists(0)
        client.get_followed_artists(None)
        with suppress(QuotaExhaustedError):  # the bot's own budget says nothing about Spotify
            tracks = [*map(parse_track, client.search_catalog(_PROBE_QUERY, "track"))]
            tracks = tracks or [entry.track for entry in self.read_top_tracks()]
            if track := next((t for t in tracks if t.id and t.album_id and t.artist_id), None):
                client.check_liked([track.id])
                client.get_album(track.album_id)
                client.get_releases(track.artist_id, 0)


def _warn_if_public(playlist: Playlist, warn: Callable[[str], None]) -> None:
    if playlist.is_public:
        warn(f'Your playlist "{playlist.name}" is public: others see its songs.')
