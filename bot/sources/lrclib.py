"""LRCLIB: lyrics, of which only the keywords are stored."""

from collections.abc import Sequence
from typing import TypedDict

from bot.model import Track
from bot.ranking.keywords import extract_keywords
from bot.songs.index import make_song_key
from bot.songs.titles import strip_labels
from bot.sources.service import Service

MAX_LOOKUP_COUNT = 700
VALID_DURATION_SECONDS = range(1, 3601)


class _Lyrics(TypedDict):
    plainLyrics: str | None


class Lrclib(Service):
    name = "LRCLIB"
    switch_key = url_key = "lrclib"
    data_description = "lyrics"
    interval_seconds = 0.7

    def get_keywords(self, tracks: Sequence[Track]) -> list[tuple[str, ...]]:
        """Return the keywords of each of `tracks`; an empty tuple if it has no lyrics."""
        keys = [make_song_key(track.artist, track.title) for track in tracks]
        tracks_by_key = dict(zip(keys, tracks, strict=True))

        def fetch_keywords(batch: Sequence[str]) -> dict[str, tuple[str, ...]]:
            return {key: extract_keywords(self._fetch_lyrics(tracks_by_key[key])) for key in batch}

        keywords = self._look_up("keywords", keys, fetch_keywords, max_fetch_count=MAX_LOOKUP_COUNT)
        return [tuple(keywords.get(key, ())) for key in keys]

    def _send_probe(self) -> None:
        self._fetch_lyrics(Track("", "Imagine", ("John Lennon",), duration_ms=187_000))

    def _fetch_lyrics(self, track: Track) -> str:
        """LRCLIB returns 400 for an empty name or an out-of-range duration, so neither is sent."""
        title, artist = strip_labels(track.title).strip(), track.artist.strip()
        if not (title and artist):
            return ""
        seconds = round((track.duration_ms or 0) / 1000)
        duration = seconds if seconds in VALID_DURATION_SECONDS else None
        lyrics = self._request_optional_json(
            _Lyrics, "/get", track_name=title, artist_name=artist, duration=duration
        )
        return (lyrics["plainLyrics"] or "") if lyrics else ""
