"""`why`: the reason that a song was or was not picked."""

from typing import NamedTuple

from bot.clock import format_timestamp
from bot.commands.common.request import Request
from bot.errors import UsageError
from bot.model import Track
from bot.pipeline.explanations import load_explanations
from bot.pipeline.library_filter import LibraryFilter
from bot.pipeline.taste import read_track_file
from bot.runtime import Runtime
from bot.songs.editions import wrap_track
from bot.songs.index import SongIndex
from bot.songs.lookup import (
    MAX_CHOICE_COUNT,
    find_songs,
    format_song_suggestions,
    require_single_song,
)
from bot.songs.titles import parse_title
from bot.store.records import STATE_DESCRIPTIONS, SaveState


class SongStatus(NamedTuple):
    track: Track
    status: str
    rank: int | None
    lines: list[str]


def explain_song(runtime: Runtime, song_query: str) -> list[SongStatus]:
    """Return one status for each artist with a song that matches `song_query`."""
    saves, library_filter = runtime.ledger.get_saves(), LibraryFilter(runtime.ledger)
    editions = [
        (track, explanation)
        for explanation in load_explanations(runtime.cache)
        for track in explanation.get_edition_tracks()
    ]
    known_tracks = [track for track, _ in editions] + [save.track for save in saves]
    if not (matches := find_songs(song_query, known_tracks)):
        raise UsageError(
            f'The bot has read no song called "{song_query}".'
            f"{format_song_suggestions(song_query, known_tracks)} "
            "It skips live and karaoke releases. To have it read an artist, run "
            "`bot add-artist NAME --dry-run`."
        )
    explanation_index = SongIndex(editions)
    save_index = SongIndex((save.track, save) for save in saves)
    statuses = []
    for match in matches[:MAX_CHOICE_COUNT]:
        explanation = explanation_index.find(match)
        save = max(save_index.find_all(match), key=lambda save: save.id, default=None)
        status, rank, lines = "left out", None, []
        if save:
            status = "picked" if save.state in (SaveState.SAVED, SaveState.ADOPTED) else status
            lines += [
                f"Picked by {save.method} in run {save.run}, on {format_timestamp(save.sent_at)}: "
                f"{STATE_DESCRIPTIONS[save.state]}.",
                f"Reasons: {'; '.join(save.reasons)}.",
            ]
        if exclusion := library_filter(wrap_track(match)):
            status = "left out"
            lines.append(f"It will not be picked: {exclusion.detail}.")
        elif explanation and not save:
            status, rank = explanation.status, explanation.rank
            timestamp = format_timestamp(explanation.created_at)
            lines += [*explanation.lines, f"As of `{explanation.command}` on {timestamp}."]
        track = save.track if save else explanation.track if explanation else match
        if (
            versions := parse_title(song_query).version_types
            - parse_title(track.title).version_types
        ):
            lines.append(f"Its {min(versions)} version is left out: one edition stands for a song.")
        statuses.append(SongStatus(track, status, rank, lines))
    return statuses


def find_song_artist(runtime: Runtime, request: Request, song_query: str) -> str | None:
    """Return the name or URI with which `add-artist` ranks the song of `song_query` again."""
    if request.catalog_path:
        tracks = read_track_file(request.catalog_path, runtime.config.method, runtime.warn).tracks
    else:
        tracks = [explanation.track for explanation in load_explanations(runtime.cache)]
    if not (matches := find_songs(song_query, tracks)):
        return None
    track = require_single_song(song_query, matches)
    has_id = track.artist_id and not request.catalog_path
    return f"spotify:artist:{track.artist_id}" if has_id else track.artist
