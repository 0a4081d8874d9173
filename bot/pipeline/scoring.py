"""The ranking step: each allocation's method, with a lazy fallback for unscored candidates."""

from collections.abc import Callable, Sequence
from functools import partial

from bot.errors import ServiceUnavailableError
from bot.pipeline.enrichment import Enricher
from bot.pipeline.results import Pick, Ranking
from bot.ranking.methods import METHODS
from bot.ranking.order import (
    FALLBACK_METHOD,
    RankedCandidate,
    describe_missing_input,
    rank_candidates,
    rank_remaining,
)
from bot.ranking.ranker import RankingQuery
from bot.songs.index import build_song_index

QueryBuilder = Callable[[str, tuple[str, ...]], RankingQuery]  # by method and features


def rank_all(rankings: Sequence[Ranking], build_query: QueryBuilder, enricher: Enricher) -> None:
    """Set `ranked`, `profile` and `rank_fallback` of each ranking."""
    for ranking in rankings:
        method = ranking.config.method
        query, tracks = enricher.add_co_listening(
            method,
            build_query(method, ranking.config.features),
            ranking.candidates,
            ranking.group.artist,
            len(rankings),
        )
        ranked = rank_candidates(method, query, tracks)
        ranking.ranked = _create_picks(ranking, query, ranked)
        ranking.profile = query.build_profile(tracks)
        if method != FALLBACK_METHOD and len(ranked) < len(tracks):
            ranking.rank_fallback = partial(
                _rank_fallback, ranking, build_query, enricher, len(rankings)
            )
    _warn_of_low_coverage(rankings, build_query, enricher.warn)


def require_evidence(rankings: Sequence[Ranking], enricher: Enricher) -> None:
    """Raise if an outage left only release counts to rank by: such picks can wait."""
    if not (failed_sources := enricher.get_failed_source_names()):
        return
    tracks = [song.track for ranking in rankings for song in ranking.candidates]
    has_evidence = any(track.features or track.popularity for track in tracks) or any(
        ranking.config.corpus or any(pick.method != FALLBACK_METHOD for pick in ranking.ranked)
        for ranking in rankings
    )
    if tracks and not has_evidence:
        raise ServiceUnavailableError(
            f"No audio features or popularity for {len(tracks):,} candidates: "
            f"{' and '.join(failed_sources)} failed. Nothing was picked. Retry later."
        )


def _rank_fallback(
    ranking: Ranking, build_query: QueryBuilder, enricher: Enricher, ranking_count: int
) -> list[Pick]:
    songs = enricher.add_attributes(ranking.candidates, METHODS[FALLBACK_METHOD].inputs)
    ranking.candidates = songs
    ranked_keys = {pick.track.key for pick in ranking.ranked}
    query = build_query(FALLBACK_METHOD, ranking.config.features)
    query, tracks = enricher.add_co_listening(
        FALLBACK_METHOD, query, songs, ranking.group.artist, ranking_count
    )
    remaining = rank_remaining(
        query,
        tracks,
        {index for index, song in enumerate(songs) if song.track.key in ranked_keys},
        ranking.ranked[-1].score if ranking.ranked else None,
    )
    return _create_picks(ranking, query, remaining)


def _create_picks(
    ranking: Ranking, query: RankingQuery, ranked: Sequence[RankedCandidate]
) -> list[Pick]:
    top_tracks = build_song_index(track for track, term, rank in query.entries if term or rank)
    picks = []
    for entry in ranked:
        song = ranking.candidates[entry.position]
        labels = sorted(song.preferred_edition.version_types)
        reasons = [*entry.reasons, *(f"{name} version" for name in labels)]
        if top_tracks.find(*song.tracks):
            labels.append("top track")
            reasons.append("already in your top tracks")
        artist = ranking.group.artist
        picks.append(
            Pick(song, entry.score, entry.method, reasons, entry.weakness, artist, tuple(labels))
        )
    return picks


def _warn_of_low_coverage(
    rankings: Sequence[Ranking], build_query: QueryBuilder, warn: Callable[[str], None]
) -> None:
    for method in dict.fromkeys(ranking.config.method for ranking in rankings):
        matching = [ranking for ranking in rankings if ranking.config.method == method]
        candidate_count = sum(len(ranking.candidates) for ranking in matching)
        scored_count = sum(len(ranking.ranked) for ranking in matching)
        if 2 * scored_count < candidate_count:
            cause = describe_missing_input(method, build_query(method, matching[0].config.features))
            warn(
                f"Most songs went unscored: {method} could score {scored_count:,} of "
                f"{candidate_count:,}{cause and f', as {cause}'}."
            )
