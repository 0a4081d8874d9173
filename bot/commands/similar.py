"""`similar`: songs by any artist that resemble one song."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bot.clock import WEEK
from bot.commands.common.pool import load_pool
from bot.commands.common.request import Outcome, Request
from bot.commands.common.session import PickSession, open_provider
from bot.errors import UsageError
from bot.model import TasteEntry, Track, parse_link
from bot.pipeline.artists import find_artist
from bot.pipeline.providers import CatalogProvider, FileProvider
from bot.pipeline.results import Allocation
from bot.pipeline.taste import Taste, read_taste
from bot.runtime import Runtime
from bot.songs.editions import EditionRules, group_editions
from bot.songs.index import build_song_index
from bot.songs.lookup import (
    find_songs,
    format_song_suggestions,
    parse_song_query,
    require_single_song,
)
from bot.songs.names import fold_text
from bot.songs.titles import strip_labels
from bot.sync.resume import find_interrupted_run

if TYPE_CHECKING:
    from bot.spotify.account import Account


def find_similar_songs(runtime: Runtime, request: Request, song_query: str) -> Outcome:
    """Rank songs against the one that `song_query` names. They are saved only with --playlist."""
    config, destination_name = runtime.config, request.overrides.get("playlist")
    reads_spotify = not request.catalog_path and runtime.load_token()
    with runtime.open_account_if(destination_name or reads_spotify) as account:
        provider = open_provider(runtime, request, account)
        seed = _find_seed(runtime, request, song_query, account, provider)
        destination = None
        if account and destination_name:
            destination = account.resolve_destination(destination_name, runtime.warn)
        taste = Taste(seed.label, [TasteEntry(seed)])
        session = PickSession(runtime, request, account, taste, destination, include_liked=True)
        session.library_filter.exclude_tracks(
            [seed], "the song itself", 'you asked for songs like "{}"'
        )
        resumed_run, pick_count = None, config.count
        if destination:
            resumed_run, pick_count = find_interrupted_run(
                runtime.ledger, "similar", destination.id, pick_count, runtime.clock.now() - WEEK
            )
        pool = load_pool(runtime, provider, [seed])
        outcome = session.recommend("similar", [Allocation(pool, pick_count, config)])
        return session.save(outcome, resumed_run)


def _find_seed(
    runtime: Runtime,
    request: Request,
    song_query: str,
    account: Account | None,
    provider: CatalogProvider,
) -> Track:
    link = parse_link(song_query)
    if link and link.kind != "track":
        raise UsageError(f"That link is for {link.description}. Give a song's title or link.")
    file_tracks = list(provider.tracks) if isinstance(provider, FileProvider) else []
    if request.taste_path:
        file_tracks += read_taste(request.taste_path, runtime.config, runtime.warn).tracks
    matches = _find_preferred_editions(song_query, file_tracks)
    if not matches and account and link:
        return account.catalog.get_track(link.id)
    if not matches and account:
        matches = _search_spotify(runtime, account, song_query)
    if not matches and runtime.corpus:
        matches = find_songs(song_query, runtime.corpus.tracks)
    _, artist_name = next(parse_song_query(song_query))
    if artist_name and not (matches or account or request.catalog_path):
        listing = provider.list_tracks(find_artist(provider, artist_name), ())
        matches = _find_preferred_editions(song_query, listing.tracks)
    if not matches:
        raise UsageError(
            f'Found no song called "{song_query}".'
            f"{format_song_suggestions(song_query, file_tracks)} "
            'Give it as "Title by Artist", or as a link.'
        )
    return require_single_song(song_query, matches)


def _find_preferred_editions(song_query: str, tracks: Sequence[Track]) -> list[Track]:
    """Return the studio edition of each matching song, unless `song_query` names another."""
    matches = find_songs(song_query, tracks)
    if parse_link(song_query) or not matches:
        return matches
    match_index = build_song_index(matches)
    editions = [track for track in tracks if match_index.find(track)]
    titles = {fold_text(title) for title, _ in parse_song_query(song_query)}
    labelled = [
        t for t in editions if fold_text(t.title) in titles and strip_labels(t.title) != t.title
    ]
    preferred = [song.track for song in group_editions(editions, EditionRules())]
    return find_songs(song_query, [*labelled, *preferred]) or matches


def _search_spotify(runtime: Runtime, account: Account, song_query: str) -> list[Track]:
    """Among several artists' songs with one title, prefer the artists that the user plays."""
    if len(matches := _find_preferred_editions(song_query, account.search_tracks(song_query))) < 2:
        return matches
    played_ids = {entry.track.artist_id for entry in account.read_top_tracks()}
    played_ids.update(artist.id for artist in runtime.ledger.get_watched_artists())
    return [track for track in matches if track.artist_id in played_ids] or matches
