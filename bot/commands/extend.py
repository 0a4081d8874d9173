"""`extend`: songs by any artist that continue a playlist."""

from pathlib import Path
from typing import TYPE_CHECKING

from bot.clock import WEEK
from bot.commands.common.pool import load_pool
from bot.commands.common.request import Outcome, Request
from bot.commands.common.session import PickSession, open_provider
from bot.errors import BotError, UsageError
from bot.files.tracks import TRACK_FILE_SUFFIXES
from bot.model import TasteEntry
from bot.pipeline.results import Allocation
from bot.pipeline.taste import Taste, read_taste
from bot.runtime import Runtime
from bot.songs.names import format_suggestions
from bot.sync.resume import find_interrupted_run

if TYPE_CHECKING:
    from bot.spotify.account import Account
    from bot.spotify.playlists import Playlist


def extend_playlist(runtime: Runtime, request: Request, source: str) -> Outcome:
    """Continue `source`, a playlist's name, link or export.

    The picks are saved to --playlist if given, else to `source` if the user owns it.
    """
    config, destination_name = runtime.config, request.overrides.get("playlist")
    path = Path(source).expanduser()
    is_file = path.suffix.lower() in TRACK_FILE_SUFFIXES or (path.is_dir() and path.name != source)
    reads_spotify = not (request.catalog_path or config.corpus) and runtime.load_token()
    with runtime.open_account_if(not is_file or destination_name or reads_spotify) as account:
        destination = None
        if account and destination_name:
            destination = account.resolve_destination(destination_name, runtime.warn)
        if is_file or not account:
            taste = read_taste(path, config, runtime.warn)
        else:
            playlist = _find_source_playlist(account, source)
            entries = [TasteEntry(track) for track in playlist.read_tracks()]
            taste = Taste(f'"{playlist.name}"', entries)
            destination = destination or (playlist if playlist.is_owned else None)
        if not taste.entries:
            raise BotError(f"{taste.source_name} has no songs to continue. Add a few first.")

        session = PickSession(runtime, request, account, taste, destination, include_liked=True)
        session.library_filter.exclude_listed([*taste.tracks, *taste.owned])
        resumed_run, pick_count = None, config.count
        if destination:
            resumed_run, pick_count = find_interrupted_run(
                runtime.ledger, "extend", destination.id, pick_count, runtime.clock.now() - WEEK
            )
        pool = load_pool(runtime, open_provider(runtime, request, account), taste.tracks)
        outcome = session.recommend("extend", [Allocation(pool, pick_count, config)])
        if not destination:
            outcome.notes.append("To save these, add --playlist NAME.")
        return session.save(outcome, resumed_run)


def _find_source_playlist(account: Account, name_or_link: str) -> Playlist:
    if not (playlist := account.find_playlist(name_or_link)).id:
        suggestions = format_suggestions(name_or_link, account.list_playlist_names())
        raise UsageError(
            f'You have no playlist called "{name_or_link}".{suggestions} Give its name, its link '
            "or an exported file."
        )
    return playlist
