"""Co-listening evidence: the overlap between a song's neighbors and the user's songs.

A neighbor of a seed is a song or artist that people play in the same sessions.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from bot.model import Track
from bot.ranking.credits import parse_credit
from bot.ranking.vectors import Array, normalize_rows
from bot.songs.names import fold_text, make_name_key, split_words
from bot.songs.titles import parse_title

# What a neighbor counts for, by its relation to the user.
TASTE_WEIGHT, LIKED_WEIGHT, UNLIKED_WEIGHT, ARTIST_WEIGHT = 1.0, 0.5, -1.0, 0.15
SHARE_FLOOR = 0.04
SHRINKAGE = 0.05  # as a fraction of the largest seed's total score
UNLIKED_PENALTY = 0.5
SELF_SCORE, RIDGE_PENALTY, SHORT_LIST_PENALTY = 0.5, 0.1, 10
VOTE_FLOOR = 0.05
NAMED_SONG_COUNT = 2


class SongMatcher[T]:
    """Finds the values of `entries` by a neighbor's credit and title.

    Unlike SongIndex, it parses only titles with the same artist and the same first word,
    because a run matches thousands of neighbors against a whole library.
    """

    def __init__(self, entries: Iterable[tuple[Track, T]]) -> None:
        self._by_artist: dict[str, list[tuple[str, T]]] = defaultdict(list)
        self._by_first_word: dict[str, dict[str, list[tuple[str, T]]]] = {}
        for track, value in entries:
            for artist in track.artists:
                self._by_artist[make_name_key(artist)].append((track.title, value))

    def find_all(self, credit: str, title: str) -> list[T]:
        return [
            value
            for artist_key in parse_credit(credit)
            if artist_key in self._by_artist
            for other_title, value in self._index_titles(artist_key).get(_get_first_word(title), ())
            if other_title == title or parse_title(other_title).key == parse_title(title).key
        ]

    def _index_titles(self, artist_key: str) -> dict[str, list[tuple[str, T]]]:
        if artist_key not in self._by_first_word:
            by_first_word = self._by_first_word.setdefault(artist_key, defaultdict(list))
            for entry in self._by_artist[artist_key]:
                by_first_word[_get_first_word(entry[0])].append(entry)
        return self._by_first_word[artist_key]


def _get_first_word(title: str) -> str:
    return "".join(split_words(fold_text(title))[:1])


class Match(NamedTuple):
    weight: float
    track: Track | None = None  # None if only the artist, or nothing, is the user's


class UserSongs:
    """Relates neighbors to the user's `taste`, `liked` and `unliked` tracks."""

    def __init__(
        self, taste: Sequence[Track], liked: Sequence[Track], unliked: Sequence[Track]
    ) -> None:
        groups = ((unliked, UNLIKED_WEIGHT), (taste, TASTE_WEIGHT), (liked, LIKED_WEIGHT))
        self._matcher = SongMatcher(
            (track, Match(weight, track)) for tracks, weight in groups for track in tracks
        )
        self._artist_keys = {make_name_key(artist) for track in taste for artist in track.artists}
        self.find_match = cache(self._find_match)

    def _find_match(self, credit: str, title: str) -> Match:
        matches = self._matcher.find_all(credit, title)
        match = max(matches, key=lambda m: (m.weight < 0, m.weight), default=Match(0))
        if match.weight < 0 or self._artist_keys.isdisjoint(parse_credit(credit)):
            return match
        return Match(match.weight + ARTIST_WEIGHT, match.track)


class CoListening(NamedTuple):
    seed_side: str  # whose neighbors were used: "candidates" or "taste"
    values: Array  # 0 is neutral, and is the value of a candidate without neighbors
    has_evidence: Array  # whether a candidate is played with any song or artist of the user's
    get_reasons: Callable[[int], list[str]]
    get_weakness: Callable[[int], str]


def score_candidate_neighbors(user: UserSongs, candidates: Sequence[Track]) -> CoListening | None:
    """Score one artist's `candidates` by the share of their neighbors that is the user's.

    Return None if no candidate has neighbors.
    """
    neighbor_lists = [track.attributes.neighbors for track in candidates]
    if not (seeds := [index for index, rows in enumerate(neighbor_lists) if rows]):
        return None
    sums = []
    for index in seeds:
        rows = neighbor_lists[index]
        scores = np.array([score for _, _, score in rows], float)
        weights = np.array([user.find_match(credit, title).weight for credit, title, _ in rows])
        squares = scores**2  # so that the long tail of weak neighbors counts for little
        sums.append(
            (scores.sum(), squares.sum(), squares @ weights.clip(0), squares @ (weights < 0))
        )
    totals, squares, positives, negatives = np.array(sums).T
    # A seed with few listens is shrunk towards the artist's share, where its value is 0.
    confidence = totals / (totals + SHRINKAGE * totals.max())
    artist_share = positives.sum() / squares.sum()
    shares = artist_share + confidence * (positives / squares - artist_share)
    values, has_evidence = np.zeros(len(candidates)), np.zeros(len(candidates), bool)
    # log((share + floor) / (artist's share + floor)) - penalty · log(1 + unliked share / floor)
    values[seeds] = np.log((shares + SHARE_FLOOR) / (artist_share + SHARE_FLOOR))
    values[seeds] -= UNLIKED_PENALTY * np.log1p(confidence * negatives / squares / SHARE_FLOOR)
    has_evidence[seeds] = positives > 0

    def format_songs(index: int, sign: int) -> str:
        matches = (
            (sign * match.weight * score, match.track)
            for credit, title, score in neighbor_lists[index]
            if (match := user.find_match(credit, title)).track
        )
        return _format_top_songs(matches)

    def get_reasons(index: int) -> list[str]:
        if songs := format_songs(index, 1):
            return [f"often played with {songs}, which you like"]
        return ["often played with artists that you like"] if has_evidence[index] else []

    def get_weakness(index: int) -> str:
        if songs := format_songs(index, -1):
            return f"it is often played with {songs}, which you removed"
        return "the artist's other songs are played with yours more often"

    return CoListening("candidates", values, has_evidence, get_reasons, get_weakness)


def score_taste_neighbors(
    user: UserSongs, taste: Sequence[Track], candidates: Sequence[Track]
) -> CoListening | None:
    """Score `candidates` by several artists by their votes from the neighbors of `taste`.

    Return None if no track of `taste` has neighbors.
    """
    if not (seeds := [track for track in taste if track.attributes.neighbors]):
        return None
    names, votes = compute_votes(
        [{(credit, title): s for credit, title, s in t.attributes.neighbors} for t in seeds],
        lambda name: user.find_match(*name).weight,
    )
    matcher = SongMatcher((track, index) for index, track in enumerate(candidates))
    totals, columns = votes.sum(axis=0), np.full(len(candidates), -1)
    for column in np.argsort(totals, kind="stable").tolist():  # the highest total is written last
        if totals[column] > 0:
            columns[matcher.find_all(*names[column])] = column
    has_evidence = columns >= 0

    def get_reasons(index: int) -> list[str]:
        if not has_evidence[index]:
            return []
        seed_votes = zip(votes[:, columns[index]].tolist(), seeds, strict=True)
        return [f"often played with {_format_top_songs(seed_votes)}"]

    values = np.log1p(np.where(has_evidence, totals[columns], 0) / VOTE_FLOOR)
    return CoListening("taste", values, has_evidence, get_reasons, lambda _: "")


def compute_votes[K: Hashable](
    neighbor_scores: Sequence[Mapping[K, float]],
    get_target: Callable[[K], float],
) -> tuple[list[K], Array]:
    """Return all neighbors in `neighbor_scores`, and the matrix of each seed's vote for each.

    Ridge regression weights the seeds so that their lists reproduce how much the user likes each
    neighbor (`get_target`). Similar seeds thus share one vote, and a seed with few neighbors
    gets a small one.
    """
    neighbors = list(dict.fromkeys(key for scores in neighbor_scores for key in scores))
    columns = {key: column for column, key in enumerate(neighbors)}
    matrix = np.zeros((len(neighbor_scores), len(neighbors)))
    for row, scores in zip(matrix, neighbor_scores, strict=True):
        row[[columns[key] for key in scores]] = np.divide([*scores.values()], max(scores.values()))
    # A column for each seed itself keeps its weight positive when no neighbor is the user's.
    matrix = normalize_rows(np.hstack([matrix, SELF_SCORE * np.eye(len(matrix))]))
    targets = np.array([*map(get_target, neighbors), *[TASTE_WEIGHT] * len(matrix)])
    penalties = [RIDGE_PENALTY + SHORT_LIST_PENALTY / len(scores) for scores in neighbor_scores]
    # weights = (MMᵀ + diag(penalties))⁻¹ M targets
    weights = np.linalg.solve(matrix @ matrix.T + np.diag(penalties), matrix @ targets)
    return neighbors, weights[:, None] * matrix[:, : len(neighbors)]


def _format_top_songs(weighted_tracks: Iterable[tuple[float, Track]]) -> str:
    """Name the tracks with the highest positive weights, or return ""."""
    ranked = sorted(weighted_tracks, key=lambda entry: -entry[0])
    labels = dict.fromkeys(track.label for weight, track in ranked if weight > 0)
    return " and ".join(list(labels)[:NAMED_SONG_COUNT])
