"""The enrichment step: looks up the attributes that a method needs. A file's values are kept."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from bot.clock import WEEK
from bot.model import Artist, TasteEntry, Track
from bot.pipeline.features import add_features, resolve_track_ids
from bot.pipeline.neighbors import add_candidate_neighbors, add_taste_neighbors
from bot.pipeline.popularity import get_popularity
from bot.pipeline.results import CandidateGroup
from bot.ranking.corpus import Corpus
from bot.ranking.methods import METHODS, RankingInput
from bot.ranking.ranker import RankingQuery
from bot.songs.editions import Song, wrap_track
from bot.songs.index import SongIndex
from bot.sources.registry import Sources
from bot.store.cache import Cache

if TYPE_CHECKING:
    from bot.spotify.catalog import Catalog

MAX_TASTE_LOOKUP_COUNT = 1200
BEST_KNOWN_SHARE = 0.2


class Enricher:
    """With `catalog`, it also asks Spotify for the ISRCs of candidates that lack features."""

    def __init__(
        self,
        sources: Sources,
        cache: Cache,
        warn: Callable[[str], None],
        load_corpus: Callable[[], Corpus | None],
        catalog: Catalog | None = None,
    ) -> None:
        self.sources = sources
        self.warn = warn
        self.load_corpus = load_corpus
        self._cache = cache
        self._catalog = catalog

    def enrich_taste(self, entries: Sequence[TasteEntry]) -> list[TasteEntry]:
        """Add audio features, and missing ids, to the first MAX_TASTE_LOOKUP_COUNT `entries`."""
        head, tail = entries[:MAX_TASTE_LOOKUP_COUNT], entries[MAX_TASTE_LOOKUP_COUNT:]
        if any(not entry.track.features for entry in tail):
            self.warn(f"Looked up only the first {MAX_TASTE_LOOKUP_COUNT:,} tracks of the taste.")
        songs = self.add_features([wrap_track(entry.track) for entry in head])
        tracks = resolve_track_ids(self.sources, [song.track for song in songs])
        return replace_tracks(entries, tracks)

    def memoize(self, name: str, serialized_input: bytes, compute: Callable[[], Any]) -> Any:
        """Return the JSON result of `compute`, cached under `name` and `serialized_input`.

        Importing statsmodels, scikit-learn or textblob takes longer than a whole repeated run.
        """
        key = hashlib.sha256(serialized_input).hexdigest()
        if (result := self._cache.get(name, key)) is None:
            self._cache.put(name, key, result := compute(), WEEK)
        return result

    def enrich_candidates(
        self, groups: Sequence[tuple[Sequence[Song], RankingInput]]
    ) -> list[list[Song]]:
        """Add each group's inputs, and always audio features, which reveal silence and speech."""
        pooled = [song for songs, _ in groups for song in songs]  # so that batches are full
        remaining = iter(add_features(self.sources.reccobeats, pooled, self._catalog))
        return [
            self.add_attributes(list(islice(remaining, len(songs))), inputs)
            for songs, inputs in groups
        ]

    def add_features(self, songs: Sequence[Song]) -> list[Song]:
        return add_features(self.sources.reccobeats, songs)

    def add_attributes(self, songs: Sequence[Song], inputs: RankingInput) -> list[Song]:
        """Add the popularity, genres and keywords that `inputs` names to `songs`."""
        columns: dict[str, Sequence[Any]] = {}
        tracks = [song.track for song in songs]
        if RankingInput.POPULARITY in inputs:
            columns["popularity"] = get_popularity(self.sources, songs)
            columns["release_count"] = [
                len({t.album_id or t.album or t.id for t in song.tracks}) for song in songs
            ]
        if RankingInput.GENRES in inputs:
            columns["genres"] = self._get_genres(tracks)
        if RankingInput.LYRICS in inputs:
            columns["keywords"] = self._get_keywords(tracks)
        if not columns:
            return list(songs)
        return [
            song.replace_attributes(**dict(zip(columns, values, strict=True)))
            for song, *values in zip(songs, *columns.values(), strict=True)
        ]

    def add_co_listening(
        self,
        method: str,
        query: RankingQuery,
        songs: Sequence[Song],
        artist: Artist | None,
        artist_count: int,
    ) -> tuple[RankingQuery, list[Track]]:
        """Return `query` and the tracks of `songs`, with neighbors if `method` will use them.

        The seeds are the best-known `songs` of `artist`, who is one of the run's `artist_count`.
        For a pool, where `artist` is None, they are tracks of the taste.
        """
        inputs, labs = METHODS[method].inputs, self.sources.labs
        tracks = [song.track for song in songs]
        if RankingInput.CO_LISTENING not in inputs or query.corpus or not (labs.enabled and songs):
            return query, tracks
        if not artist:
            taste = add_taste_neighbors(labs, query.taste)
            return replace(query, entries=replace_tracks(query.entries, taste)), tracks
        if RankingInput.POPULARITY not in inputs:
            tracks = [song.track for song in self.add_attributes(songs, RankingInput.POPULARITY)]
        return query, add_candidate_neighbors(labs, self._cache, artist, tracks, artist_count)

    def find_best_known(self, group: CandidateGroup) -> SongIndex[Song]:
        """Return the most popular fifth of each artist's eligible songs in `group`, liked or not.

        A song must exceed the artist's median, so that a tie does not make it best known.
        """
        eligible = [song for song in group.all_songs if not song.preferred_edition.exclusion_rule]
        by_artist = defaultdict(list)
        for song in self.add_attributes(eligible, RankingInput.POPULARITY):
            by_artist[group.artist or song.track.artist].append((song.track.popularity or 0, song))
        best_known: SongIndex[Song] = SongIndex()
        for entries in by_artist.values():
            entries.sort(key=lambda entry: (-entry[0], entry[1].track.key))
            median_popularity = entries[len(entries) // 2][0]
            for popularity, song in entries[: max(round(BEST_KNOWN_SHARE * len(entries)), 1)]:
                if popularity > median_popularity:
                    best_known.add(song.track, song)
        return best_known

    def get_failed_source_names(self) -> list[str]:
        return [source.name for source in self.sources if source.failure]

    def _get_genres(self, tracks: Sequence[Track]) -> list[tuple[str, ...]]:
        listenbrainz = self.sources.listenbrainz
        artist_ids = [t.artist_id for t in tracks if t.artist_id and not t.attributes.genres]
        mbids = self.sources.musicbrainz.get_artist_mbids(
            artist_ids if listenbrainz.enabled else ()
        )
        genres = listenbrainz.get_genres(mbids.values())
        return [
            track.attributes.genres or tuple(genres.get(mbids.get(track.artist_id, ""), ()))
            for track in tracks
        ]

    def _get_keywords(self, tracks: Sequence[Track]) -> list[tuple[str, ...]]:
        missing = [track for track in tracks if not track.attributes.keywords]
        keywords = iter(self.sources.lrclib.get_keywords(missing))
        return [track.attributes.keywords or next(keywords) for track in tracks]


def replace_tracks(entries: Sequence[TasteEntry], tracks: Sequence[Track]) -> list[TasteEntry]:
    """Return `entries`, the first of them with `tracks` in place of their own."""
    replaced = [entry._replace(track=track) for entry, track in zip(entries, tracks, strict=False)]
    return [*replaced, *entries[len(tracks) :]]
