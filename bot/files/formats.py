"""The reader for each file suffix, and the selection of files in a directory or zip."""

import re
from collections.abc import Callable, Iterator

from bot.files.archive import Member
from bot.files.delimited import read_delimited
from bot.files.records import read_json, read_xml
from bot.files.table import Table, UnknownLayoutError
from bot.files.workbooks import WORKBOOK_SUFFIXES, read_workbook

READERS: dict[str, Callable[[Member], Iterator[Table]]] = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".m3u", ".m3u8"], read_delimited),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], read_json),
    **dict.fromkeys([".xml", ".xspf"], read_xml),
    **dict.fromkeys(WORKBOOK_SUFFIXES, read_workbook),
}
_UNSUPPORTED_FORMATS = {
    ".html": "For Google Takeout, choose JSON as the format of the history.",
    ".numbers": "Export it from Numbers as CSV.",
    ".itl": "In iTunes, choose File > Library > Export Library.",
    ".musicdb": "In Music, choose File > Library > Export Library.",
}
# The music files of the services' data downloads.
_MUSIC_PATH = re.compile(
    r"(?:^|/)(?:yourlibrary|endsong|streaming_?history(?!_(?:podcast|audiobook)))[^/]*$"  # Spotify
    r"|apple music (?:library tracks|play activity|- play history daily tracks)[^/]*$"
    r"|youtube music/.*\.(?:csv|json)$|watch-history\.json$|music.library.songs\.csv$"
    r"|(?:^|/)listens/"  # ListenBrainz
    r"|(?:scrobbles|recenttracks|lastfm)[^/]*$"
)
# Directories of a download in which every other file is personal data, and is never opened.
_PRIVATE_PATH = re.compile(
    r"apple.media.services|apple music activity/|(?:^|/)apple music [^/]* [^/]*$|(?:^|/)takeout/"
)
_ACCOUNT_FILE = re.compile(r"(?:user|userdata|identity|payments)\.json")


def read_tables(member: Member) -> Iterator[Table]:
    """Yield the tables of `member`. A file with an unknown suffix is read as delimited text."""
    if advice := _UNSUPPORTED_FORMATS.get(member.suffix):
        raise UnknownLayoutError(f"{member.label}: {member.suffix} is not supported. {advice}")
    return READERS.get(member.suffix, read_delimited)(member)


def is_download_file(member: Member) -> bool:
    """Return whether `member` is named like a music file of a service's data download."""
    return bool(_MUSIC_PATH.search(member.path))


def select_track_files(members: list[Member]) -> list[Member]:
    """Return the `members` that can hold tracks, without the personal data of a download."""
    is_download = any(is_download_file(m) or _ACCOUNT_FILE.fullmatch(m.name) for m in members)

    def is_private(member: Member) -> bool:
        is_json = READERS[member.suffix] is read_json
        return (is_download and is_json) or bool(_PRIVATE_PATH.search(member.path))

    return [
        m for m in members if m.suffix in READERS and (is_download_file(m) or not is_private(m))
    ]
