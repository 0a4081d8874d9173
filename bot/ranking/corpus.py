"""Collaborative filtering on a corpus of playlists: ALS and nearest playlists."""

import json
import threading
from array import array
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from bot.errors import UsageError
from bot.model import Track
from bot.ranking.vectors import Array
from bot.songs.index import make_song_key, make_version_key
from bot.songs.names import make_name_key

Entry = tuple[str, str, str, str]  # playlist, track id, title, artist

MAX_FACTOR_COUNT, REGULARIZATION, CONFIDENCE, ITERATION_COUNT = 96, 20.0, 10.0, 12
NEIGHBOR_COUNT, RIDGE_PENALTY, ARTIST_WEIGHT = 400, 1.5, 0.5


def fit_corpus(entries: Iterable[Entry]) -> dict[str, Array] | None:
    """Return the arrays of a Corpus, or None if `entries` has fewer than two playlists."""
    from scipy import sparse

    playlists: dict[str, int] = {}
    columns_by_name: dict[tuple[str, str], int] = {}
    keys: dict[str, int] = {}
    tracks: list[tuple[str, str, str]] = []
    rows, columns = array("i"), array("i")
    for playlist, track_id, title, artist in entries:
        if (column := columns_by_name.get((artist, title))) is None:
            if not (title and artist):
                continue
            column = columns_by_name[artist, title] = keys.setdefault(
                make_version_key(artist, title), len(keys)
            )
            if column == len(tracks):
                tracks.append((track_id, title, artist))
        rows.append(playlists.setdefault(playlist, len(playlists)))
        columns.append(column)
    if len(playlists) < 2:
        return None
    matrix = sparse.csr_matrix((np.ones(len(rows), "f"), (rows, columns)))
    matrix.data[:] = 1

    # A song that the corpus has only as a remix or a live take is found under its plain name too.
    for column in np.argsort(-matrix.getnnz(axis=0), kind="stable").tolist():
        keys.setdefault(make_song_key(tracks[column][2], tracks[column][1]), column)
    artists: dict[str, int] = {}
    artist_of = [artists.setdefault(make_name_key(artist), len(artists)) for _, _, artist in tracks]
    return {
        "indptr": matrix.indptr,
        "indices": matrix.indices,
        "artist_of": np.array(artist_of),
        "factors": _factorize_matrix(matrix) if can_fit_als() else np.empty((0, 0), "f"),
        "keys": _encode_json(keys),
        "artists": _encode_json(artists),
        "tracks": _encode_json(tracks),
    }


def can_fit_als() -> bool:
    """Whether `implicit` can be imported. It has no build for Python 3.15."""
    try:
        import implicit.cpu.als  # noqa: F401
    except ImportError:
        return False
    return True


def _factorize_matrix(matrix: Any) -> Array:
    from implicit.cpu import als
    from threadpoolctl import threadpool_limits

    # Even a disabled progress bar would create a multiprocessing semaphore, which leaks at exit.
    als.tqdm.set_lock(threading.RLock())
    with threadpool_limits(1, "blas"):
        # The penalty for thousands of playlists would shrink the factors of a few to zero.
        model = als.AlternatingLeastSquares(
            *_get_hyperparameters(matrix.shape[0]),
            CONFIDENCE,
            iterations=ITERATION_COUNT,
            random_state=0,
        )
        model.fit(matrix, show_progress=False)
    return np.asarray(model.item_factors)


def _get_hyperparameters(playlist_count: int) -> tuple[int, float]:
    """Return the number of factors and their L2 penalty."""
    return min(MAX_FACTOR_COUNT, max(playlist_count // 10, 2)), min(
        REGULARIZATION, playlist_count**0.5 / 4
    )


def _encode_json(value: object) -> Array:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


class Corpus:
    """Songs are matched by artist and title, not by id. Column -1 is a song that it lacks."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays
        self._keys: dict[str, int] = json.loads(arrays["keys"].tobytes())
        self._factors = arrays["factors"]
        self.playlist_count = len(arrays["indptr"]) - 1
        self.occurrence_counts: Array = np.bincount(arrays["indices"])

    @property
    def has_factors(self) -> bool:
        return bool(self._factors.size)

    def require_factors(self) -> None:
        if not self.has_factors:
            raise UsageError(
                "The als method needs the `implicit` package, which is not installed and has no "
                "build for Python 3.15. Reinstall the bot on Python 3.14, or choose blend or "
                "collaborative, which use the corpus without it."
            )

    def find_columns(self, tracks: Sequence[Track]) -> Array:
        keys = (make_version_key(track.artist, track.title) for track in tracks)
        return np.array([self._keys.get(key, -1) for key in keys], int)

    def find_taste_columns(self, taste: Sequence[Track]) -> Array:
        """Return the distinct columns of `taste`. Any version of a song can match here."""
        columns = self.find_columns(taste)
        for index in (columns < 0).nonzero()[0].tolist():
            columns[index] = self._keys.get(
                make_song_key(taste[index].artist, taste[index].title), -1
            )
        return np.unique(columns[columns >= 0])

    def compute_affinities(self, liked: Array, unliked: Array, columns: Array) -> Array:
        """Return the ALS scores of `columns` for a user folded in from `liked` and `unliked`."""
        rated_factors = self._factors[np.concatenate([liked, unliked])]
        # u = (VᵀV + λI + (c - 1) SᵀS)⁻¹ c Lᵀ1, with S the rated songs and L the liked ones
        weight = self._gram + (CONFIDENCE - 1) * rated_factors.T @ rated_factors
        user_factors = np.linalg.solve(weight, CONFIDENCE * rated_factors[: len(liked)].sum(axis=0))
        return np.where(columns >= 0, self._factors[columns] @ user_factors, np.nan)

    def compute_playlist_votes(self, taste: Sequence[Track]) -> tuple[Array, Array]:
        """Return each song's vote from the playlists nearest to `taste`, and how many have it.

        Ridge regression sets the playlists' weights, so that near copies do not vote twice.
        """
        from scipy.sparse.linalg import LinearOperator, cg

        songs, profiles, idf = self._neighborhood
        artist_indexes = [self._artists.get(make_name_key(track.artist), -1) for track in taste]
        counts = np.bincount(
            [index for index in artist_indexes if index >= 0], minlength=len(self._artists)
        )
        split, query = len(self.occurrence_counts), np.zeros(len(idf), "f")
        query[self.find_taste_columns(taste)] = 1
        query[split:] = np.log1p(counts)
        query *= idf
        for part, weight in ((query[:split], 1), (query[split:], ARTIST_WEIGHT**0.5)):
            part *= weight / (np.linalg.norm(part) or 1)

        similarities = profiles @ query
        nearest = np.argsort(-similarities, kind="stable")[:NEIGHBOR_COUNT]
        nearest = nearest[similarities[nearest] > 0]
        rows = profiles[nearest]
        transposed = rows.T
        # weights = (RRᵀ + λI)⁻¹ likeness, without ever forming RRᵀ
        kernel = LinearOperator(
            (len(nearest),) * 2, lambda w: rows @ (transposed @ w) + RIDGE_PENALTY * w, dtype="f"
        )
        nearest_songs = songs[nearest]
        votes = (nearest_songs.T @ cg(kernel, similarities[nearest])[0]).astype(float)
        return votes, np.bincount(nearest_songs.indices, minlength=split)

    def suggest_tracks(self, taste: Sequence[Track], max_count: int) -> list[Track]:
        """Return up to `max_count` songs with the highest playlist votes for `taste`."""
        votes, playlist_counts = self.compute_playlist_votes(taste)
        best_columns = np.argsort(-votes, kind="stable")[:max_count]
        return [
            self.tracks[column]
            for column in best_columns[playlist_counts[best_columns] > 0].tolist()
        ]

    @cached_property
    def tracks(self) -> list[Track]:
        rows = json.loads(self.arrays["tracks"].tobytes())
        return [Track(track_id, title, (artist,)) for track_id, title, artist in rows]

    @cached_property
    def _artists(self) -> dict[str, int]:
        return dict(json.loads(self.arrays["artists"].tobytes()))

    @cached_property
    def _gram(self) -> Array:
        size, penalty = _get_hyperparameters(self.playlist_count)
        gram: Array = self._factors.T @ self._factors + penalty * np.eye(size)
        return gram

    @cached_property
    def _neighborhood(self) -> tuple[Any, Any, Array]:
        """The playlist-song matrix, the unit vectors of songs and artists, and their idf."""
        from scipy import sparse

        indices, indptr = self.arrays["indices"], self.arrays["indptr"]
        ones = np.ones(len(indices), "f")
        songs = sparse.csr_matrix((ones, indices, indptr))
        artists = sparse.csr_matrix((ones, self.arrays["artist_of"][indices], indptr), copy=True)
        artists.sum_duplicates()
        artists.data = np.log1p(artists.data)
        parts, idfs = [], []
        for matrix, weight in ((songs, 1), (artists, ARTIST_WEIGHT**0.5)):
            # A rare song says more about a playlist than a hit does.
            idfs.append(np.log((self.playlist_count + 1) / matrix.getnnz(axis=0)).astype("f"))
            scaled = matrix @ sparse.diags(idfs[-1])
            lengths = np.sqrt(np.asarray(scaled.multiply(scaled).sum(axis=1)).ravel())
            parts.append(sparse.diags(weight / lengths) @ scaled)
        return songs, sparse.hstack(parts, "csr", "f"), np.concatenate(idfs)
