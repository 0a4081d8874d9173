"""The ranking methods for notebooks: tables in, a table out. No login, config or network."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import pandas as pd

from bot.clock import Clock
from bot.config import OFFLINE_CONFIG, validate_choice
from bot.errors import InputError
from bot.files.corpus import build_corpus, iterate_corpus_entries, load_corpus
from bot.files.frames import convert_frame_to_table
from bot.files.table import parse_entries
from bot.files.tracks import convert_table_to_tracks, read_tracks
from bot.model import FEATURES, Track
from bot.paths import Paths
from bot.pipeline.artists import find_artist
from bot.pipeline.candidates import create_pool, load_group
from bot.pipeline.enrichment import Enricher
from bot.pipeline.filters import describe_filter_effects, require_known_albums
from bot.pipeline.library_filter import LibraryFilter
from bot.pipeline.providers import FileProvider
from bot.pipeline.query import UserTracks, build_ranking_query
from bot.pipeline.recommend import recommend_tracks
from bot.pipeline.results import Allocation
from bot.pipeline.selection import Selector
from bot.ranking.corpus import Corpus
from bot.ranking.methods import METHODS, RankingInput, require_corpus
from bot.ranking.order import FALLBACK_METHOD, rank_candidates, rank_remaining
from bot.sources.registry import Sources
from bot.sources.service import SourceDependencies
from bot.store.cache import Cache

Source = pd.DataFrame | str | os.PathLike[str]


class Recommender:
    """Ranks candidates for a taste. `corpus` is fitted here, once."""

    def __init__(
        self, method: str = "euclidean", corpus: Source | None = None, features: Sequence[str] = ()
    ) -> None:
        self.method = validate_choice(method, METHODS, "method")
        names = features.split(",") if isinstance(features, str) else features
        self.features = tuple(
            dict.fromkeys(validate_choice(name, FEATURES, "feature") for name in names)
        )
        self._with_lyrics = RankingInput.LYRICS in METHODS[self.method].inputs
        require_corpus(self.method, corpus is not None)
        self._corpus = None if corpus is None else _load_corpus(corpus)

    def rank(
        self, taste: Source, candidates: Source, unliked: Source | None = None
    ) -> pd.DataFrame:
        """Return all `candidates`, best first, with the columns `score`, `method` and `reasons`."""
        user, tracks = self._read_user(taste, unliked), self._read_tracks(candidates, "candidates")
        with self._open_enricher() as enricher:
            query = build_ranking_query(enricher, user, self.method, self.features)
            ranked = rank_candidates(self.method, query, tracks, with_weakness=False)
            if tracks and not ranked:
                warnings.warn(
                    f"{self.method} found no data to score by in these tables.", stacklevel=2
                )
            if len(ranked) < len(tracks) and self.method != FALLBACK_METHOD:
                ranked += rank_remaining(
                    build_ranking_query(enricher, user, FALLBACK_METHOD, self.features),
                    tracks,
                    {entry.position for entry in ranked},
                    ranked[-1].score if ranked else None,
                    with_weakness=False,
                )
        rows = {entry.position: (entry.score, entry.method, entry.reasons) for entry in ranked}
        for index in range(len(tracks)):
            rows.setdefault(index, (float("nan"), "", ["nothing is known of it"]))
        return _create_result(candidates, tracks, rows)

    def pick(
        self,
        taste: Source,
        candidates: Source,
        count: int = 5,
        *,
        artist: str | None = None,
        unliked: Source | None = None,
        **filters: object,
    ) -> pd.DataFrame:
        """Return the rows that `bot add-artist` picks from these tables, as `rank` does.

        `artist` defaults to the one credited on most rows; if there is none, any artist's songs
        are picked. `filters` are the keys of [filters]. Songs in `unliked` are never picked.
        """
        config = OFFLINE_CONFIG.apply_overrides(
            method=self.method,
            features=self.features,
            count=count,
            filters=filters,
            as_options=False,
        )
        user, tracks = self._read_user(taste, unliked), self._read_tracks(candidates, "candidates")
        named_tracks = [track for track in tracks if track.title and track.artists]
        if name := artist or _find_main_artist(named_tracks):
            provider = FileProvider("candidates", named_tracks)
            group = load_group(provider, find_artist(provider, name), config.songs)
        else:
            group = create_pool(named_tracks, config.songs)
        require_known_albums(config.filters.album, [group])
        library_filter = LibraryFilter(None)
        is_same_source = taste is candidates or (
            isinstance(taste, str | os.PathLike) and str(taste) == str(candidates)
        )
        library_filter.exclude_liked([*(() if is_same_source else user.liked), *user.unliked])
        with self._open_enricher() as enricher:
            allocations = [Allocation(group, config.count, config)]
            rankings, picks = recommend_tracks(
                allocations, user, library_filter, enricher, Selector()
            )
        for note in describe_filter_effects(rankings, is_short=len(picks) < config.count):
            warnings.warn(note, stacklevel=2)
        indexes = {(track.key, track.album): index for index, track in enumerate(tracks)}
        rows = {indexes[p.track.key, p.track.album]: (p.score, p.method, p.reasons) for p in picks}
        result = _create_result(candidates, tracks, rows)
        return result.assign(year=pd.array([pick.track.year for pick in picks], dtype="Int64"))

    @contextmanager
    def _open_enricher(self) -> Iterator[Enricher]:
        """Yield an enricher whose sources are all disabled and whose cache is in memory."""
        with closing(Cache(None, Clock())) as cache:
            sources = Sources(
                SourceDependencies(OFFLINE_CONFIG, cache, Clock(), warnings.warn, lambda *_: None)
            )
            yield Enricher(sources, cache, warnings.warn, lambda: self._corpus)

    def _read_user(self, taste: Source, unliked: Source | None) -> UserTracks:
        if isinstance(taste, str | os.PathLike):
            track_file = read_tracks(Path(taste).expanduser(), warnings.warn, self._with_lyrics)
        elif (table := convert_frame_to_table(taste, "taste")).row_count:
            track_file = convert_table_to_tracks(table, warnings.warn, self._with_lyrics)
        else:
            raise InputError("taste has no rows. Give it at least one track.")
        unliked_tracks = [] if unliked is None else self._read_tracks(unliked, "unliked")
        return UserTracks(lambda: track_file.entries, track_file.owned, unliked_tracks)

    def _read_tracks(self, source: Source, label: str) -> list[Track]:
        """Return one track for each row of a DataFrame, in order."""
        if isinstance(source, str | os.PathLike):
            return read_tracks(Path(source).expanduser(), warnings.warn, self._with_lyrics).tracks
        table = convert_frame_to_table(source, label)
        return [entry.track for entry in parse_entries(table, warnings.warn, self._with_lyrics)]


def _find_main_artist(tracks: Sequence[Track]) -> str | None:
    """Return the artist credited on most of `tracks`, if there is one."""
    counts = Counter(name for track in tracks for name in track.artists).most_common(1)
    return next((name for name, count in counts if 2 * count > len(tracks)), None)


def _load_corpus(corpus: Source) -> Corpus:
    if isinstance(corpus, str | os.PathLike):
        return load_corpus(Path(corpus).expanduser(), Paths.from_environment().corpora)
    return build_corpus(iterate_corpus_entries(convert_frame_to_table(corpus, "corpus")), "corpus")


def _create_result(
    candidates: Source, tracks: Sequence[Track], rows: dict[int, tuple[float, str, list[str]]]
) -> pd.DataFrame:
    """Return the candidates at the indexes in `rows`, in that order, with the result columns."""
    if not isinstance(candidates, pd.DataFrame):
        candidates = pd.DataFrame(
            {"track_id": t.id, "title": t.title, "artist": ";".join(t.artists), "album": t.album}
            | {"duration_ms": t.duration_ms, "popularity": t.popularity, **t.features}
            for t in tracks
        )
    results = pd.DataFrame(list(rows.values()), columns=["score", "method", "reasons"])
    selected = candidates.take(list(rows)).drop(columns=results.columns, errors="ignore")
    return pd.concat([selected.reset_index(drop=True), results], axis=1)
