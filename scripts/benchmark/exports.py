"""Generators of each export format."""

import csv
import json
import plistlib
import random
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiouö"]
HISTORY_SECONDS = 9 * 365 * 86_400
SPREADSHEET_NAMESPACE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONSHIP_NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


class Row(NamedTuple):
    title: str
    artist: str
    album: str
    track_id: str
    played_at: datetime
    played_ms: int


@cache
def generate_name(number: int) -> str:
    generator = random.Random(number)
    return " ".join("".join(generator.choices(SYLLABLES, k=3)) for _ in range(2)).title()


def generate_rows(row_count: int, is_history: bool = False) -> Iterator[Row]:
    """Yield distinct songs or, if `is_history`, nine years of plays with a skewed frequency."""
    generator = random.Random(2)
    for index in range(row_count):
        number = int((row_count / 8 + 30) * generator.random() ** 3) if is_history else index
        played_at = datetime.fromtimestamp(
            1_400_000_000 + HISTORY_SECONDS * index // row_count, UTC
        )
        names = generate_name(number), generate_name(number // 9), generate_name(number // 4)
        yield Row(*names, f"{number:022}", played_at, generator.randrange(240_000))


def write_csv(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(header and f"{header}\r\n")
        csv.writer(file).writerows(rows)


def write_json(path: Path, document: object) -> None:
    path.write_text(json.dumps(document, ensure_ascii=False, indent=2), "utf-8")


def write_workbook(path: Path, sheets: dict[str, Iterable[Sequence[object]]]) -> None:
    """Write a minimal .xlsx file with the rows of each sheet in `sheets`."""

    def format_cell(value: object) -> str:
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    def format_relationships(kind: str, targets: list[str]) -> str:
        type_uri = f"{RELATIONSHIP_NAMESPACE}/{kind}"
        items = "".join(
            f'<Relationship Id="r{index}" Type="{type_uri}" Target="{target}"/>'
            for index, target in enumerate(targets)
        )
        return f"<Relationships>{items}</Relationships>"

    targets = [f"worksheets/sheet{index}.xml" for index in range(len(sheets))]
    names = "".join(f'<sheet name="{name}" r:id="r{index}"/>' for index, name in enumerate(sheets))
    namespaces = f'xmlns="{SPREADSHEET_NAMESPACE}" xmlns:r="{RELATIONSHIP_NAMESPACE}"'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", format_relationships("officeDocument", ["xl/workbook.xml"]))
        archive.writestr("xl/_rels/workbook.xml.rels", format_relationships("worksheet", targets))
        archive.writestr(
            "xl/workbook.xml", f"<workbook {namespaces}><sheets>{names}</sheets></workbook>"
        )
        for target, rows in zip(targets, sheets.values(), strict=True):
            data = "".join(f"<row>{''.join(map(format_cell, row))}</row>" for row in rows)
            archive.writestr(
                f"xl/{target}", f"<worksheet {namespaces}><sheetData>{data}</sheetData></worksheet>"
            )


def write_spotify_extended(path: Path, rows: Iterable[Row]) -> None:
    unused_fields = {f"another_field_{number}": "some value" for number in range(16)}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for index, batch in enumerate(batched(rows, 16_000, strict=False)):
            plays = [
                {
                    "ts": f"{row.played_at:%Y-%m-%dT%H:%M:%SZ}",
                    "ms_played": row.played_ms,
                    "master_metadata_track_name": row.title,
                    "master_metadata_album_artist_name": row.artist,
                    "master_metadata_album_album_name": row.album,
                    "spotify_track_uri": f"spotify:track:{row.track_id}",
                    "incognito_mode": False,
                }
                | unused_fields
                for row in batch
            ]
            text = json.dumps(plays, ensure_ascii=False, indent=2)
            archive.writestr(f"Streaming_History_Audio_{index}.json", text)


def write_spotify_short(path: Path, rows: Iterable[Row]) -> None:
    plays = [
        {"endTime": f"{row.played_at:%Y-%m-%d %H:%M}", "artistName": row.artist}
        | {"trackName": row.title, "msPlayed": row.played_ms}
        for row in rows
    ]
    write_json(path, plays)


def write_spotify_library(path: Path, rows: Iterable[Row]) -> None:
    tracks = [
        {
            "artist": r.artist,
            "album": r.album,
            "track": r.title,
            "uri": f"spotify:track:{r.track_id}",
        }
        for r in rows
    ]
    write_json(path, {"tracks": tracks, "albums": []})


def write_exportify(path: Path, rows: Iterable[Row]) -> None:
    header = "Track URI,Track Name,Artist Name(s),Album Name,Duration (ms),Added At,Energy,Tempo"
    cells = (
        (
            f"spotify:track:{track_id}",
            title,
            artist,
            album,
            90_000 + ms,
            added_at,
            ms / 240_000,
            120,
        )
        for title, artist, album, track_id, added_at, ms in rows
    )
    write_csv(path, header, cells)


def write_tunemymusic(path: Path, rows: Iterable[Row]) -> None:
    cells = ((*row[:3], "Favorite Tracks", "Favorite", "") for row in rows)
    write_csv(path, "Track name,Artist name,Album,Playlist name,Type,ISRC", cells)


def write_lastfm_csv(path: Path, rows: Iterable[Row]) -> None:
    cells = ((int(row.played_at.timestamp()), row.artist, row.album, row.title) for row in rows)
    write_csv(path, "uts,artist,album,track", cells)


def write_lastfm_headerless(path: Path, rows: Iterable[Row]) -> None:
    write_csv(
        path, "", ((r.artist, r.album, r.title, f"{r.played_at:%d %b %Y %H:%M}") for r in rows)
    )


def write_lastfm_json(path: Path, rows: Iterable[Row]) -> None:
    tracks = (
        {"artist": {"#text": row.artist}, "album": {"#text": row.album}, "name": row.title}
        | {"date": {"uts": f"{row.played_at.timestamp():.0f}"}}
        for row in rows
    )
    write_json(path, [{"track": page} for page in batched(tracks, 200, strict=False)])


def write_listenbrainz(path: Path, rows: Iterable[Row]) -> None:
    def format_listen(row: Row) -> str:
        metadata = {"track_name": row.title, "artist_name": row.artist, "release_name": row.album}
        return json.dumps({"listened_at": row.played_at.timestamp(), "track_metadata": metadata})

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for index, batch in enumerate(batched(rows, 2_000, strict=False)):
            archive.writestr(f"listens/{index}.jsonl", "\n".join(map(format_listen, batch)))


def write_itunes(path: Path, rows: Iterable[Row]) -> None:
    tracks = {
        str(index): {"Track ID": index, "Persistent ID": f"{index:016X}", "Total Time": 200_000}
        | {"Name": row.title, "Artist": row.artist, "Album": row.album, "Play Count": 3}
        for index, row in enumerate(rows)
    }
    path.write_bytes(plistlib.dumps({"Major Version": 1, "Tracks": tracks}, sort_keys=False))


def write_apple_activity(path: Path, rows: Iterable[Row]) -> None:
    header = "Artist Name,Content Name,Event Start Timestamp,Event Type,Play Duration Milliseconds"
    cells = ((r.artist, r.title, r.played_at.isoformat(), "PLAY_END", r.played_ms) for r in rows)
    write_csv(path, header, cells)


def write_apple_daily(path: Path, rows: Iterable[Row]) -> None:
    cells = ((f"{r.artist} - {r.title}", f"{r.played_at:%Y%m%d}", r.played_ms, 1) for r in rows)
    write_csv(path, "Track Description,Date Played,Play Duration Milliseconds,Play Count", cells)


def write_apple_library(path: Path, rows: Iterable[Row]) -> None:
    tracks = [
        {"Content Type": "Song", "Title": row.title, "Artist": row.artist, "Album": row.album}
        | {"Sort Artist": row.artist, "Last Played Date": row.played_at.isoformat()}
        for row in rows
    ]
    write_json(path, tracks)


def write_youtube_library(path: Path, rows: Iterable[Row]) -> None:
    cells = ((row.track_id[-11:], row.title, row.album, row.artist, "") for row in rows)
    write_csv(path, "Video ID,Song Title,Album Title,Artist Name 1,Artist Name 2", cells)


def write_youtube_history(path: Path, rows: Iterable[Row]) -> None:
    plays = [
        {"header": "YouTube Music", "title": f"Watched {row.title}", "titleUrl": ""}
        | {"subtitles": [{"name": f"{row.artist} - Topic"}], "time": row.played_at.isoformat()}
        for row in rows
    ]
    write_json(path, plays)


def write_text_list(path: Path, rows: Iterable[Row]) -> None:
    path.write_text("".join(f"{row.artist} - {row.title}\n" for row in rows), "utf-8")


def write_xlsx(path: Path, rows: Iterable[Row]) -> None:
    write_workbook(path, {"Songs": [("Song Title", "Artist", "Album"), *(row[:3] for row in rows)]})


class Format(NamedTuple):
    suffix: str
    is_history: bool
    write: Callable[[Path, Iterable[Row]], Any]


FORMATS = {
    "spotify-extended": Format(".zip", True, write_spotify_extended),
    "spotify-short": Format(".json", True, write_spotify_short),
    "spotify-library": Format(".json", False, write_spotify_library),
    "exportify": Format(".csv", False, write_exportify),
    "tunemymusic": Format(".csv", False, write_tunemymusic),
    "lastfm-csv": Format(".csv", True, write_lastfm_csv),
    "lastfm-headerless": Format(".csv", True, write_lastfm_headerless),
    "lastfm-json": Format(".json", True, write_lastfm_json),
    "listenbrainz": Format(".zip", True, write_listenbrainz),
    "itunes": Format(".xml", False, write_itunes),
    "apple-activity": Format(".csv", True, write_apple_activity),
    "apple-daily": Format(".csv", True, write_apple_daily),
    "apple-library": Format(".json", False, write_apple_library),
    "youtube-library": Format(".csv", False, write_youtube_library),
    "youtube-history": Format(".json", True, write_youtube_history),
    "text-list": Format(".txt", False, write_text_list),
    "xlsx": Format(".xlsx", False, write_xlsx),
}


def generate_file(format_name: str, directory: Path, row_count: int) -> Path:
    """Write a file of `row_count` rows in `directory`, and return its path."""
    suffix, is_history, write = FORMATS[format_name]
    path = directory / f"{format_name}-{row_count}{suffix}"
    write(path, generate_rows(row_count, is_history))
    return path
