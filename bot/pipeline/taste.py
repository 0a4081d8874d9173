"""The user's taste, read from Spotify or a file."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bot.config import Config
from bot.errors import BotError
from bot.model import MIN_TRACK_COUNT, TasteEntry, Track, parse_link
from bot.songs.names import make_name_key
from bot.text import format_count

if TYPE_CHECKING:
    from bot.files.tracks import TrackFile
    from bot.pipeline.enrichment import Enricher
    from bot.spotify.account import Account


class Taste(NamedTuple):
    source_name: str
    entries: Sequence[TasteEntry]
    owned: Sequence[Track] = ()  # the library or playlist that a file holds

    @property
    def tracks(self) -> list[Track]:
        return [entry.track for entry in self.entries]


def read_track_file(path: Path, method: str, warn: Callable[[str], None]) -> TrackFile:
    """Keywords are slow to extract, so lyrics are read only if `method` uses them."""
    from bot.files.tracks import read_tracks

    return read_tracks(path, warn, with_lyrics=method == "lyrics")


def read_taste(source: Account | Path | None, config: Config, warn: Callable[[str], None]) -> Taste:
    """Read a file or the account's top lists, without the artists in `taste.exclude_artists`."""
    if isinstance(source, Path):
        track_file = read_track_file(source, config.method, warn)
        taste = Taste(source.name, track_file.entries, track_file.owned)
    else:
        assert source, "a command without a taste file has opened the account"
        taste = Taste("your top lists", source.read_top_tracks())
    excluded_keys = {
        link.id if (link := parse_link(name)) else make_name_key(name)
        for name in config.taste.exclude_artists
    }

    def is_included(track: Track) -> bool:
        return excluded_keys.isdisjoint([*track.artist_ids, *map(make_name_key, track.artists)])

    if not excluded_keys:
        return taste
    return taste._replace(entries=[entry for entry in taste.entries if is_included(entry.track)])


def require_minimum_size(taste: Taste) -> Taste:
    if len(taste.entries) < MIN_TRACK_COUNT:
        raise BotError(
            f"Found {format_count(len(taste.entries), 'track')} in {taste.source_name}, and "
            f"picking needs at least {MIN_TRACK_COUNT}. Listen for a few more weeks, or give a "
            "longer playlist's export with --taste."
        )
    return taste


def start_taste_enrichment(enricher: Enricher, taste: Taste) -> Callable[[], list[TasteEntry]]:
    """Look up the taste's features while Spotify is read. Call the result to wait for them."""
    from bot.ranking.ranker import RankingQuery  # imports numpy, which `why` does not need

    future: Future[list[TasteEntry]] = Future()

    def enrich_taste() -> None:
        try:
            entries = enricher.enrich_taste(taste.entries)
            RankingQuery(entries, memoize=enricher.memoize).build_profile()  # fills the cache
            future.set_result(entries)
        except BaseException as error:
            future.set_exception(error)

    # A daemon thread, so that Ctrl-C or a rate limit does not wait for it.
    threading.Thread(target=enrich_taste, daemon=True).start()
    return future.result
