"""The user's top tracks and followed artists."""

from functools import partial

from bot.clock import DAY
from bot.model import TERMS, TOP_LIST_LENGTH, Artist, TasteEntry, Track
from bot.spotify.client import MAX_PAGE_COUNT, Client, read_items
from bot.spotify.responses import InconsistentResponseError, parse_artists, parse_track
from bot.store.cache import Cache


def read_top_tracks(client: Client, cache: Cache, account_id: str) -> list[TasteEntry]:
    """Return one entry for each track of each top list, with its rank in that list."""
    entries: list[TasteEntry] = []
    for term in TERMS:
        if (rows := cache.get("top", f"{account_id}/{term}")) is None and (
            rows := _read_top_list(client, term)
        ):
            cache.put("top", f"{account_id}/{term}", rows, DAY)
        term_entries: dict[str, TasteEntry] = {}
        for rank, track in enumerate(map(Track.from_row, rows), 1):
            if track.title:
                term_entries.setdefault(track.id or track.title, TasteEntry(track, term, rank))
        entries += term_entries.values()
    return entries


def _read_top_list(client: Client, term: str) -> list[list[object]]:
    """Return the rows of the list for `term`. An empty list must be confirmed by a second read."""
    get_page = partial(client.get_top_tracks, term)
    items = read_items(get_page, max_count=TOP_LIST_LENGTH, may_end_early=True).items
    if not items and get_page(0).items:
        raise InconsistentResponseError
    return [parse_track(item).to_row() for item in items]


def read_followed_artists(client: Client) -> list[Artist]:
    artists: list[Artist] = []
    cursor = None
    for _ in range(MAX_PAGE_COUNT):
        page, cursor = client.get_followed_artists(cursor)
        if not page.items and len(artists) < (page.total or 0):
            raise InconsistentResponseError
        artists += parse_artists(page.items)
        if not (cursor and page.items):
            break
    return artists
