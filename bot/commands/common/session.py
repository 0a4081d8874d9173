"""Connects a command that picks songs to the pipeline and to `sync`."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from bot.clock import DAY
from bot.commands.common.request import Outcome, Request
from bot.errors import BotError
from bot.model import Artist, Track
from bot.pipeline.explanations import store_explanations
from bot.pipeline.filters import describe_filter_effects, require_known_albums
from bot.pipeline.library_filter import LibraryFilter
from bot.pipeline.providers import (
    CatalogProvider,
    FileProvider,
    ReccoBeatsProvider,
    SpotifyProvider,
)
from bot.pipeline.query import UserTracks, build_ranking_query
from bot.pipeline.recommend import recommend_tracks
from bot.pipeline.results import Allocation, Pick
from bot.pipeline.review import DecisionPrompt, review_picks
from bot.pipeline.selection import Selector
from bot.pipeline.taste import Taste, read_track_file, start_taste_enrichment
from bot.ranking.methods import METHODS, RankingInput, require_corpus
from bot.runtime import Runtime
from bot.songs.editions import Song
from bot.store.records import LIKED_SONGS, Block, Run, SaveState
from bot.sync.reconcile import Library
from bot.sync.writer import PlannedSave, SavePlan, find_present_songs, save_picks

if TYPE_CHECKING:
    from bot.spotify.account import Account, Destination

# The bot's own save is evidence of taste only after the user has kept it this long.
MIN_KEPT_SECONDS = 30 * DAY


def needs_account(runtime: Runtime, request: Request) -> bool:
    """False if the request's files suffice, or if there is a taste file and no login."""
    return not request.taste_path or (not request.catalog_path and bool(runtime.load_token()))


def open_provider(runtime: Runtime, request: Request, account: Account | None) -> CatalogProvider:
    if path := request.catalog_path:
        tracks = read_track_file(path, runtime.config.method, runtime.warn).tracks
        return FileProvider(path.name, tracks)
    if account:
        return SpotifyProvider(account.catalog, runtime.reporter.report_progress)
    return ReccoBeatsProvider(runtime.sources.reccobeats, runtime.warn)


class PickSession:
    """The user's side of one run. Constructing it reconciles the ledger with the library.

    Without a `destination` the command only prints. With `include_liked`, liked songs stay
    candidates. With `exclude_all_saves`, songs that were undone or saved to another destination
    are excluded too.
    """

    def __init__(
        self,
        runtime: Runtime,
        request: Request,
        account: Account | None,
        taste: Taste,
        destination: Destination | None,
        *,
        include_liked: bool = False,
        exclude_all_saves: bool = False,
    ) -> None:
        require_corpus(runtime.config.method, bool(runtime.config.corpus))
        self.account = account
        self.taste = taste
        self.destination = destination
        self._runtime = runtime
        self._request = request
        self._include_liked = include_liked
        self._exclude_all_saves = exclude_all_saves
        self._enricher = runtime.create_enricher(account)
        get_taste = start_taste_enrichment(self._enricher, taste)
        self.library, self.library_filter = self._load_library()
        self.user = UserTracks(get_taste, self._get_kept_tracks(), self.library_filter.unliked)

    @property
    def played_tracks(self) -> list[Track]:
        return [*self.taste.tracks, *self.library.liked]

    @property
    def will_save(self) -> bool:
        return bool(self.destination) and not self._request.dry_run

    def recommend(
        self,
        command: str,
        allocations: Sequence[Allocation],
        total_count: int | None = None,
        with_review: bool = True,
    ) -> Outcome:
        """Run the pipeline, with at most `total_count` picks across `allocations`.

        Without `with_review`, the user is not prompted even if the request asks for that.
        """
        runtime, request, config = self._runtime, self._request, self._runtime.config
        if "filters" in request.overrides and command != "refresh":
            albums = request.overrides["filters"].get("album", ())
            require_known_albums([*filter(None, albums)], [item.group for item in allocations])
        ranks_artists = any(allocation.group.artist for allocation in allocations)
        if (
            "corpus" in request.overrides
            and ranks_artists
            and RankingInput.CORPUS not in METHODS[config.method].inputs
        ):
            runtime.warn(f"{config.method} ignores --corpus. To rank with it, add --method blend.")
        prompt = request.review_prompt if with_review else None
        recommendation = recommend_tracks(
            allocations,
            self.user,
            self.library_filter,
            self._enricher,
            Selector(total_count, self._find_present_songs),
            partial(self._review_picks, prompt) if prompt else None,
        )
        store_explanations(runtime.cache, command, recommendation, runtime.clock.now())
        rankings, picks = recommendation
        profile = (rankings[0].profile if rankings else None) or build_ranking_query(
            self._enricher, self.user, "euclidean", config.features
        ).build_profile()
        taste = self.taste._replace(entries=self.user.get_taste())
        outcome = Outcome(
            command,
            config.method,
            taste,
            profile,
            rankings,
            picks,
            self.destination,
            request.dry_run,
        )
        requested_count = sum(allocation.pick_count for allocation in allocations)
        is_short = len(picks) < min(requested_count, total_count or requested_count)
        outcome.notes += describe_filter_effects(rankings, is_short)
        return outcome

    def save(
        self,
        outcome: Outcome,
        resumed_run: Run | None = None,
        pending_artists: Sequence[Artist] = (),
    ) -> Outcome:
        """Save the picks as one run, unless this is a dry run or the command only prints.

        The run stays open if `outcome.error` is set, or if one of `pending_artists` was not ranked.
        """
        outcome.is_resumed = bool(resumed_run)
        if not (self.will_save and self.account and self.destination):
            return outcome
        plan = SavePlan(
            outcome.command,
            self.destination,
            [PlannedSave(p.song, p.method, p.reasons, p.artist) for p in outcome.picks],
            resumed_run,
            pending_artists,
            [ranking.group.artist for ranking in outcome.rankings if ranking.group.artist],
            is_complete=not outcome.error,
        )
        runtime = self._runtime
        result = save_picks(plan, runtime.create_reconciler(self.account), runtime.warn)
        outcome.run_id, outcome.saved_ids = result.run_id, result.saved_ids
        outcome.error = result.error or outcome.error
        return outcome

    def _find_present_songs(self, songs: Sequence[Song]) -> set[str]:
        if not self.destination:
            return set()
        return find_present_songs(self.destination, songs, dry_run=self._request.dry_run)

    def _review_picks(
        self, prompt: DecisionPrompt, picks: list[Pick], selector: Selector
    ) -> list[Pick]:
        """Prompt without the lock, then drop what the library gained or blocked meanwhile."""
        runtime = self._runtime
        with runtime.suspend_lock():
            kept, blocked = review_picks(picks, selector, prompt)
        if self.account:
            self._reopen_account(self.account.id)
        if blocked and not self._request.dry_run:
            with runtime.acquire_lock():
                runtime.ledger.add_blocks(Block(pick.track) for pick in blocked)
        if not self.will_save:
            return kept
        self.library, self.library_filter = self._load_library()
        present_ids = self._find_present_songs([pick.song for pick in kept])
        remaining = []
        for pick in kept:
            exclusion = self.library_filter(pick.song)
            if exclusion or pick.track.id in present_ids:
                detail = exclusion.detail if exclusion else "you already have it"
                runtime.warn(f"Skipped {pick.track.label}: {detail}.")
            else:
                remaining.append(pick)
        return remaining

    def _reopen_account(self, account_id: str) -> None:
        """Another run may have renewed the token or changed the login while the lock was free."""
        self.account = self._runtime.load_account()
        if self.account.id != account_id:
            raise BotError("Another account logged in during the review, so nothing was saved.")
        if destination := self.destination:
            is_liked = destination.id == LIKED_SONGS
            name = f"spotify:playlist:{destination.id}" if destination.id else destination.name
            self.destination = self.account.resolve_destination(
                "" if is_liked else name, self._runtime.warn
            )

    def _load_library(self) -> tuple[Library, LibraryFilter]:
        ledger, destination, request = self._runtime.ledger, self.destination, self._request
        library = Library([], {}, set())
        if self.account:
            reconciler = self._runtime.create_reconciler(self.account)
            library = reconciler.reconcile_library(destination, self._runtime.warn)
        library_filter = LibraryFilter(ledger, requires_id=bool(destination))
        library_filter.exclude_saves(library.unverified_saves)
        if not self._include_liked:
            library_filter.exclude_liked(library.liked)
            taste_path, catalog_path = request.taste_path, request.catalog_path
            if not (taste_path and catalog_path and taste_path.samefile(catalog_path)):
                library_filter.exclude_liked(self.taste.owned)
        if destination:
            library_filter.exclude_listed(library.playlists.get(destination.id, ()))
            library_filter.exclude_saves(
                save
                for save in ledger.get_saves()
                if self._exclude_all_saves
                or (save.destination_id == destination.id and save.state != SaveState.UNDONE)
            )
        return library, library_filter

    def _get_kept_tracks(self) -> list[Track]:
        cutoff = self._runtime.clock.now() - MIN_KEPT_SECONDS
        recent_ids = {
            save.listed_id
            for save in self._runtime.ledger.get_saves()
            if save.state == SaveState.SAVED and save.sent_at > cutoff
        }
        tracks = [*self.library.liked, *self.taste.owned]
        return [track for track in tracks if track.id not in recent_ids] if recent_ids else tracks
