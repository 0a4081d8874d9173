"""`undo`: take back one run, or one song."""

from bot.runtime import Runtime
from bot.sync.undo import UndoResult, undo_saves


def undo_run(
    runtime: Runtime, run_id: int | None, song_query: str | None, dry_run: bool
) -> UndoResult:
    with runtime.open_account() as account:
        reconciler = runtime.create_reconciler(account)
        return undo_saves(reconciler, run_id, song_query, dry_run, runtime.warn)
