"""The reader of JSON, JSON Lines and XML exports, whose records have keys instead of columns."""

import json
import re
from collections.abc import Iterator
from itertools import chain, takewhile
from typing import Any
from xml.etree import ElementTree

from bot.errors import InputError
from bot.files.archive import MB, Member
from bot.files.cells import format_cell, parse_spotify_id
from bot.files.columns import find_all_columns, joins_artists_with_commas
from bot.files.credits import parse_video
from bot.files.extended_history import build_play_table, parse_extended_history
from bot.files.table import (
    MAX_ROW_COUNT,
    Table,
    UnknownLayoutError,
    describe_record,
    make_empty_file_error,
    make_row_limit_error,
)
from bot.model import Json
from bot.text import decode_text

# Keys whose value holds the records, in order of preference.
CONTAINER_KEYS = (
    *("tracks", "playlists", "items"),  # Spotify
    *("recenttracks", "lovedtracks", "toptracks", "scrobbles", "track"),  # Last.fm
    *("payload", "listens"),  # ListenBrainz
    *("playlist", "songs", "data"),
)
# Keys of nested objects whose own keys count as the record's, outermost first.
WRAPPER_KEYS = ("item", "track", "track_metadata", "additional_info", "mbid_mapping", "@attr")
# Keys that hold the text of any other nested object, such as an artist or a date.
TEXT_KEYS = ("uts", "#text", "name", "artist_credit_name", "title")
# Keys of Spotify's histories of spoken content.
SPOKEN_CONTENT_KEYS = frozenset({"podcastName", "episodeName", "audiobookName", "episode_name"})
# Fields for which each record uses the first of its keys that has a value.
_COALESCED_FIELDS = frozenset({"title", "artists", "album", "year", "id", "link"})
_NESTING_KEYS = frozenset(CONTAINER_KEYS + WRAPPER_KEYS)
_NON_WHITESPACE = re.compile(r"\S")
_XML_NOISE = re.compile(r"^\s*<\?xml[^>]*>|[\x00-\x08\x0b\x0c\x0e-\x1f]")


def read_json(member: Member, start_date: str = "") -> Iterator[Table]:
    """Yield the table of `member`. Plays before `start_date` (YYYY-MM-DD) can be omitted."""
    data = member.read_bytes()
    if history := parse_extended_history(data, member.label, start_date):
        yield history
        return
    documents = parse_json(decode_text(data, member.label), member.label)
    if not documents:
        raise make_empty_file_error(member.label)
    records = list(_iterate_records(documents))
    if not records and any(d and not isinstance(d, dict) for d in documents):
        raise _make_unknown_layout_error(member.label, [])
    if any("titleUrl" in record for record in records):
        records = _convert_youtube_history(records)
    table = _build_table(records, member.label)
    # The date of a loved track is when it was loved.
    is_loved = any(
        isinstance(document, dict) and "lovedtracks" in document for document in documents
    )
    yield table.drop_columns("date") if is_loved else table


def read_xml(member: Member) -> Iterator[Table]:
    text = _XML_NOISE.sub("", member.read_text())
    parser: ElementTree.XMLPullParser[Any] = ElementTree.XMLPullParser(["end"])
    records: list[Json] = []
    try:
        for offset in range(0, len(text), MB):
            parser.feed(text[offset : offset + MB])
            events: Iterator[Any] = parser.read_events()
            for _, element in events:
                if record := _convert_element(element):
                    records.append(record)
                    element.clear()
        parser.close()
    except ElementTree.ParseError as error:
        raise InputError(f"{member.label} is not valid XML ({error}). Export it again.") from None
    if not records:
        raise _make_unknown_layout_error(member.label, [])
    yield _build_table(records, member.label)


def parse_json(text: str, label: str) -> list[Any]:
    """Return the documents in `text`: one for JSON, one for each line of JSON Lines."""
    decoder, documents, offset = json.JSONDecoder(strict=False), [], 0
    try:
        while start := _NON_WHITESPACE.search(text, offset):
            document, offset = decoder.raw_decode(text, start.start())
            documents.append(document)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{label}, line {error.lineno}, is not valid JSON ({error.msg}). "
            "Use the file as it was downloaded."
        ) from None
    except RecursionError, ValueError:
        raise InputError(f"{label} is nested too deeply, or has an oversized number.") from None
    return documents


def _iterate_records(nodes: list[Any], depth: int = 0) -> Iterator[Json]:
    """Yield the flattened records in `nodes`, descending through pages and containers."""
    for node in nodes if depth < 10 else ():
        if isinstance(node, list):
            yield from _iterate_records(node, depth + 1)
        elif isinstance(node, dict):
            if _NESTING_KEYS.isdisjoint(node):
                yield node
                continue
            if (container := _find_container(node)) is not None:
                yield from _iterate_records([container], depth + 1)
                continue
            for key in WRAPPER_KEYS:
                if isinstance(node.get(key), dict):
                    node.update(node.pop(key))
            yield node


def _find_container(node: Json) -> Any:
    for key in CONTAINER_KEYS:
        value = node.get(key)
        if isinstance(value, list) or (isinstance(value, dict) and key not in WRAPPER_KEYS):
            return value
    return None


def _convert_element(element: ElementTree.Element) -> Json | None:
    """Return the record of an iTunes track, or of a `track` element of Last.fm or XSPF."""
    if element.tag == "dict":
        if len(element) <= 2 or element[1].tag == "dict":
            return None
        record = {
            key.text or "": value.tag if value.tag in ("true", "false") else value.text
            for key, value in zip(element[::2], element[1::2], strict=False)
        }
        return record if "Track ID" in record else None
    if len(element) and element.tag.rpartition("}")[2] == "track":
        return {
            child.tag.rpartition("}")[2]: child.get("uts") or child.findtext("name") or child.text
            for child in element
        }
    return None


def _convert_youtube_history(records: list[Json]) -> list[Json]:
    """Convert the YouTube Music records of Takeout's watch history."""
    plays = [r for r in records if r.get("header") == "YouTube Music" and r.get("subtitles")]
    titles = [_format_value(play.get("title")) for play in plays]
    # Each title is in a phrase of the account's language: "Watched X", "X angesehen".
    prefix, suffix = "Watched ", ""
    if len(set(titles)) >= 5:
        prefix = _find_common_words(titles)
        suffix = _find_common_words([title[::-1] for title in titles])[::-1]
    if prefix.startswith("Watched "):
        prefix, suffix = "Watched ", ""
    converted_records = []
    for play, video_title in zip(plays, titles, strict=True):
        channel = _format_value(play["subtitles"]).partition(";")[0]
        artist, title = parse_video(video_title.removeprefix(prefix).removesuffix(suffix), channel)
        converted_records.append({"title": title, "artist": artist, "played_at": play.get("time")})
    return converted_records


def _find_common_words(texts: list[str]) -> str:
    """Return the leading words that most `texts` share, each with its trailing space."""
    texts = sorted(set(texts))
    first, last = texts[len(texts) // 7], texts[-1 - len(texts) // 7]
    pairs = zip(first.split(" ")[:-1], last.split(" ")[:-1], strict=False)
    return "".join(f"{word} " for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _build_table(records: list[Json], label: str) -> Table:
    if len(records) > MAX_ROW_COUNT:
        raise make_row_limit_error(label)
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    fields = {
        field: [keys[i] for i in indexes] for field, indexes in find_all_columns(keys).items()
    }
    if "title" not in fields or "artists" not in fields:
        if records and SPOKEN_CONTENT_KEYS.isdisjoint(keys):
            raise _make_unknown_layout_error(label, keys)
        return build_play_table([], label)
    columns = {}
    for field, field_keys in fields.items():
        column = [_format_value(record.get(field_keys[0])) for record in records]
        for key in field_keys[1:] if field in _COALESCED_FIELDS else ():
            pairs = zip(column, records, strict=True)
            column = [cell or _format_value(record.get(key)) for cell, record in pairs]
        columns[field] = column
    if "id" in columns:  # other services number their tracks
        columns["id"] = [cell if parse_spotify_id(cell) else "" for cell in columns["id"]]
    names = {field: field_keys[0] for field, field_keys in fields.items()}
    has_commas = joins_artists_with_commas(keys, names["artists"])
    return Table(label, columns, names, describe_record, has_commas)


def _format_value(value: Any) -> str:
    if type(value) is str:
        return value.strip()
    if isinstance(value, list):
        return ";".join(_format_value(item) for item in value if not isinstance(item, list))
    if isinstance(value, dict):
        value = next((value[key] for key in TEXT_KEYS if key in value), None)
    return format_cell(value)


def _make_unknown_layout_error(label: str, keys: list[str]) -> UnknownLayoutError:
    key_list = f" (its keys include {', '.join(key[:30] for key in keys[:5])})" if keys else ""
    return UnknownLayoutError(
        f"{label} has an unknown layout: no records with a title and an artist{key_list}. Give "
        "an export of Spotify, Last.fm, ListenBrainz, Apple Music, iTunes or YouTube Music, or a "
        "CSV with `title` and `artist`."
    )
