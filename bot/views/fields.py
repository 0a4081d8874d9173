"""The JSON objects that several commands share."""

from datetime import UTC, datetime

from bot.model import Artist, Json, Track


def serialize_track(track: Track) -> Json:
    return {
        "track_id": track.id or None,
        "title": track.title,
        "artist": ";".join(track.artists),
        "album": track.album or None,
        "year": track.year,
        "url": track.url,
    }


def serialize_artist(artist: Artist) -> Json:
    return {"artist_id": artist.id or None, "name": artist.name, "url": artist.url}


def serialize_timestamp(timestamp: float | None) -> str | None:
    return (
        None
        if timestamp is None
        else datetime.fromtimestamp(timestamp, UTC).isoformat("T", "seconds")
    )
