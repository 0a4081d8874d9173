"""The clients and stores of one command. Each is imported and constructed on first use."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from bot.clock import Clock
from bot.config import Config
from bot.errors import AmbiguousArtistError, AuthenticationError, TransientError
from bot.model import Artist
from bot.paths import Paths, create_private_file
from bot.spotify.token import Token
from bot.store.cache import Cache
from bot.store.ledger import Ledger
from bot.store.quota import QuotaTracker
from bot.store.releases import ReleaseStore
from bot.store.schema import open_ledger

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from bot.pipeline.enrichment import Enricher
    from bot.ranking.corpus import Corpus
    from bot.sources.registry import Sources
    from bot.spotify.account import Account
    from bot.sync.reconcile import Reconciler

LOCK_TIMEOUT_SECONDS = 20


class Reporter(Protocol):
    def warn(self, text: str) -> None: ...

    def report_progress(self, label: str, completed: int, total: int) -> None: ...

    def is_interactive(self) -> bool: ...

    def choose_artist(self, error: AmbiguousArtistError) -> Artist:
        """Prompt for one of `error.choices`. Call only if `is_interactive`."""


class Runtime(ExitStack):
    """An `ephemeral` runtime neither reads nor writes the bot's directories."""

    def __init__(
        self,
        paths: Paths,
        config: Config,
        clock: Clock,
        reporter: Reporter,
        ephemeral: bool = False,
    ) -> None:
        super().__init__()
        self.paths = paths
        self.config = config
        self.clock = clock
        self.reporter = reporter
        self.warnings: list[str] = []
        self._ephemeral = ephemeral
        self.cache = Cache(None if ephemeral else paths.cache, clock)
        self.callback(self.cache.close)

    def warn(self, text: str) -> None:
        """Report `text` once, and keep it for the JSON output and the notification."""
        if text not in self.warnings:
            self.warnings.append(text)
            self.reporter.warn(text)

    def load_token(self) -> Token | None:
        return None if self._ephemeral else Token.load(self.paths.token)

    @cached_property
    def ledger(self) -> Ledger:
        """The records of the logged-in account, or else of the last one that was logged in."""
        token = self.load_token()
        return Ledger(self._database, self.clock, token.account if token else None)

    def open_release_store(self, dry_run: bool = False) -> ReleaseStore:
        """Return a new view of the account's release checks. With `dry_run`, it writes nothing."""
        return ReleaseStore(self._database, self.ledger.account, dry_run)

    @cached_property
    def quota(self) -> QuotaTracker:
        return QuotaTracker(self._database, self.clock, self.config.quota.to_dict())

    @cached_property
    def sources(self) -> Sources:
        from bot.sources.registry import Sources
        from bot.sources.service import SourceDependencies

        sources = Sources(
            SourceDependencies(
                self.config, self.cache, self.clock, self.warn, self.reporter.report_progress
            )
        )
        for source in sources:
            self.callback(source.close)
        return sources

    @cached_property
    def corpus(self) -> Corpus | None:
        if not self.config.corpus:
            return None
        from bot.files.corpus import build_corpus, load_corpus, read_playlists

        self.reporter.report_progress("Reading the corpus", 0, 1)
        path = Path(self.config.corpus).expanduser()
        if self._ephemeral:
            corpus = build_corpus(read_playlists(path), str(path))
        else:
            corpus = load_corpus(path, self.paths.corpora)
        self.reporter.report_progress("Reading the corpus", 1, 1)
        return corpus

    def create_enricher(self, account: Account | None = None) -> Enricher:
        """With `account`, the enricher can also look up ISRCs on Spotify."""
        from bot.pipeline.enrichment import Enricher

        catalog = account.catalog if account else None
        return Enricher(self.sources, self.cache, self.warn, lambda: self.corpus, catalog)

    def create_account(self, token: Token, token_path: Path | None) -> Account:
        """Renewed tokens are stored at `token_path`. The caller must hold the lock."""
        from bot.spotify.account import Account

        progress = self.reporter.report_progress
        account = Account(
            token,
            token_path,
            self.config,
            self.cache,
            self.quota,
            self.clock,
            progress,
            lambda: self.ledger.get_runs(),
        )
        self.callback(account.close)
        return account

    def create_reconciler(self, account: Account) -> Reconciler:
        from bot.sync.reconcile import Reconciler

        return Reconciler(account, self.ledger, self.clock)

    def load_account(self) -> Account:
        """Call under the lock: the run that held it before may have renewed the token."""
        if not (token := self.load_token()):
            raise AuthenticationError(
                "You are not logged in. Run `bot login`. Without an account, try `bot demo`, or "
                "give add-artist an export of your own with --taste."
            )
        return self.create_account(token, self.paths.token)

    @contextmanager
    def open_account(self) -> Iterator[Account]:
        """Yield the logged-in account, and hold the lock meanwhile."""
        with self.acquire_lock():
            yield self.load_account()

    def open_account_if(self, is_needed: object) -> AbstractContextManager[Account | None]:
        return self.open_account() if is_needed else nullcontext()

    @contextmanager
    def acquire_lock(self) -> Iterator[None]:
        """Only the run that holds the lock may use the token or change the library."""
        if self._ephemeral:
            yield
            return
        self._wait_for_lock()
        try:
            yield
        finally:
            self._lock.release()

    @contextmanager
    def suspend_lock(self) -> Iterator[None]:
        """Release the lock, if held, for the block. Accounts opened before it become stale."""
        was_locked = "_lock" in vars(self) and self._lock.is_locked
        if was_locked:
            self._lock.release()
        yield
        if was_locked:
            self._wait_for_lock()

    def _wait_for_lock(self) -> None:
        from filelock import Timeout

        try:
            self._lock.acquire(timeout=LOCK_TIMEOUT_SECONDS)
        except Timeout:
            raise TransientError(
                f"Timed out after {LOCK_TIMEOUT_SECONDS} s waiting for the lock at "
                f"{self.paths.lock}: another run holds it. Retry later."
            ) from None
        vars(self).pop("ledger", None)  # the previous holder may have changed the account

    @cached_property
    def _lock(self) -> BaseFileLock:
        from filelock import FileLock

        return FileLock(create_private_file(self.paths.lock), mode=0o600)

    @cached_property
    def _database(self) -> sqlite3.Connection:
        path, cache_path = (
            (None, None) if self._ephemeral else (self.paths.ledger, self.paths.cache)
        )
        # Every login creates the ledger, so a token without one means that it was lost.
        database = open_ledger(path, cache_path, must_exist=bool(self.load_token()))
        self.callback(database.close)
        return database
