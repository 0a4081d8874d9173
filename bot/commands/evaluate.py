"""`evaluate`: which method best finds the user's liked songs, hidden one artist at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bot.commands.common.request import Request
from bot.commands.common.session import PickSession, needs_account, open_provider
from bot.errors import QuotaExhaustedError
from bot.model import MIN_TRACK_COUNT, Artist, Track
from bot.pipeline.candidates import load_groups
from bot.pipeline.enrichment import Enricher
from bot.pipeline.providers import CatalogProvider, FileProvider
from bot.pipeline.query import UserTracks, build_ranking_query
from bot.pipeline.results import CandidateGroup
from bot.pipeline.taste import read_taste, require_minimum_size
from bot.ranking.evaluation import (
    CHANCE,
    METRICS,
    Estimate,
    compute_metrics,
    estimate_mean,
    select_winner,
)
from bot.ranking.methods import METHODS
from bot.ranking.order import rank_candidates
from bot.ranking.vectors import Array
from bot.runtime import Runtime
from bot.songs.editions import Song
from bot.songs.index import build_song_index, make_song_key
from bot.songs.names import make_name_key
from bot.store.records import SaveState

if TYPE_CHECKING:
    from bot.spotify.account import Account

MAX_ARTIST_COUNT, MAX_FILE_ARTIST_COUNT = 20, 100
MIN_HIDDEN_COUNT, MIN_SONG_COUNT = 2, 10
RESERVED_QUOTA_UNITS = 20
_QUOTA_WARNING = "Some artists were left for tomorrow, to stay within the daily quota budget."


class MethodResult(NamedTuple):
    method: str
    metrics: dict[str, Estimate]
    coverage: float  # the share of songs that it scored


class Evaluation(NamedTuple):
    artist_names: list[str]
    hidden_count: int
    results: list[MethodResult]  # best first
    unscored_methods: list[str]
    winner: str | None
    current_method: str
    is_applied: bool = False  # whether the winner was stored in the config


def evaluate_methods(runtime: Runtime, request: Request) -> Evaluation:
    config = runtime.config
    # Lyrics cost a request for each song, so they are evaluated only on request.
    methods = [name for name in METHODS if name != "lyrics" or name == config.method]
    if runtime.corpus and not runtime.corpus.has_factors:
        methods.remove("als")
    with runtime.open_account_if(needs_account(runtime, request)) as account:
        taste = read_taste(request.taste_path or account, config, runtime.warn)
        session = PickSession(runtime, request, account, require_minimum_size(taste), None)
        # The bot's own saves would favor the method that picked them.
        saved_ids = {s.stored_id for s in runtime.ledger.get_saves() if s.state == SaveState.SAVED}
        likes = [track for track in session.user.liked if track.id not in saved_ids] or taste.tracks
        cases = _load_cases(runtime, account, open_provider(runtime, request, account), likes)
        enricher = runtime.create_enricher(account)
        inputs = reduce(or_, (METHODS[name].inputs for name in methods))
        groups = enricher.enrich_candidates([(songs, inputs) for songs in cases.values()])

    like_index = build_song_index(likes)
    metrics: dict[str, list[list[float]]] = defaultdict(list)
    coverages: dict[str, list[float]] = defaultdict(list)
    artist_names, hidden_count = [], 0
    for index, (artist_name, songs) in enumerate(zip(cases, groups, strict=True)):
        runtime.reporter.report_progress("Evaluating artists", index, len(cases))
        is_hidden = np.array([like_index.find(*song.tracks) is not None for song in songs])
        user = _hide_artist(session.user, artist_name)
        if len(user.get_taste()) < MIN_TRACK_COUNT or not is_hidden.any():
            continue
        artist = Artist("", artist_name)
        scores = {
            name: _score_songs(enricher, user, name, config.features, songs, artist, len(cases))
            for name in methods
        }
        for name, values in (scores | {CHANCE: np.zeros(len(songs))}).items():
            metrics[name].append(compute_metrics(values, is_hidden))
            coverages[name].append(float(np.mean(~np.isnan(values))))
        artist_names.append(artist_name)
        hidden_count += int(is_hidden.sum())
    runtime.reporter.report_progress("Evaluating artists", len(cases), len(cases))

    results = []
    for name, rows in metrics.items():
        if coverage := float(np.mean(coverages[name])):
            estimates = map(estimate_mean, zip(*rows, strict=True))
            results.append(MethodResult(name, dict(zip(METRICS, estimates, strict=True)), coverage))
    results.sort(key=lambda result: -result.metrics["ndcg"].mean)
    ndcg = {result.method: [row[0] for row in metrics[result.method]] for result in results}
    winner = select_winner(ndcg, config.method) if len(results) > 1 else None
    unscored_methods = [name for name in metrics if name not in ndcg]
    return Evaluation(artist_names, hidden_count, results, unscored_methods, winner, config.method)


def _hide_artist(user: UserTracks, artist_name: str) -> UserTracks:
    def is_visible(track: Track) -> bool:
        return make_name_key(artist_name) not in map(make_name_key, track.artists)

    entries = [entry for entry in user.get_taste() if is_visible(entry.track)]
    return UserTracks(
        lambda: entries, [*filter(is_visible, user.liked)], [*filter(is_visible, user.unliked)]
    )


def _score_songs(
    enricher: Enricher,
    user: UserTracks,
    method: str,
    features: Sequence[str],
    songs: list[Song],
    artist: Artist,
    artist_count: int,
) -> Array:
    """Return the score of each of the `songs` of `artist`, or NaN where `method` has none."""
    query = build_ranking_query(enricher, user, method, features)
    query, tracks = enricher.add_co_listening(method, query, songs, artist, artist_count)
    values = np.full(len(songs), np.nan)
    for entry in rank_candidates(method, query, tracks, with_weakness=False):
        values[entry.position] = entry.score
    return values


def _load_cases(
    runtime: Runtime, account: Account | None, provider: CatalogProvider, likes: Sequence[Track]
) -> dict[str, list[Song]]:
    """Return the eligible songs, by artist name, of artists whose songs are partly in `likes`."""
    likes_by_artist: dict[str, dict[str, Track]] = defaultdict(dict)
    for track in likes:
        likes_by_artist[make_name_key(track.artist)][make_song_key(track.artist, track.title)] = (
            track
        )
    artists = [
        Artist(track.artist_id, track.artist)
        for tracks in sorted(likes_by_artist.values(), key=len, reverse=True)
        if len(tracks) >= MIN_HIDDEN_COUNT and (track := next(iter(tracks.values())))
    ]

    def iterate_affordable_artists() -> Iterator[Artist]:
        if isinstance(provider, FileProvider):
            yield from [a for a in artists if provider.has_artist(a.name)][:MAX_FILE_ARTIST_COUNT]
            return
        for artist in artists[:MAX_ARTIST_COUNT]:
            is_free = not account or account.catalog.releases.get_cached_listing(artist) is not None
            if is_free or runtime.quota.get_remaining_units("artist_albums") > RESERVED_QUOTA_UNITS:
                yield artist
            else:
                runtime.warn(_QUOTA_WARNING)

    cases, like_index = {}, build_song_index(likes)
    for artist, result in load_groups(
        provider, iterate_affordable_artists(), runtime.config.songs, likes
    ):
        if isinstance(result, QuotaExhaustedError):
            runtime.warn(_QUOTA_WARNING)
        elif isinstance(result, CandidateGroup):
            songs = [song for song in result.songs if not song.preferred_edition.exclusion_rule]
            hidden_count = sum(like_index.find(*song.tracks) is not None for song in songs)
            if len(songs) >= MIN_SONG_COUNT and MIN_HIDDEN_COUNT <= hidden_count <= len(songs) / 2:
                cases[artist.name] = songs
    return cases
