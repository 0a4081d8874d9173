"""What happened to each song that was read, cached so that `why` needs no request."""

from collections.abc import Iterator
from typing import NamedTuple

from bot.clock import HALF_YEAR
from bot.model import Track, TrackKey
from bot.pipeline.results import Ranking, Recommendation
from bot.songs.editions import Song
from bot.store.cache import Cache

CACHE_NAMESPACE = "verdicts"


class Explanation(NamedTuple):
    track: Track
    editions: list[list[str]]  # id, title, album and album id of each edition
    status: str  # picked, ranked, unscored or left out
    rank: int | None
    lines: list[str]
    command: str
    created_at: float

    def get_edition_tracks(self) -> list[Track]:
        return [
            self.track._replace(id=track_id, title=title, album=album, album_id=album_id)
            for track_id, title, album, album_id in self.editions
        ]


def store_explanations(
    cache: Cache, command: str, recommendation: Recommendation, now: float
) -> None:
    picked_keys = {pick.track.key for pick in recommendation.picks}
    batches: dict[str, tuple[str, float, list[object]]] = {}
    for ranking in recommendation.rankings:
        group = ranking.group
        key = group.artist.key if group.artist else command
        if len(group.withheld_songs) > len(group.songs):  # keeps those of the artist's other songs
            key += "/release"
        _, _, rows = batches.setdefault(key, (command, now, []))
        for song, status, rank, lines in _explain_songs(ranking, picked_keys):
            editions = [[t.id, t.title, t.album, t.album_id] for t in song.tracks]
            rows.append([song.track.to_row(), editions, status, rank, lines])
    cache.put_many(CACHE_NAMESPACE, batches, HALF_YEAR)


def load_explanations(cache: Cache) -> list[Explanation]:
    """Return those from an artist's ranking before those from a pool, then the newest first."""
    batches = [
        (key == command, -created_at, command, rows)
        for key, (command, created_at, rows) in cache.get_all(CACHE_NAMESPACE).items()
    ]
    return [
        Explanation(Track.from_row(row), editions, status, rank, lines, command, -negated_time)
        for _, negated_time, command, rows in sorted(batches, key=lambda batch: batch[:2])
        for row, editions, status, rank, lines in rows
    ]


def _explain_songs(
    ranking: Ranking, picked_keys: set[TrackKey]
) -> Iterator[tuple[Song, str, int | None, list[str]]]:
    for rank, pick in enumerate(ranking.ranked, 1):
        is_picked = pick.track.key in picked_keys
        lines = [
            f"{'Picked' if is_picked else 'Not picked'}: ranked {rank} of {len(ranking.ranked)} "
            f"by {', with '.join(filter(None, [pick.method, pick.format_score()]))}.",
            *([] if is_picked else [f"Held back: {pick.weakness or 'other songs scored higher'}."]),
            f"Reasons: {'; '.join(pick.reasons)}.",
        ]
        yield pick.song, "picked" if is_picked else "ranked", rank, lines
    unscored = f"Unscored: the data that {ranking.config.method} needs is missing for this song."
    for song in ranking.unscored:
        yield song, "unscored", None, [unscored]
    for song, (rule, detail) in ranking.exclusions:
        yield song, "left out", None, [f"Left out ({rule}): {detail}."]
