"""`profile`: the statistics of the taste."""

from typing import NamedTuple

from bot.commands.common.request import Request
from bot.pipeline.query import UserTracks, build_ranking_query
from bot.pipeline.taste import Taste, read_taste
from bot.ranking.profile import Profile
from bot.runtime import Runtime


class TasteProfile(NamedTuple):
    taste: Taste
    profile: Profile


def compute_profile(runtime: Runtime, request: Request) -> TasteProfile:
    with runtime.open_account_if(not request.taste_path) as account:
        taste = read_taste(request.taste_path or account, runtime.config, runtime.warn)
    enricher = runtime.create_enricher()
    taste = taste._replace(entries=enricher.enrich_taste(taste.entries))
    user = UserTracks(lambda: taste.entries)
    query = build_ranking_query(enricher, user, "euclidean", runtime.config.features)
    return TasteProfile(taste, query.build_profile())
