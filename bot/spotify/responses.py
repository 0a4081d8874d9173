"""Parses Spotify's JSON into the bot's records. Every field but ids and names may be missing."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from bot.errors import ServiceUnavailableError
from bot.model import Artist, Json, Release, Track


class InconsistentResponseError(ServiceUnavailableError):
    def __init__(self) -> None:
        super().__init__(
            "Spotify returned an incomplete list, or the list changed while it was read. "
            "Retry in a minute."
        )


class Page(NamedTuple):
    items: list[Json]  # with an empty object for each null, so that offsets stay valid
    total: int | None
    has_more: bool


def require_fields(response: object, *keys: str) -> Json:
    if not isinstance(response, dict) or any(response.get(key) is None for key in keys):
        raise ServiceUnavailableError(
            "Spotify's response was not in the expected shape. Retry later."
        )
    return response


def require_length(values: object, length: int) -> list[Any]:
    if not isinstance(values, list) or len(values) != length:
        raise InconsistentResponseError
    return values


def parse_page(response: object) -> Page:
    page = require_fields(response, "items")
    items, total = [item or {} for item in page["items"]], page.get("total")
    has_more = page["next"] if "next" in page else page.get("offset", 0) + len(items) < (total or 0)
    return Page(items, total, bool(has_more and items))


def parse_artists(items: Iterable[Json | None]) -> list[Artist]:
    return [
        Artist(item.get("id") or "", item["name"]) for item in items if item and item.get("name")
    ]


def parse_release(album: Json) -> Release:
    year = str(album.get("release_date") or "")[:4]
    return Release(
        album.get("id") or "",
        album.get("name") or "",
        str(album.get("album_type") or "").lower(),
        (int(year) or None) if year.isdecimal() else None,
        str(album.get("release_date") or ""),
    )


def parse_track(track: Json, album: Json | None = None) -> Track:
    """Parse `track`. `album` is its release, for tracks that do not embed one."""
    album_json = album or track.get("album") or {}
    release, album_artists = (
        parse_release(album_json),
        parse_artists(album_json.get("artists") or []),
    )
    artists = parse_artists(track.get("artists") or (album or {}).get("artists") or [])
    return Track(
        id=track.get("id") or "",
        title=track.get("name") or "",
        artists=tuple(artist.name for artist in artists),
        artist_ids=tuple(artist.id for artist in artists),
        album=release.name,
        album_id=release.id,
        album_group=release.group,
        album_artists=tuple(artist.name for artist in album_artists),
        album_artist_ids=tuple(artist.id for artist in album_artists),
        year=release.year,
        duration_ms=track.get("duration_ms") or None,
        isrc=(track.get("external_ids") or {}).get("isrc") or "",
        playable=track.get("is_playable") is not False and not track.get("restrictions"),
        explicit=track.get("explicit"),
    )
