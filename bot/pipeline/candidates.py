"""The loading step: from a provider's tracks to each artist's own songs."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from bot.config import SongSettings
from bot.errors import BotError, QuotaExhaustedError, RequestRejectedError, UsageError
from bot.model import Artist, Track
from bot.pipeline.artists import resolve_artist
from bot.pipeline.providers import CatalogProvider
from bot.pipeline.results import CandidateGroup
from bot.songs.credits import split_own_tracks
from bot.songs.editions import EditionRules, Song, group_editions, is_eligible_only_on_collection
from bot.songs.non_songs import is_interlude

MAX_REFERENCE_RELEASE_COUNT = 12  # bounds the quota spent on live albums that give no candidate


def load_groups(
    provider: CatalogProvider,
    artists: Iterable[Artist],
    settings: SongSettings,
    played_tracks: Sequence[Track] = (),
) -> Iterator[tuple[Artist, CandidateGroup | BotError]]:
    """Lazily yield each of `artists` with its group, or with the error that concerns it alone.

    An exhausted quota budget is such an error, because the next artist may be cached. An artist
    without an id is resolved by name, with `played_tracks` to choose among namesakes.
    """
    for artist in artists:
        result: CandidateGroup | BotError
        try:
            result = load_group(provider, resolve_artist(provider, artist, played_tracks), settings)
        except (QuotaExhaustedError, RequestRejectedError, UsageError) as error:
            result = error
        yield artist, result


def load_group(provider: CatalogProvider, artist: Artist, settings: SongSettings) -> CandidateGroup:
    """Load the songs of `artist`. Live versions are allowed if there are no others."""
    rules, live_rules = create_edition_rules(settings), create_edition_rules(settings, True)
    group = _load_own_songs(provider, artist, rules, rules.allow)
    if not has_eligible_song(group.songs):
        live_group = _load_own_songs(provider, artist, live_rules, live_rules.allow)
        return live_group._replace(only_live=True) if has_eligible_song(live_group.songs) else group
    # A collection may reuse a live take without its label. Only the live album can show that.
    if 0 < group.unread_release_count <= MAX_REFERENCE_RELEASE_COUNT and any(
        map(is_eligible_only_on_collection, group.songs)
    ):
        with suppress(QuotaExhaustedError):
            return _load_own_songs(provider, artist, rules, live_rules.allow)
    return group


def create_pool(tracks: Iterable[Track], settings: SongSettings) -> CandidateGroup:
    """Group `tracks` by any artists into songs."""
    return CandidateGroup(None, group_editions(tracks, create_edition_rules(settings)))


def create_edition_rules(settings: SongSettings, allow_live: bool = False) -> EditionRules:
    return EditionRules(
        frozenset([*settings.allow, "live"] if allow_live else settings.allow),
        settings.shortest_seconds * 1000,
        settings.longest_minutes * 60_000,
    )


def has_eligible_song(songs: Iterable[Song]) -> bool:
    return any(
        not song.preferred_edition.exclusion_rule and not is_interlude(song.track) for song in songs
    )


def _load_own_songs(
    provider: CatalogProvider, artist: Artist, rules: EditionRules, read_types: Collection[str]
) -> CandidateGroup:
    """Read the releases with no version types other than `read_types`, and apply `rules`."""
    listing = provider.list_tracks(artist, read_types)
    own_tracks, other_tracks = split_own_tracks(artist, listing.tracks, listing.release_sizes)
    songs = group_editions(own_tracks, rules)
    return CandidateGroup(artist, songs, other_tracks, listing.unread_release_count)
