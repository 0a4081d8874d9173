"""The views of the ledger: history, undo and blocks."""

from typing import TYPE_CHECKING

from bot.clock import format_date, format_timestamp
from bot.model import Json
from bot.store.records import STATE_DESCRIPTIONS, Block, Run, RunState, SaveState
from bot.text import format_count
from bot.views.fields import serialize_timestamp, serialize_track
from bot.views.page import Page, View

if TYPE_CHECKING:
    from bot.commands.block import BlockList
    from bot.commands.history import History
    from bot.sync.undo import UndoResult

_RUN_SUFFIXES = {RunState.OPEN: ", not finished", RunState.DONE: "", RunState.UNDONE: ", undone"}


def format_run(run: Run) -> str:
    return (
        f"Run {run.id}: {run.command} to {run.destination_name}, "
        f"{format_timestamp(run.started_at)}{_RUN_SUFFIXES[RunState(run.state)]}"
    )


def serialize_run(run: Run) -> Json:
    return {
        "run": run.id,
        "command": run.command,
        "destination": run.destination_name,
        "state": run.state,
        "started_at": serialize_timestamp(run.started_at),
    }


def create_history_view(history: History) -> View:
    page, runs, shares = Page(), [], {}
    for run, saves in history.runs:
        page.add_line(format_run(run), "bold", hang=2)
        for save in saves:
            suffix = "" if save.state == SaveState.SAVED else f" ({STATE_DESCRIPTIONS[save.state]})"
            page.add_line(save.track.label + suffix, "dim" if suffix else "", 2, hang=2)
            page.add_line(save.track.url or "", "link", 4)
        if not saves:
            page.add_line("nothing saved", "dim", 2)
        songs = [serialize_track(s.track) | {"method": s.method, "state": s.state} for s in saves]
        runs.append(serialize_run(run) | {"saves": songs})
    if history.retention_by_method:
        page.add_line().add_line("Picks that you kept, as of the last run:")
    for method, (kept_count, offered_count) in history.retention_by_method.items():
        share = kept_count / offered_count
        page.add_line(f"{method}: {kept_count} of {offered_count} ({share:.0%})", indent=2)
        shares[method] = {"kept": kept_count, "offered": offered_count, "share": share}
    if not runs:
        page.add_line("The bot has saved nothing yet. Start with `bot add-artist NAME`.")
    return View(page, {"runs": runs, "kept": shares})


def create_undo_view(result: UndoResult, dry_run: bool, is_whole_run: bool) -> View:
    page, run = Page(), result.run
    if run and result.removed:
        verb = "Dry run: a real run removes" if dry_run else "Removed"
        songs = format_count(len(result.removed), "song")
        page.add_line(f"{verb} {songs} of run {run.id} from {run.destination_name}:", "bold")
    elif is_whole_run:
        subject = f"run {run.id} has no" if run else "no run has"
        page.add_line(f"Nothing to undo: {subject} saves left.")
    else:
        page.add_line("Nothing to undo: that song is no longer the bot's save.")
    for save in result.removed:
        page.add_line(save.track.label, indent=2, hang=2)
    for save in result.kept:
        page.add_line(f"Kept {save.track.label}: {STATE_DESCRIPTIONS[save.state]}.")
    if run and run.command == "add-artist" and result.removed and is_whole_run:
        page.add_line("Undo does not change the watch list. For that: bot remove-artist NAME")
    return View(
        page,
        {
            "run": run and run.id,
            "removed": [serialize_track(save.track) for save in result.removed],
            "kept": [serialize_track(save.track) for save in result.kept],
            "dry_run": dry_run,
        },
    )


def create_blocks_view(heading: str, block_list: BlockList, is_lifted: bool) -> View:
    """In JSON, the songs of an interrupted undo are under "undone": no one blocked them."""
    page = Page().add_line(heading, "bold" if any(block_list) else "")
    blocks: list[Json] = []
    undone_songs: list[Json] = []
    for block in block_list.blocks:
        date = format_date(block.since)
        suffix = f" (you removed it, seen {date})" if block.unliked else ""
        page.add_line(f"{block.kind:<6}  {block.label}{suffix}", indent=2, hang=8)
        blocks.append(_serialize_block(block))
    for save in block_list.uncertain_saves:
        block = Block(save.track, since=save.sent_at)
        suffix = f" (run {save.run}: {STATE_DESCRIPTIONS[save.state]})"
        page.add_line(f"{block.kind:<6}  {block.label}{suffix}", indent=2, hang=8)
        fields = _serialize_block(block) | {"run": save.run, "state": save.state}
        (undone_songs if save.state == SaveState.GONE else blocks).append(fields)
    if block_list.uncertain_saves and not is_lifted:
        page.add_line("To allow a run's songs again: bot block --lift --run RUN")
    return View(page, {"lifted" if is_lifted else "blocks": blocks, "undone": undone_songs})


def _serialize_block(block: Block) -> Json:
    return {
        "kind": block.kind,
        "name": block.label,
        "unliked": block.unliked,
        "since": serialize_timestamp(block.since),
    }
