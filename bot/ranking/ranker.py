"""The interface of a ranking method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bot.model import TasteEntry, Track
from bot.ranking.colistening import (
    CoListening,
    UserSongs,
    score_candidate_neighbors,
    score_taste_neighbors,
)
from bot.ranking.corpus import Corpus
from bot.ranking.profile import FeatureFit, Profile, build_profile, fit_features
from bot.ranking.vectors import Array

# Takes a name, the serialized input of a slow computation, and the computation. Returns its JSON
# result, possibly from a cache, which saves importing the library that computes it.
Memoizer = Callable[[str, bytes, Callable[[], Any]], Any]


@dataclass(frozen=True)
class RankingQuery:
    """The inputs of a method other than the candidates."""

    entries: Sequence[TasteEntry]
    features: Sequence[str] = ()  # the profile's features, if the user chose them
    liked: Sequence[Track] = ()
    unliked: Sequence[Track] = ()  # picks that the user removed
    corpus: Corpus | None = None
    memoize: Memoizer = lambda name, serialized_input, compute: compute()

    @cached_property
    def taste(self) -> list[Track]:
        return [entry.track for entry in self.entries]

    @property
    def taste_name(self) -> str:
        """What reasons call the taste. In `similar` it is one song, which the user may not like."""
        return "the song" if len(self.entries) == 1 else "your taste"

    def build_profile(self, candidates: Sequence[Track] = ()) -> Profile:
        return build_profile(self.taste, self._feature_fits, candidates, self.features)

    @cached_property
    def _feature_fits(self) -> list[FeatureFit]:
        values = repr([(term, rank, dict(track.features)) for track, term, rank in self.entries])
        fits = self.memoize("fits", values.encode(), lambda: fit_features(self.entries))
        return [FeatureFit(*fit) for fit in fits]

    def score_co_listening(self, candidates: Sequence[Track]) -> CoListening | None:
        """Use the neighbors of `candidates`, else those of the taste. None if neither has any."""
        if any(track.attributes.neighbors for track in candidates):
            return score_candidate_neighbors(self._user_songs, candidates)
        if any(track.attributes.neighbors for track in self.taste):
            return score_taste_neighbors(self._user_songs, self.taste, candidates)
        return None

    def get_playlist_votes(self, columns: Array) -> tuple[Array, Array]:
        """Return the votes and playlist counts of the corpus `columns`; NaN and 0 for -1."""
        votes, playlist_counts = self._playlist_votes
        is_known = columns >= 0
        return np.where(is_known, votes[columns], np.nan), playlist_counts[columns] * is_known

    @cached_property
    def _playlist_votes(self) -> tuple[Array, Array]:
        assert self.corpus
        return self.corpus.compute_playlist_votes(self.taste)

    @cached_property
    def _user_songs(self) -> UserSongs:
        return UserSongs(self.taste, self.liked, self.unliked)


class Scores(NamedTuple):
    values: Array  # higher is better; NaN for an unscored candidate
    get_reasons: Callable[[int], list[str]]  # for the scored candidate at an index
    get_weakness: Callable[[int], str] = lambda _: ""  # what lowered its score most


Ranker = Callable[[RankingQuery, Sequence[Track]], Scores]


def create_empty_scores(candidates: Sequence[Track]) -> Scores:
    return Scores(np.full(len(candidates), np.nan), lambda _: [])
