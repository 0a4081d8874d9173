"""The registry of methods. It imports none of them, so the config can read it without numpy."""

from enum import Flag, auto
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from bot.errors import UsageError

if TYPE_CHECKING:
    from bot.ranking.ranker import Ranker


class RankingInput(Flag):
    FEATURES = auto()
    POPULARITY = auto()
    GENRES = auto()
    LYRICS = auto()
    CORPUS = auto()
    CO_LISTENING = auto()  # looked up only if there is no corpus


NO_INPUTS = RankingInput(0)


class Method(NamedTuple):
    ranker_name: str  # "module:function" in this package
    required: RankingInput = NO_INPUTS  # without these it scores nothing
    optional: RankingInput = NO_INPUTS

    @property
    def inputs(self) -> RankingInput:
        return self.required | self.optional

    def load_ranker(self) -> Ranker:
        ranker: Ranker = resolve_name(f"{__name__}.{self.ranker_name}")
        return ranker


METHODS = {
    "euclidean": Method("centroid:score_euclidean", RankingInput.FEATURES),
    "cosine": Method("centroid:score_cosine", RankingInput.FEATURES),
    "content": Method(
        "content:score_content",
        optional=RankingInput.FEATURES | RankingInput.POPULARITY | RankingInput.GENRES,
    ),
    "nearest": Method("nearest:score_nearest", RankingInput.FEATURES),
    "kmeans": Method("clusters:score_kmeans", RankingInput.FEATURES),
    "hierarchical": Method("clusters:score_hierarchical", RankingInput.FEATURES),
    "collaborative": Method(
        "collaborative:score_collaborative",
        optional=RankingInput.CORPUS | RankingInput.CO_LISTENING,
    ),
    "als": Method("collaborative:score_als", RankingInput.CORPUS),
    "lyrics": Method("lyrics:score_lyrics", RankingInput.LYRICS),
    "popular": Method("popular:score_popular", RankingInput.POPULARITY),
    "blend": Method(
        "blend:score_blend",
        optional=RankingInput.FEATURES
        | RankingInput.POPULARITY
        | RankingInput.CORPUS
        | RankingInput.CO_LISTENING,
    ),
}


def require_corpus(method: str, has_corpus: bool) -> None:
    if RankingInput.CORPUS in METHODS[method].required and not has_corpus:
        raise UsageError(
            f"The {method} method learns from other people's playlists. Give it a corpus, or "
            "choose blend, which needs none."
        )
