"""Resolves a name or link to exactly one artist."""

from collections.abc import Callable, Sequence

from bot.errors import AmbiguousArtistError, UsageError
from bot.model import Artist, Track, parse_link
from bot.pipeline.providers import CatalogProvider
from bot.songs.names import find_exact_matches, find_near_matches
from bot.text import format_count

MAX_NAMESAKE_COUNT = 5


def resolve_artist(
    provider: CatalogProvider, artist: Artist, played_tracks: Sequence[Track]
) -> Artist:
    """Return the provider's record for an `artist` from a credit or a setting."""
    if artist.id and provider.accepts_ids:
        return artist
    return find_artist(provider, artist.name, lambda: played_tracks)


def find_artist(
    provider: CatalogProvider, name: str, get_played_tracks: Callable[[], Sequence[Track]] = list
) -> Artist:
    """Return the artist that `name`, a name or link, identifies.

    `get_played_tracks` is called only to choose among namesakes. A near match, or namesakes of
    whom the user plays none or several, raise AmbiguousArtistError.
    """
    if link := parse_link(name):
        if link.kind != "artist":
            raise UsageError(
                f"That link is for {link.description}. Give the artist's name or link."
            )
        return provider.get_artist(link.id)
    if not (name := name.strip()):
        raise UsageError("The artist's name is empty. Give a name or a link.")
    results = provider.search_artists(name)
    if not (namesakes := find_exact_matches(name, results)):
        choices = [
            (artist, f"{artist.name}  {artist.url or ''}")
            for near_name in find_near_matches(name, (artist.name for artist in results))
            for artist in results
            if artist.name == near_name
        ]
        message = f'{provider.name} has no artist called "{name}".'
        if not choices:
            raise UsageError(f"{message} Check the spelling, or give the artist's link.")
        raise AmbiguousArtistError(f"{message} Did you mean:", choices)
    if len(namesakes) == 1:
        return namesakes[0]

    played_ids = {artist_id for track in get_played_tracks() for artist_id in track.artist_ids}
    if len(played := [artist for artist in namesakes if artist.id in played_ids]) == 1:
        return played[0]
    choices = []
    for artist in (played or namesakes)[:MAX_NAMESAKE_COUNT]:
        titles = ", ".join(list(dict.fromkeys(provider.get_sample_titles(artist)))[:3])
        choices.append((artist, f"{artist.name} ({titles or 'no releases'})  {artist.url or ''}"))
    raise AmbiguousArtistError(
        f'{format_count(len(namesakes), "artist")} are called "{name}":', choices
    )
