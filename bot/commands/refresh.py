"""`refresh`: the watched artists' new releases, and their best songs not yet offered."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.clock import DAY, format_timestamp
from bot.commands.common.releases import ReleaseWatcher
from bot.commands.common.request import Item, Outcome, Request, Section
from bot.commands.common.rotation import Rotation
from bot.commands.common.schedule import get_due_checks, get_week_bounds, is_refresh_due
from bot.commands.common.session import PickSession
from bot.commands.common.watch_list import load_watch_list
from bot.errors import QuotaExhaustedError, TransientError
from bot.model import Artist, Json
from bot.pipeline.releases import get_reserved_units, sort_checks
from bot.pipeline.taste import read_taste, require_minimum_size
from bot.pipeline.turns import MAX_CONSECUTIVE_REMOVALS
from bot.runtime import Runtime
from bot.spotify.account import Account
from bot.store.ledger import Ledger
from bot.store.records import KEPT_STATES, STATE_DESCRIPTIONS, Save, SaveState, WatchedArtist
from bot.store.releases import ReleaseRecord, ReleaseState, ReleaseStore
from bot.sync.resume import find_interrupted_run, get_retry_time
from bot.text import format_count, format_names


class RefreshResult(NamedTuple):
    outcome: Outcome
    undelivered: Section | None = None  # releases that an earlier notification failed to deliver


def refresh_library(
    runtime: Runtime, request: Request, if_due: bool = False
) -> RefreshResult | None:
    """Return None if `if_due` is set and no refresh is due."""
    config = runtime.config
    with runtime.open_account() as account:
        if if_due and not is_refresh_due(runtime):  # the lock's previous holder may have run it
            return None
        taste = require_minimum_size(
            read_taste(request.taste_path or account, config, runtime.warn)
        )
        destination = account.resolve_destination(config.playlist, runtime.warn)
        session = PickSession(runtime, request, account, taste, destination, exclude_all_saves=True)
        watch_list, aliases, errors = load_watch_list(runtime, account, session)
        watcher = _check_watch_list(runtime, account, watch_list, request.dry_run)
        if if_due:
            reserved_units = get_reserved_units(config.quota.artist_albums)
            account.catalog.releases.reserved_units = reserved_units // 2

        week_start, _ = get_week_bounds(config.schedule, runtime.clock.now())
        resumed_run, pick_count = find_interrupted_run(
            runtime.ledger, "refresh", destination.id, config.count, week_start
        )
        if if_due and resumed_run:
            _require_retry_time(get_retry_time(runtime.ledger, resumed_run), runtime.clock.now())
        # A save in a destination that was read as empty counts neither as kept nor as removed.
        unverified_ids = {save.id for save in session.library.unverified_saves}
        saves = [
            save._replace(
                artist_key=aliases.get(save.artist_key, save.artist_key),
                state=SaveState.UNCONFIRMED if save.id in unverified_ids else save.state,
            )
            for save in runtime.ledger.get_saves()
        ]
        rotation = Rotation(runtime, request, watcher, watch_list, saves)
        outcome = rotation.recommend(session, pick_count, resumed_run)
        errors += rotation.errors
        if errors and not outcome.rankings:
            raise errors[0]
        if len(outcome.picks) < pick_count and not request.review_prompt:
            outcome.error = next((e for e in errors if isinstance(e, QuotaExhaustedError)), None)
        outcome.notes += _create_notes(watcher, len(watch_list), rotation.muted_artists)
        session.save(outcome, resumed_run)

        outcome.extra_fields |= {"watched": len(watch_list), "checked": watcher.checked_count}
        outcome.extra_fields["new_releases"] = []
        if outcome.error:
            return RefreshResult(outcome)
        if session.will_save and not request.overrides:
            rotation.record_skipped_turns()
        # A review releases the lock, so another refresh may have announced some meanwhile.
        store = watcher.store if request.dry_run else runtime.open_release_store()
        undelivered = _announce_releases(store, outcome)
        if previous_picks := _describe_previous_picks(runtime.ledger, saves, outcome.run_id):
            outcome.sections.append(Section("Picks of the last refresh", previous_picks))
        return RefreshResult(outcome, undelivered)


def run_due_checks(runtime: Runtime) -> int:
    """Check the artists that cannot wait for the next refresh, and return how many."""
    with runtime.open_account() as account:
        watcher = ReleaseWatcher(runtime, account)
        watcher.check_artists(get_due_checks(runtime))
        return watcher.checked_count


def record_delivery(runtime: Runtime) -> None:
    """Record that the notification with the announced releases was delivered."""
    store = runtime.open_release_store()
    store.set_state(store.find_records(ReleaseState.UNDELIVERED), ReleaseState.ANNOUNCED)


def _require_retry_time(retry_time: float, now: float) -> None:
    if now < retry_time <= now + DAY:
        raise TransientError(
            "Spotify failed the last writes of this refresh. The next attempt is at "
            f"{format_timestamp(retry_time)}; `bot refresh` retries now."
        )


def _check_watch_list(
    runtime: Runtime, account: Account, watch_list: Sequence[WatchedArtist], dry_run: bool
) -> ReleaseWatcher:
    watcher = ReleaseWatcher(runtime, account, dry_run)
    watcher.set_watch_list(watch_list)
    watcher.check_artists(sort_checks(watcher.store.get_watched_checks()))
    for check in watcher.store.get_watched_checks():
        if check.error:
            runtime.warn(f'Skipped the watched artist "{check.artist.name}". {check.error}')
    return watcher


def _announce_releases(store: ReleaseStore, outcome: Outcome) -> Section:
    """Add the pending releases to `outcome`. Return those that only the notification repeats."""
    undelivered = store.find_records(ReleaseState.UNDELIVERED)
    records = store.find_records(ReleaseState.PENDING)
    records.sort(key=lambda record: (record.release.group != "album", record.artist.name))
    store.set_state(records, ReleaseState.UNDELIVERED)
    outcome.extra_fields["new_releases"] = [*map(_serialize_release, records)]
    if records:
        outcome.sections.append(Section("New releases", [*map(_describe_release, records)]))
    return Section("New releases of earlier weeks", [*map(_describe_release, undelivered)])


def _describe_release(record: ReleaseRecord) -> Item:
    release = record.release
    details = ", ".join(filter(None, [release.group, release.release_date]))
    return Item(f"{record.artist.name}: {release.name}{details and f' ({details})'}", release.url)


def _serialize_release(record: ReleaseRecord) -> Json:
    release = record.release
    return {
        "artist": record.artist.name,
        "title": release.name,
        "type": release.group or None,
        "release_date": release.release_date or None,
        "url": release.url,
    }


def _create_notes(watcher: ReleaseWatcher, artist_count: int, muted: Sequence[Artist]) -> list[str]:
    if not artist_count:
        return ["No artist is watched yet. Watch one with `bot add-artist NAME`."]
    notes = [
        f"Checked {watcher.checked_count:,} of {format_count(artist_count, 'watched artist')} for "
        "new releases."
    ]
    if watcher.checked_count < artist_count:
        notes[0] += " The hourly `refresh --if-due` calls check the others."
    if muted:
        notes.append(
            f"No more picks from {format_names([artist.name for artist in muted])}: you removed "
            f"{MAX_CONSECUTIVE_REMOVALS} in a row. New releases are still announced. To get picks "
            "again, run `bot add-artist NAME`."
        )
    return notes


def _describe_previous_picks(
    ledger: Ledger, saves: Sequence[Save], run_id: int | None
) -> list[Item]:
    """Describe the state of each of `saves` that the refresh before `run_id` made."""
    run_ids = [run.id for run in ledger.get_runs() if run.command == "refresh" and run.id != run_id]
    descriptions = STATE_DESCRIPTIONS | dict.fromkeys(KEPT_STATES, "kept")
    descriptions[SaveState.UNCONFIRMED] = "not seen in Spotify"
    return [
        Item(f"{save.track.label}: {descriptions[save.state]}")
        for save in saves
        if save.run in run_ids[-1:]
    ]
