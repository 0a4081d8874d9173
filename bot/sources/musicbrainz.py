"""MusicBrainz: the MusicBrainz id (MBID) of an artist, from their Spotify id."""

from collections.abc import Iterable, Sequence
from typing import NotRequired, TypedDict

from bot.sources.service import Service

BATCH_SIZE = 50
PROBE_ARTIST_ID = "4x1nvY2FN8jxqAFA0DA02H"


class _Artist(TypedDict):
    id: str


class _Relation(TypedDict, total=False):
    artist: _Artist


class _Url(TypedDict):
    resource: NotRequired[str]
    relations: list[_Relation]


class _UrlList(TypedDict):
    urls: list[_Url]


class MusicBrainz(Service):
    name = "MusicBrainz"
    switch_key = url_key = "musicbrainz"
    data_description = "artist ids"
    interval_seconds = 1.1

    def get_artist_mbids(self, spotify_ids: Iterable[str]) -> dict[str, str]:
        return self._look_up("artist ids", spotify_ids, self._fetch_mbids, batch_size=BATCH_SIZE)

    def _send_probe(self) -> None:
        self._fetch_mbids([PROBE_ARTIST_ID])

    def _fetch_mbids(self, spotify_ids: Sequence[str]) -> dict[str, str]:
        resources = [f"https://open.spotify.com/artist/{artist_id}" for artist_id in spotify_ids]
        params = {"resource": resources, "inc": "artist-rels", "fmt": "json"}
        # One resource returns the object itself, and several return a list.
        if len(resources) == 1:
            urls = [url] if (url := self._request_optional_json(_Url, "/url", **params)) else []
        else:
            url_list = self._request_optional_json(_UrlList, "/url", **params)
            urls = url_list["urls"] if url_list else []
        return {
            url.get("resource", resources[0]).rpartition("/")[2]: relation["artist"]["id"]
            for url in urls
            for relation in reversed(url["relations"])
            if "artist" in relation
        }
