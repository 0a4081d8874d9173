"""`block`: the songs, albums and artists that are never picked."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from bot.errors import UsageError
from bot.model import Artist, Track, parse_link
from bot.pipeline.explanations import load_explanations
from bot.runtime import Runtime
from bot.songs.albums import make_album_key
from bot.songs.index import build_song_index
from bot.songs.lookup import find_songs, parse_song_query, require_single_song
from bot.songs.names import format_suggestions, make_name_key
from bot.store.ledger import Ledger
from bot.store.records import (
    BLOCK_KINDS,
    PENDING_STATES,
    UNCERTAIN_STATES,
    Album,
    Block,
    BlockTarget,
    Save,
    SaveState,
    is_same_artist,
)


class BlockList(NamedTuple):
    blocks: Sequence[Block]
    uncertain_saves: Sequence[Save] = ()  # not picked either: the user may have removed them


def list_blocks(ledger: Ledger) -> BlockList:
    saves = [save for save in ledger.get_saves() if save.state in UNCERTAIN_STATES]
    return BlockList(ledger.get_blocks(), saves)


def add_block(runtime: Runtime, query: str) -> BlockList:
    """Block the song, album or artist that `query`, a name or link, identifies."""
    if not (target := _resolve_target(runtime, query)):
        raise UsageError(
            f'Found no song, album or artist called "{query}". Give its Spotify link, or a song '
            'as "Title by Artist".'
        )
    with runtime.acquire_lock(), runtime.ledger.open_transaction():
        ledger = runtime.ledger
        ledger.delete_blocks(b for b in ledger.get_blocks() if _is_same_target(b.target, target))
        ledger.add_blocks([Block(target)])
        return BlockList(ledger.get_blocks()[-1:])


def lift_block(runtime: Runtime, query: str) -> BlockList:
    """Allow the song, album or artist that `query` identifies again."""
    with runtime.acquire_lock():
        _resolve_pending_writes(runtime)
        blocks, saves = list_blocks(runtime.ledger)
        targets = [*(block.target for block in blocks), *(save.track for save in saves)]
        target = _find_target(query, targets)
        if targets and not target:  # a link to another edition, or an artist's new name
            with suppress(UsageError):
                target = _resolve_target(runtime, query)
        if not (target and any(_is_same_target(target, other) for other in targets)):
            suggestions = format_suggestions(query, (Block(other).label for other in targets))
            raise UsageError(f'"{query}" is not blocked.{suggestions} `bot block` lists what is.')
        blocks = [block for block in blocks if _is_same_target(block.target, target)]
        return _lift_blocks(runtime.ledger, blocks, [target] if isinstance(target, Track) else [])


def lift_run_blocks(runtime: Runtime, run_id: int) -> BlockList:
    """Allow the removed and uncertain songs of the run `run_id` again. Explicit blocks stay."""
    with runtime.acquire_lock():
        ledger = runtime.ledger
        if run_id not in {run.id for run in ledger.get_runs()}:
            raise UsageError(f"There is no run {run_id}. `bot history` lists the runs.")
        _resolve_pending_writes(runtime)
        tracks = [save.track for save in _get_liftable_saves(ledger) if save.run == run_id]
        songs = build_song_index(tracks)
        blocks = [
            block
            for block in ledger.get_blocks()
            if block.unliked and isinstance(block.target, Track) and songs.find(block.target)
        ]
        return _lift_blocks(ledger, blocks, tracks)


def _resolve_pending_writes(runtime: Runtime) -> None:
    """Reconcile first, so that a write which was applied after all stays the bot's to undo."""
    states = {save.state for save in runtime.ledger.get_saves()}
    if runtime.load_token() and states & {SaveState.INTENDED, SaveState.ACKNOWLEDGED}:
        runtime.create_reconciler(runtime.load_account()).reconcile_library(None, lambda _: None)


def _get_liftable_saves(ledger: Ledger) -> list[Save]:
    return [s for s in ledger.get_saves() if s.state in (SaveState.REMOVED, *UNCERTAIN_STATES)]


def _lift_blocks(ledger: Ledger, blocks: Sequence[Block], tracks: Sequence[Track]) -> BlockList:
    """Delete `blocks`, and stop every save of the songs `tracks` from excluding them."""
    songs = build_song_index(tracks)
    saves = [save for save in _get_liftable_saves(ledger) if songs.find(save.track)]
    with ledger.open_transaction():
        ledger.set_save_state([s for s in saves if s.state in PENDING_STATES], SaveState.FAILED)
        ledger.set_save_state([s for s in saves if s.state not in PENDING_STATES], SaveState.LIFTED)
        ledger.delete_blocks(blocks)
    return BlockList(blocks, [save for save in saves if save.state in UNCERTAIN_STATES])


def _resolve_target(runtime: Runtime, query: str) -> BlockTarget | None:
    """Look `query` up in what the bot has stored, then on Spotify."""
    ledger = runtime.ledger
    tracks = [t for record in load_explanations(runtime.cache) for t in record.get_edition_tracks()]
    tracks += (save.track for save in ledger.get_saves())
    artists = [*ledger.get_watched_artists(), *(Artist(t.artist_id, t.artist) for t in tracks)]
    target = _find_target(query, [*artists, *tracks, *map(_get_album, tracks)])
    if target or not runtime.load_token():
        return target

    kinds, name = _parse_query(query)
    with runtime.open_account() as account:
        catalog = account.catalog
        if link := parse_link(name):
            if link.kind == "track":
                return catalog.get_track(link.id)
            return (
                catalog.get_album(link.id) if link.kind == "album" else catalog.get_artist(link.id)
            )
        results = catalog.search_artists(name) if "artist" in kinds else []
        if namesakes := [a for a in results if make_name_key(a.name) == make_name_key(name)]:
            # Without an id, the block covers every artist of that name.
            return namesakes[0] if len(namesakes) == 1 else Artist("", namesakes[0].name)
        tracks = account.search_tracks(name)
        return _find_target(query, [*tracks, *map(_get_album, tracks)])


def _parse_query(query: str) -> tuple[list[str], str]:
    """Return the kinds that `query` may name, in order of precedence, and its name or link."""
    if link := parse_link(query):
        if link.kind not in ("track", "album", "artist"):
            raise UsageError(
                f"That link is for {link.description}. Give a song, an album or an artist."
            )
        return ["song" if link.kind == "track" else link.kind], query
    prefix, _, name = query.partition(":")
    kinds = list(BLOCK_KINDS.values())
    return ([prefix.lower()], name.strip()) if prefix.lower() in kinds and name else (kinds, query)


def _find_target(query: str, targets: Sequence[BlockTarget]) -> BlockTarget | None:
    kinds, name = _parse_query(query)
    targets = [target for target in targets if BLOCK_KINDS[type(target)] in kinds]
    if link := parse_link(name):
        return next((target for target in targets if target.id == link.id), None)
    name_key = make_name_key(name)
    artists = [t for t in targets if isinstance(t, Artist) and make_name_key(t.name) == name_key]
    if artists and name.strip():
        return max(artists, key=lambda artist: bool(artist.id))
    if songs := find_songs(name, [target for target in targets if isinstance(target, Track)]):
        return require_single_song(query, songs)
    return _find_album(
        name, [*dict.fromkeys(t for t in targets if isinstance(t, Album) and t.name)]
    )


def _find_album(query: str, albums: Sequence[Album]) -> Album | None:
    for title, artist_name in parse_song_query(query):
        matches = {
            make_name_key(album.artist.name): album
            for album in reversed(albums)
            if make_album_key(album.name) == make_album_key(title)
            and (not artist_name or make_name_key(artist_name) == make_name_key(album.artist.name))
        }
        if len(matches) > 1:
            listing = "".join(f"\n  {Block(album).label}" for album in matches.values())
            raise UsageError(f'"{query}" could be several albums. Give one of these:{listing}')
        if matches:
            return matches.popitem()[1]
    return None


def _get_album(track: Track) -> Album:
    return Album(track.album_id, track.album, Artist(track.artist_id, track.artist))


def _is_same_target(first: BlockTarget, second: BlockTarget) -> bool:
    match first, second:
        case Track(), Track():
            return bool(build_song_index([first]).find(second))
        case Artist(), Artist():
            return is_same_artist(first, second)
        case Album(), Album():
            return bool(first.id and first.id == second.id) or (
                is_same_artist(first.artist, second.artist)
                and make_album_key(first.name) == make_album_key(second.name)
            )
    return False
