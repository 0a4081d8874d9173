"""Builds the ranking query for the commands, `evaluate` and `Recommender`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bot.model import TasteEntry, Track
from bot.pipeline.enrichment import MAX_TASTE_LOOKUP_COUNT, Enricher, replace_tracks
from bot.ranking.methods import METHODS, RankingInput
from bot.ranking.ranker import RankingQuery
from bot.songs.editions import wrap_track

MAX_UNLIKED_COUNT = 200


class UserTracks(NamedTuple):
    """The evidence of what the user likes."""

    get_taste: Callable[[], Sequence[TasteEntry]]  # with audio features; waits for their lookup
    liked: Sequence[Track] = ()  # the library, without the bot's saves of the last month
    unliked: Sequence[Track] = ()  # picks that the user removed, oldest first


def build_ranking_query(
    enricher: Enricher, user: UserTracks, method: str, features: Sequence[str] = ()
) -> RankingQuery:
    """Look up the user's side of the inputs that `method` declares.

    `features` are the audio features that the user chose, if any.
    """
    inputs, entries = METHODS[method].inputs, user.get_taste()
    corpus = enricher.load_corpus() if RankingInput.CORPUS in inputs else None
    songs = [wrap_track(entry.track) for entry in entries[:MAX_TASTE_LOOKUP_COUNT]]

    unliked = list(map(wrap_track, user.unliked[-MAX_UNLIKED_COUNT:]))
    if RankingInput.FEATURES | RankingInput.CORPUS in inputs:  # blend compares their features
        unliked = enricher.add_features(unliked)
    # Only content, the method with genres, compares popularity with the user's own.
    taste_inputs = inputs if RankingInput.GENRES in inputs else inputs & RankingInput.LYRICS
    tracks = [song.track for song in enricher.add_attributes(songs, taste_inputs)]
    return RankingQuery(
        replace_tracks(entries, tracks),
        features,
        liked=user.liked,
        unliked=[song.track for song in unliked],
        corpus=corpus,
        memoize=enricher.memoize,
    )
