"""The one copy of the step order."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from bot.pipeline.catalog_filters import build_audio_filters, build_catalog_filters
from bot.pipeline.enrichment import Enricher
from bot.pipeline.filters import (
    ATTRIBUTE_FILTERS,
    METADATA_FILTERS,
    bind_filters,
    choose_edition,
    create_filter_input,
)
from bot.pipeline.query import UserTracks, build_ranking_query
from bot.pipeline.results import Allocation, Filter, Pick, Ranking, Recommendation
from bot.pipeline.scoring import rank_all, require_evidence
from bot.pipeline.selection import Selector
from bot.pipeline.verification import verify_version_types
from bot.ranking.methods import METHODS
from bot.songs.editions import wrap_track

Reviewer = Callable[[list[Pick], Selector], list[Pick]]


def recommend_tracks(
    allocations: Sequence[Allocation],
    user: UserTracks,
    library_filter: Filter,
    enricher: Enricher,
    selector: Selector,
    review: Reviewer | None = None,
) -> Recommendation:
    """Filter, enrich, filter, rank, select and review the candidates of each allocation.

    `library_filter` excludes what the user has, removed or blocked. Nothing is written: the
    caller passes the picks to `sync.writer.save_picks`.
    """
    allocations = verify_version_types(allocations, enricher.add_features)
    rankings = [_create_ranking(allocation) for allocation in allocations]
    filter_inputs = [create_filter_input(item, enricher.find_best_known) for item in allocations]
    for ranking, inputs in zip(rankings, filter_inputs, strict=True):
        ranking.apply_filters([*build_catalog_filters(ranking.group), library_filter])
        ranking.apply_filters(bind_filters(METADATA_FILTERS, inputs))

    enriched_groups = enricher.enrich_candidates(
        [(ranking.candidates, METHODS[ranking.config.method].inputs) for ranking in rankings]
    )
    for ranking, inputs, candidates in zip(rankings, filter_inputs, enriched_groups, strict=True):
        ranking.candidates = candidates
        ranking.apply_filters(build_audio_filters(inputs.get_best_known))
        ranking.apply_filters(bind_filters(ATTRIBUTE_FILTERS, inputs))

    rank_all(rankings, cache(partial(build_ranking_query, enricher, user)), enricher)
    picks = selector.select_picks(rankings)
    require_evidence(rankings, enricher)
    if review and picks:
        picks = review(picks, selector)
    selector.exclude_skipped()
    return Recommendation(rankings, picks)


def _create_ranking(allocation: Allocation) -> Ranking:
    songs = [choose_edition(song, allocation.config.filters) for song in allocation.group.songs]
    return Ranking(allocation, [*songs, *map(wrap_track, allocation.group.other_tracks)])
