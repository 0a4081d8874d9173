"""ListenBrainz Labs: recording ids by name, and the songs and artists played in one session."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, NotRequired, TypedDict

from bot.clock import DAY, HALF_YEAR
from bot.model import Json, Track, is_spotify_id
from bot.ranking.credits import generate_credits
from bot.songs.names import fold_text
from bot.sources.service import BatchFetcher, Service, SourceDependencies

if TYPE_CHECKING:
    from requests import Response

ALGORITHM = "session_based_days_9000_session_300_contribution_5_threshold_15_limit_50_skip_30"
BATCH_SIZE = 100
RECORDING_NEIGHBOR_COUNT, ARTIST_NEIGHBOR_COUNT = 400, 100
MAX_REQUESTS_PER_RUN = 200
NIL_MBID = "00000000-0000-0000-0000-000000000000"
PROBE_TRACK = Track("", "Imagine", ("John Lennon",))

_ALGORITHM_NAME = re.compile(r"\b[a-z]+(?:_[A-Za-z0-9]+){3,}")
_NON_WORD = re.compile(r"\W")


class Recording(NamedTuple):
    mbid: str
    artist_mbids: list[str]  # in the order of the credit


class _Match(TypedDict):
    index: int
    recording_mbid: str | None
    artist_mbids: NotRequired[list[str] | None]


class _SpotifyIds(TypedDict):
    recording_mbid: str
    spotify_track_ids: list[str] | None


class _SimilarRecording(TypedDict):
    artist_credit_name: str | None
    recording_name: str | None
    score: float | None


class _SimilarArtist(TypedDict):
    name: str | None
    score: float | None


class ListenBrainzLabs(Service):
    name = "ListenBrainz Labs"
    switch_key = "listenbrainz"
    url_key = "listenbrainz_labs"
    data_description = "listening data"
    interval_seconds = 1.0

    def __init__(self, dependencies: SourceDependencies) -> None:
        super().__init__(dependencies)
        self._request_count = 0

    def find_recordings(self, tracks: Sequence[Track]) -> list[Recording | None]:
        """Return the recording with the credit and title of each of `tracks`, if there is one."""
        track_queries = [_build_queries(track) for track in tracks]
        queries = {key: query for variants in track_queries for key, query in variants.items()}
        matches = self._look_up_static(
            "recordings by name",
            queries,
            lambda keys: self._fetch_recordings({key: queries[key] for key in keys}),
            BATCH_SIZE,
        )
        return [
            next((Recording(*matches[key]) for key in variants if key in matches), None)
            for variants in track_queries
        ]

    def get_spotify_ids(self, recording_mbids: Iterable[str]) -> dict[str, list[str]]:
        return self._look_up_static("spotify ids", recording_mbids, self._fetch_ids, BATCH_SIZE)

    def get_similar_recordings(
        self, recording_mbids: Iterable[str]
    ) -> dict[str, list[tuple[str, str, float]]]:
        """Return the (credit, title, score) of each seed's neighbors, at one request a seed."""
        return self._look_up_static(
            "recording neighbors",
            recording_mbids,
            lambda mbids: {mbid: self._fetch_similar_recordings(mbid) for mbid in mbids},
        )

    def get_similar_artists(self, artist_mbids: Iterable[str]) -> dict[str, dict[str, float]]:
        """Return the score by name of each seed's neighbors, at one request a seed."""
        return self._look_up_static(
            "artist neighbors",
            artist_mbids,
            lambda mbids: {mbid: self._fetch_similar_artists(mbid) for mbid in mbids},
        )

    def _send_probe(self) -> None:
        recordings = self._fetch_recordings(_build_queries(PROBE_TRACK)).values()
        self._fetch_similar_recordings(next((match.mbid for match in recordings), NIL_MBID))

    def _send_request(self, path: str, body: object = None, **params: object) -> Response:
        self._request_count += 1
        return super()._send_request(path, body, **params)

    def _look_up_static(
        self,
        dataset: str,
        keys: Iterable[str],
        fetch_batch: BatchFetcher,
        batch_size: int = 1,
    ) -> Json:
        """The data is a static snapshot, so a miss is cached for as long as a hit."""
        return self._look_up(
            dataset,
            keys,
            fetch_batch,
            batch_size=batch_size,
            miss_lifetime=HALF_YEAR,
            max_fetch_count=max(MAX_REQUESTS_PER_RUN - self._request_count, 0) * batch_size,
        )

    def _fetch_recordings(self, queries: Mapping[str, Json]) -> dict[str, Recording]:
        keys = dict(enumerate(queries))
        return {
            keys[row["index"]]: Recording(row["recording_mbid"], row.get("artist_mbids") or [])
            for row in self._request_json(list[_Match], "/acr-lookup/json", [*queries.values()])
            if row["recording_mbid"] and row["index"] in keys
        }

    def _fetch_ids(self, recording_mbids: Sequence[str]) -> dict[str, list[str]]:
        body = [{"recording_mbid": mbid} for mbid in recording_mbids]
        return {
            row["recording_mbid"]: list(filter(is_spotify_id, row["spotify_track_ids"] or ()))
            for row in self._request_json(list[_SpotifyIds], "/spotify-id-from-mbid/json", body)
        }

    def _fetch_similar_recordings(self, mbid: str) -> list[tuple[str, str, float]]:
        rows = self._request_neighbors(
            list[_SimilarRecording], "recording", mbid, RECORDING_NEIGHBOR_COUNT
        )
        # A repeated row keeps its highest score.
        scores = {
            (row["artist_credit_name"], row["recording_name"]): score
            for row in sorted(rows, key=lambda row: row["score"] or 0)
            if row["artist_credit_name"] and row["recording_name"]
            if (score := row["score"] or 0) > 0
        }
        return [(credit, title, score) for (credit, title), score in scores.items()]

    def _fetch_similar_artists(self, mbid: str) -> dict[str, float]:
        rows = self._request_neighbors(list[_SimilarArtist], "artist", mbid, ARTIST_NEIGHBOR_COUNT)
        return {
            row["name"]: score
            for row in sorted(rows, key=lambda row: row["score"] or 0)
            if row["name"] and (score := row["score"] or 0) > 0
        }

    def _request_neighbors[T](self, schema: type[T], entity: str, mbid: str, count: int) -> T:
        """Request `count` neighbors of the `entity` ("recording" or "artist") with `mbid`.

        With several seeds in a request, the service gives a shared neighbor the last seed's score.
        A withdrawn algorithm gets a 400 that lists the valid names; the closest one replaces it.
        """
        namespace, path = f"{self.name} algorithms", f"/similar-{entity}s/json"
        algorithm = self._cache.get(namespace, entity) or ALGORITHM
        query = {f"{entity}_mbids": [mbid], "algorithm": algorithm}
        response = self._send_request(path, [query], count=count)
        if response.status_code == 400 and (
            replacement := _select_algorithm(response.text, algorithm)
        ):
            response = self._send_request(path, [query | {"algorithm": replacement}], count=count)
            if response.status_code == 200:
                self._cache.put(namespace, entity, replacement, 30 * DAY)
        return self._decode_response(response, schema)


def _build_queries(track: Track) -> dict[str, Json]:
    """Return the `acr-lookup` queries for `track`, likeliest first, by their normalized text.

    The service ignores case, accents and punctuation, and answers only the last of equal queries.
    """
    title, credits = generate_credits(track)
    queries: dict[str, Json] = {}
    for credit in credits:
        key = _NON_WORD.sub("", fold_text(credit + title))
        queries.setdefault(key, {"artist_credit_name": credit, "recording_name": title})
    return queries


def _select_algorithm(error_page: str, rejected_name: str) -> str | None:
    """Return the algorithm name in `error_page` that is closest to ALGORITHM, if there is one."""
    from difflib import get_close_matches

    names = sorted(set(_ALGORITHM_NAME.findall(error_page[:50_000])) - {rejected_name})
    return next(iter(get_close_matches(ALGORITHM, names, n=1, cutoff=0.3)), None)
