"""`lyrics`: cosine on plain counts of keywords, with the artist's name as one more."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np

from bot.model import Track
from bot.ranking.ranker import RankingQuery, Scores, create_empty_scores
from bot.ranking.vectors import Array
from bot.songs.names import make_name_key

_ARTIST_PREFIX = "artist:"
REASON_WORD_COUNT = 5


def score_lyrics(query: RankingQuery, candidates: Sequence[Track]) -> Scores:
    taste_counts = Counter(chain.from_iterable(map(_get_tokens, query.taste)))
    if not taste_counts:
        return create_empty_scores(candidates)
    words = sorted(taste_counts, key=taste_counts.__getitem__, reverse=True)
    taste = np.array([*map(taste_counts.__getitem__, words)], float)
    rows, columns, counts = _count_tokens(candidates, words)
    lengths = np.sqrt(np.bincount(rows, counts**2, len(candidates)))

    shared = columns < len(words)
    rows, columns, counts = rows[shared], columns[shared], counts[shared]
    products = np.bincount(rows, counts * taste[columns], len(candidates))
    starts = rows.searchsorted(range(len(candidates) + 1)).tolist()

    def get_reasons(index: int) -> list[str]:
        top_columns = columns[starts[index] : starts[index + 1]][: REASON_WORD_COUNT + 1].tolist()
        shared_words = [words[n] for n in top_columns if not words[n].startswith(_ARTIST_PREFIX)][
            :REASON_WORD_COUNT
        ]
        return [
            f"shares the words {', '.join(shared_words)}" if shared_words else "shares no keywords"
        ]

    return Scores(
        products / np.linalg.norm(taste) / np.where(lengths, lengths, np.nan), get_reasons
    )


def _count_tokens(tracks: Sequence[Track], words: Sequence[str]) -> tuple[Array, Array, Array]:
    """Return the sorted (rows, columns, counts) of `tracks`. Columns start with `words`."""
    column_of = defaultdict(count(len(words)).__next__, zip(words, count()))
    tokens = [*map(_get_tokens, tracks)]
    columns = np.fromiter(map(column_of.__getitem__, chain.from_iterable(tokens)), int)
    rows = np.repeat(np.arange(len(tracks)), [*map(len, tokens)])
    cells, counts = np.unique(rows * len(column_of) + columns, return_counts=True)
    rows, columns = np.divmod(cells, len(column_of))
    return rows, columns, counts


def _get_tokens(track: Track) -> Sequence[str]:
    return track.attributes.keywords and (
        *track.attributes.keywords,
        _ARTIST_PREFIX + make_name_key(track.artist),
    )
