"""`artists` and `remove-artist`: the watch list."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.errors import UsageError
from bot.model import Artist, Json, parse_link
from bot.pipeline.turns import ArtistStats, compute_artist_stats
from bot.runtime import Runtime
from bot.songs.names import format_suggestions, make_name_key
from bot.store.records import RESOLVED_ARTISTS_KEY, WatchedArtist


class WatchListEntry(NamedTuple):
    artist: Artist
    settings: Json  # given with add-artist
    stats: ArtistStats
    source: str  # "add-artist", or the setting that watches the artist


def list_watched_artists(runtime: Runtime) -> list[WatchListEntry]:
    """Artists from the config have the ids, and followed ones are those, of the last refresh."""
    settings = runtime.config.refresh
    entries = {entry.artist.key: (entry, "add-artist") for entry in runtime.ledger.get_watch_list()}
    resolved = [check.artist for check in runtime.open_release_store().get_watched_checks()]
    known_artists = [*(entry.artist for entry, _ in entries.values()), *resolved]
    stored_artists = runtime.ledger.get_value(RESOLVED_ARTISTS_KEY) or {}
    for name in settings.artists:
        link = parse_link(name)
        artist = next(
            iter(_match_artists(known_artists, name)), Artist(link.id if link else "", name)
        )
        artist = Artist(*stored_artists.get(Artist("", name).key, artist))
        entries.setdefault(artist.key, (WatchedArtist(artist, {}, None), "refresh.artists"))
    for artist in resolved if settings.followed else ():
        entries.setdefault(artist.key, (WatchedArtist(artist, {}, None), "refresh.followed"))
    stats = compute_artist_stats(runtime.ledger.get_saves(), (e for e, _ in entries.values()))
    return [
        WatchListEntry(entry.artist, entry.settings, stats[key], source)
        for key, (entry, source) in entries.items()
    ]


def remove_artists(runtime: Runtime, names: Sequence[str]) -> list[Artist]:
    """Stop watching the artists with these `names` or links. One unknown name prevents all."""
    settings = runtime.config.refresh
    with runtime.acquire_lock():
        watched, artists, errors = runtime.ledger.get_watched_artists(), [], []
        for name in dict.fromkeys(names):
            if make_name_key(name) in map(make_name_key, settings.artists):
                runtime.warn(f"{name} is still watched: remove the name from refresh.artists.")
            try:
                artists += _find_watched_artists(watched, name)
            except UsageError as error:
                errors.append(str(error))
        if settings.followed:
            runtime.warn("Artists that you follow are still watched. `bot block` keeps one out.")
        if errors:
            advice = "Nothing was changed. `bot artists` lists who is watched."
            raise UsageError("\n".join([*errors, advice]))
        for artist in artists:
            runtime.ledger.unwatch_artist(artist)
        store = runtime.open_release_store()
        checks = [store.checks[artist.key] for artist in artists if artist.key in store.checks]
        store.save_changes([check._replace(is_watched=False) for check in checks])
    return list(dict.fromkeys(artists))


def _find_watched_artists(watched: Sequence[Artist], name: str) -> list[Artist]:
    """One artist has two entries if it was added both from Spotify and from a file."""
    if not (matches := _match_artists(watched, name)):
        suggestions = format_suggestions(name, (artist.name for artist in watched))
        raise UsageError(f'add-artist is not watching "{name}".{suggestions}')
    if len({artist.id for artist in matches if artist.id}) > 1:
        links = "".join(f"\n  {artist.url or artist.name}" for artist in matches)
        raise UsageError(f'Several watched artists are called "{name}". Give the link:{links}')
    return matches


def _match_artists(artists: Sequence[Artist], name: str) -> list[Artist]:
    link, key = parse_link(name), make_name_key(name)
    return [a for a in artists if (a.id == link.id if link else make_name_key(a.name) == key)]
