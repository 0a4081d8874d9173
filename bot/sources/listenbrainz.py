"""ListenBrainz: the genres of artists."""

from collections.abc import Iterable, Sequence
from typing import NotRequired, TypedDict

from bot.sources.service import Service

BATCH_SIZE = 25
MAX_GENRE_COUNT = 8
PROBE_ARTIST_MBID = "4d5447d7-c61c-4120-ba1b-d7f471d385b9"


class _Tag(TypedDict):
    tag: str
    count: int
    genre_mbid: NotRequired[str | None]


class _Tags(TypedDict, total=False):
    artist: list[_Tag]


class _Artist(TypedDict, total=False):
    artist_mbid: str
    mbid: str
    tag: _Tags | None


class ListenBrainz(Service):
    name = "ListenBrainz"
    switch_key = url_key = "listenbrainz"
    data_description = "genres"
    interval_seconds = 1.0

    def get_genres(self, artist_mbids: Iterable[str]) -> dict[str, list[str]]:
        return self._look_up("genres", artist_mbids, self._fetch_genres, batch_size=BATCH_SIZE)

    def _send_probe(self) -> None:
        self._fetch_genres([PROBE_ARTIST_MBID])

    def _fetch_genres(self, artist_mbids: Sequence[str]) -> dict[str, list[str]]:
        artists = self._request_json(
            list[_Artist], "/metadata/artist/", artist_mbids=",".join(artist_mbids), inc="tag"
        )
        genres = {}
        for artist in artists:
            # A tag without a genre id is free text, such as "seen live".
            all_tags = (artist.get("tag") or _Tags()).get("artist", [])
            tags = [tag for tag in all_tags if tag.get("genre_mbid")]
            tags.sort(key=lambda tag: (-tag["count"], tag["tag"]))
            mbid = artist.get("artist_mbid") or artist.get("mbid", "")
            genres[mbid] = [tag["tag"] for tag in tags[:MAX_GENRE_COUNT]]
        return genres
