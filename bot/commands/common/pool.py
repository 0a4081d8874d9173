"""The candidates of `extend` and `similar`: songs by any artist that may fit some tracks."""

from collections import Counter
from collections.abc import Sequence

from bot.errors import UsageError
from bot.model import Artist, Track
from bot.pipeline.candidates import create_pool, load_groups
from bot.pipeline.providers import CatalogProvider, FileProvider
from bot.pipeline.related import find_related_artists
from bot.pipeline.results import CandidateGroup
from bot.runtime import Runtime

MAIN_ARTIST_COUNT, RELATED_ARTIST_COUNT = 5, 3
RELATED_SEED_COUNT = 8
MAX_RELATED_SEARCH_COUNT = 6  # an unknown or ambiguous name is replaced by the next one
CORPUS_CANDIDATE_COUNT = 400


def load_pool(
    runtime: Runtime, provider: CatalogProvider, tracks: Sequence[Track]
) -> CandidateGroup:
    """Use the catalog file, else the corpus, else the main and related artists of `tracks`."""
    settings = runtime.config.songs
    if isinstance(provider, FileProvider):
        return create_pool(provider.tracks, settings)
    if runtime.corpus and (
        suggested := runtime.corpus.suggest_tracks(tracks, CORPUS_CANDIDATE_COUNT)
    ):
        return create_pool(suggested, settings)

    # A local file has no id, and its artist may not be in any catalog.
    has_ids = any(track.url for track in tracks)
    credit_counts = Counter(
        Artist(track.artist_id, track.artist)
        for track in tracks
        if track.artist and (track.url or not has_ids)
    )
    main_artists = [artist for artist, _ in credit_counts.most_common(MAIN_ARTIST_COUNT)]
    related = find_related_artists(runtime.sources, tracks, seed_count=RELATED_SEED_COUNT)
    related_artists = [Artist("", artist.name) for artist in related[:MAX_RELATED_SEARCH_COUNT]]
    songs, last_error, related_count = [], None, 0
    for artist, result in load_groups(provider, main_artists + related_artists, settings, tracks):
        if isinstance(result, CandidateGroup):
            songs += result.songs
            related_count += artist in related_artists
        elif artist in main_artists or not isinstance(result, UsageError):
            runtime.warn(f"Left out {artist.name}. {str(result).splitlines()[0]}")
            last_error = result
        if related_count == RELATED_ARTIST_COUNT:
            break
    if last_error and not songs:
        raise last_error
    return CandidateGroup(None, songs)
