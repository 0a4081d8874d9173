"""Checks the watched artists for releases, and records which of those are new."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from math import inf
from typing import TYPE_CHECKING

from bot.clock import DAY
from bot.config import SongSettings
from bot.errors import (
    BotError,
    EmptyListingError,
    QuotaExhaustedError,
    RequestRejectedError,
    UsageError,
)
from bot.model import Artist, Release
from bot.pipeline.artists import resolve_artist
from bot.pipeline.candidates import load_group
from bot.pipeline.providers import SpotifyProvider
from bot.pipeline.releases import get_initial_state, get_reserved_units, is_recent, needs_first_page
from bot.pipeline.results import CandidateGroup
from bot.runtime import Runtime
from bot.songs.editions import Song
from bot.songs.novelty import classify_release
from bot.songs.releases import can_contain_candidates
from bot.store.records import WatchedArtist
from bot.store.releases import NEW_STATES, ReleaseCheck, ReleaseRecord, ReleaseState

if TYPE_CHECKING:
    from bot.spotify.account import Account
    from bot.spotify.releases import Listing

# One faulty response for the followed artists must not delete their baselines.
UNWATCHED_RETENTION_SECONDS = 30 * DAY
# These concern one artist, so the others are still served.
ARTIST_ERRORS = (EmptyListingError, RequestRejectedError, UsageError)


class ReleaseWatcher:
    """Use it under the lock. With `dry_run`, it leaves the ledger as it is."""

    def __init__(self, runtime: Runtime, account: Account, dry_run: bool = False) -> None:
        self.store = runtime.open_release_store(dry_run)
        self.checked_count = 0
        self._runtime = runtime
        self._catalog = account.catalog
        self._lister = account.catalog.releases
        self._provider = self._create_provider()

    def record_baselines(self, artists: Iterable[Artist]) -> None:
        """Count the cached listing of each newly watched one of `artists` as its first check."""
        for artist in artists:
            previous = self.store.checks.get(artist.key)
            if not (previous and previous.is_watched):
                self.store.delete_artists([artist.key])
                if listing := self._lister.get_cached_listing(artist):
                    self._record_listing(ReleaseCheck(artist, self._runtime.clock.now()), listing)

    def set_watch_list(self, watch_list: Iterable[WatchedArtist]) -> None:
        now, previous_checks = self._runtime.clock.now(), self.store.checks
        checks = {key: check._replace(is_watched=False) for key, check in previous_checks.items()}
        for artist, _, added_at in watch_list:
            check = checks.get(artist.key) or ReleaseCheck(artist, added_at or now)
            checks[artist.key] = check._replace(artist=artist, is_watched=True)
        self.store.save_changes([c for key, c in checks.items() if c != previous_checks.get(key)])
        cutoff = now - UNWATCHED_RETENTION_SECONDS
        self.store.delete_artists(
            [k for k, c in checks.items() if not c.is_watched and (c.checked_at or 0) < cutoff]
        )

    def check_artists(self, checks: Sequence[ReleaseCheck]) -> None:
        """Run `checks` in order, and classify the releases found, as far as the budget allows."""
        runtime = self._runtime
        reserved_units = get_reserved_units(runtime.config.quota.artist_albums)
        # A check that has started may use half of the reserve. Otherwise one that needs two
        # pages would spend, and waste, every unit that becomes free singly.
        self._lister.reserved_units = reserved_units // 2
        empty_listing_error = None
        try:
            # First, or a watch list that uses the whole budget would delay them indefinitely.
            backlog = self.store.find_records(ReleaseState.UNCLASSIFIED)
            for artist in dict.fromkeys(record.artist for record in backlog):
                with suppress(QuotaExhaustedError, *ARTIST_ERRORS):
                    self._classify_releases(artist)
            for index, check in enumerate(checks):
                if not runtime.quota.has_spare_units("artist_albums", reserved_units):
                    break
                runtime.reporter.report_progress("Checking for new releases", index, len(checks))
                try:
                    with suppress(QuotaExhaustedError):
                        self._classify_releases(self._check_artist(check))
                except ARTIST_ERRORS as error:
                    self._record_error(check.artist, error)
                    # A listing that had releases is believed to be empty only the second time.
                    if isinstance(error, EmptyListingError) and check.cursor and not check.error:
                        empty_listing_error = error
            runtime.reporter.report_progress("Checking for new releases", len(checks), len(checks))
        finally:
            self._lister.reserved_units = 0
        if empty_listing_error:
            raise empty_listing_error

    def load_group(self, artist: Artist) -> CandidateGroup:
        """Load the songs of `artist`, from a listing that the checks keep up to date."""
        return load_group(self._provider, artist, self._runtime.config.songs)

    def _create_provider(self, releases: Sequence[Release] = ()) -> SpotifyProvider:
        def get_releases(artist: Artist) -> list[Release]:
            return [*releases] or self._lister.get_releases(artist, max_age=inf)

        return SpotifyProvider(self._catalog, self._runtime.reporter.report_progress, get_releases)

    def _check_artist(self, check: ReleaseCheck) -> Artist:
        """Return the artist, whose id is unknown at first if the search budget had run out."""
        if (artist := resolve_artist(self._provider, check.artist, ())) != check.artist:
            self.store.delete_artists([check.artist.key])
            check = self.store.checks.get(artist.key, check)._replace(
                artist=artist, is_watched=True
            )
            self.store.save_changes([check])
        known_ids = self.store.get_artist_records(artist).keys()
        artist_count, now = len(self.store.checks), self._runtime.clock.now()
        listing = self._lister.check_listing(
            artist,
            check.cursor,
            lambda release: release.id in known_ids or not is_recent(release, check),
            needs_first_page(check, artist_count, now),
        )
        self._record_listing(check, listing)
        self.checked_count += 1
        return artist

    def _record_listing(self, check: ReleaseCheck, listing: Listing) -> None:
        previous_records = self.store.get_artist_records(check.artist)
        records = []
        for release in listing.releases:
            if previous := previous_records.get(release.id):
                if previous.release != release:  # such as a postponed date
                    records.append(previous._replace(release=release))
            elif is_recent(release, check):
                state = get_initial_state(release, check)
                records.append(ReleaseRecord(check.artist, release, state))
        checked_at = listing.checked_at
        check = check._replace(
            cursor=listing.cursor, checked_at=checked_at, attempted_at=checked_at, error=""
        )
        self.store.save_changes([check], records)

    def _record_error(self, artist: Artist, error: BotError) -> None:
        """After the first error the check stays due. After the second it waits for its turn."""
        if check := self.store.checks.get(artist.key):
            attempted_at = self._runtime.clock.now() if check.error else check.attempted_at
            self.store.save_changes([check._replace(error=str(error), attempted_at=attempted_at)])

    def _classify_releases(self, artist: Artist) -> None:
        """Move the unclassified releases of `artist` that are out to PENDING or KNOWN."""
        runtime, records = self._runtime, []
        today = datetime.fromtimestamp(runtime.clock.now(), runtime.config.schedule.zone).date()
        for record in [*self.store.get_artist_records(artist).values()]:
            if record.state != ReleaseState.UNCLASSIFIED or record.release.release_date > str(
                today
            ):
                continue
            if can_contain_candidates(record.release, ()):
                records.append(record)
            else:
                self.store.set_state([record], ReleaseState.KNOWN)
        if not records:
            return
        listed = self._lister.get_releases(artist, max_age=inf)
        releases = list({r.id: r for r in [*listed, *(rec.release for rec in records)]}.values())
        # The default settings: that the user allows remixes does not make a remix a new song.
        group = load_group(self._create_provider(releases), artist, SongSettings())
        tracks = [*group.other_tracks, *(track for song in group.songs for track in song.tracks)]
        playable_ids = {track.album_id for track in tracks if track.playable}
        for record in records:
            release = record.release
            new_songs = classify_release(release, group.songs, releases).new_songs
            if new_songs and not self._is_duplicate(release, new_songs):
                track_ids = [t.id for s in new_songs for t in s.tracks if t.album_id == release.id]
                self.store.set_state([record._replace(track_ids=track_ids)], ReleaseState.PENDING)
            elif release.id in playable_ids or not is_recent(
                release, self.store.checks[artist.key]
            ):
                self.store.set_state([record], ReleaseState.KNOWN)

    def _is_duplicate(self, release: Release, new_songs: Sequence[Song]) -> bool:
        """Return whether `release` was reported for a co-artist, or in another edition."""
        reported_ids = {
            track_id
            for record in self.store.find_records(*NEW_STATES)
            if record.release.group == release.group
            for track_id in record.track_ids
        }
        return all(any(track.id in reported_ids for track in song.tracks) for song in new_songs)
