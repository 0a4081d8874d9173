"""Resolution of a song query that the user typed."""

import re
from collections.abc import Iterable, Iterator, Sequence

from bot.errors import UsageError
from bot.model import Track, parse_link
from bot.songs.grouping import assign_song_ids
from bot.songs.index import SongIndex
from bot.songs.names import format_suggestions, make_name_key, normalize_name, split_words
from bot.songs.titles import MAX_TITLE_LENGTH, parse_title, strip_labels

MAX_CHOICE_COUNT = 8


def parse_song_query(text: str) -> Iterator[tuple[str, str]]:
    """Yield each (title, artist) in `text`: "Title by Artist", "Artist - Title" or "Title"."""
    text = text.strip()[:MAX_TITLE_LENGTH]
    for match in re.finditer(r"\s+(by|[-–—])\s+", text, re.IGNORECASE):
        left, right = text[: match.start()], text[match.end() :]
        yield left, right
        if match[1].lower() != "by":
            yield right, left
    yield text, ""


def find_songs(text: str, tracks: Sequence[Track]) -> list[Track]:
    """Return the first of `tracks` for each song that the query or link `text` matches."""
    if link := parse_link(text):
        return [track for track in tracks if track.id == link.id][:1]
    query_words = split_words(normalize_name(text[:MAX_TITLE_LENGTH])) or [text.strip()]
    # This substring test is much cheaper than parsing every title.
    similar_tracks = [
        track
        for track in tracks
        if any(map(normalize_name(track.title).replace("'", "").__contains__, query_words))
    ]
    for title, artist in parse_song_query(text):
        artist_tracks = [
            track
            for track in similar_tracks
            if not artist or make_name_key(artist) in map(make_name_key, track.artists)
        ]
        titles = SongIndex(
            (Track("", track.title, ("",)), index) for index, track in enumerate(artist_tracks)
        )
        indexes = sorted(set(titles.find_all(Track("", title, ("",)))))
        matches = [artist_tracks[index] for index in indexes]
        title_key = parse_title(title).key
        matches = [
            track for track in matches if parse_title(track.title).key == title_key
        ] or matches
        songs: dict[int, Track] = {}
        for track, song_id in zip(matches, assign_song_ids(matches), strict=True):
            songs.setdefault(song_id, track)
        if songs:
            return list(songs.values())
    return []


def format_song_suggestions(text: str, tracks: Iterable[Track]) -> str:
    return format_suggestions(text, map(strip_labels, {track.title for track in tracks}))


def require_single_song(text: str, songs: Sequence[Track]) -> Track:
    """Return the only one of `songs`, the matches for `text`. Raise UsageError for several."""
    if len(songs) > 1:
        listing = "".join(
            f"\n  {track.title} by {track.artist}" for track in songs[:MAX_CHOICE_COUNT]
        )
        raise UsageError(f'"{text}" could be several songs. Give one of these, or a link:{listing}')
    return songs[0]
