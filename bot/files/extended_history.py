"""The fast path for Spotify's extended history, which can be gigabytes of mostly old plays."""

import re

import msgspec

from bot.files.archive import Member
from bot.files.table import Table, describe_record

_HEAD_BYTES = 4096
_OVERLAP_BYTES = 32  # a timestamp can span two chunks
# The pattern starts at a rare character, which makes the search several times faster.
_UTC_DATE = re.compile(rb'Z"(?<="(.{10})T..:..:..Z")')


class _Play(msgspec.Struct, gc=False):
    """The keys that are used of a record. The others, such as the IP address, are skipped."""

    ts: str
    ms_played: int | None
    master_metadata_track_name: str | None
    master_metadata_album_artist_name: str | None
    master_metadata_album_album_name: str | None = None
    spotify_track_uri: str | None = None
    incognito_mode: bool | None = None


_DECODER = msgspec.json.Decoder(list[_Play])


def find_extended_history(members: list[Member]) -> list[Member]:
    """Return the `members` that are extended histories, by their first play, newest first."""
    first_dates = {}
    for member in members:
        head = member.read_head(_HEAD_BYTES) if member.suffix == ".json" else b""
        if b'"master_metadata_track_name"' in head and (match := _UTC_DATE.search(head)):
            first_dates[member] = match[1]
    return sorted(first_dates, key=first_dates.__getitem__, reverse=True)


def has_plays_since(member: Member, start_date: str) -> bool:
    """Search the extended history `member` for a date from `start_date`, without parsing it."""
    tail = b""
    for chunk in member.iterate_chunks():
        dates = _UTC_DATE.findall(tail + chunk[:_OVERLAP_BYTES]) + _UTC_DATE.findall(chunk)
        if max(dates, default=b"") >= start_date.encode():
            return True
        tail = chunk[-_OVERLAP_BYTES:]
    return False


def parse_extended_history(data: bytes, label: str, start_date: str = "") -> Table | None:
    """Return the plays in `data` from `start_date` (YYYY-MM-DD), or None for another layout."""
    try:
        plays = _DECODER.decode(data)
    except msgspec.DecodeError, UnicodeDecodeError, RecursionError:
        return None
    if not start_date:
        return build_play_table(plays, label)
    indexes = [index for index, play in enumerate(plays) if play.ts >= start_date]
    table = build_play_table([plays[index] for index in indexes], label)
    return table._replace(describe_row=lambda index: describe_record(indexes[index]))


def build_play_table(plays: list[_Play], label: str) -> Table:
    columns: dict[str, list[str] | list[int]] = {
        "played_at": [play.ts for play in plays],
        "played_ms": [play.ms_played or 0 for play in plays],
        "title": [play.master_metadata_track_name or "" for play in plays],
        "artists": [play.master_metadata_album_artist_name or "" for play in plays],
        "album": [play.master_metadata_album_album_name or "" for play in plays],
        "link": [play.spotify_track_uri or "" for play in plays],
        "is_private": ["true" if play.incognito_mode else "" for play in plays],
    }
    names = dict(zip(columns, _Play.__struct_fields__, strict=True))
    return Table(label, columns, names, describe_record)
