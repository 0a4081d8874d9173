"""Reduction of an exported table to the rows that are songs, each with a title and an artist."""

import re
from collections.abc import Callable

from bot.files.credits import parse_video, split_artist_and_title
from bot.files.table import Table, UnknownLayoutError, make_missing_column_error
from bot.text import format_count

_TRUE = "true|1|yes|wahr|vrai"
# A row is dropped if the whole cell of one of these fields matches, in any case.
EXCLUDED_VALUES = {
    "content_type": "albums?|artists?|(?:podcast|episode|movie|tv |ringtone|pdf).*|.*book",
    "media_type": "podcast|audiobook",
    "event_type": "play_start|lyric_display",
    "genres": "podcasts?|audiobooks?|voice memo",
    **dict.fromkeys(["is_private", "is_podcast", "is_audiobook", "is_movie", "is_tv_show"], _TRUE),
}
_TOTALS_ROW = re.compile(
    r"(?:(?:grand )?totals?|sum|summe|gesamt|average):?\n[\d.,]+(?: (?:tracks|songs|artists))?",
    re.IGNORECASE,
)
_MIN_REPORTED_ROW_COUNT = 10


def clean_table(table: Table, warn: Callable[[str], None]) -> Table:
    """Return the songs of `table`. Warn if many rows are dropped for lack of an artist."""
    excluded_indexes = _find_excluded_rows(table)
    split_table = _split_titles(table, warn)
    titles, artists = split_table.columns["title"], split_table.columns["artists"]
    titled_indexes = [i for i, title in enumerate(titles) if title and i not in excluded_indexes]
    indexes = [index for index in titled_indexes if artists[index]]
    if indexes:
        last_cells = [titles[indexes[-1]], artists[indexes[-1]]]
        if any(_TOTALS_ROW.fullmatch("\n".join(last_cells[::step])) for step in (1, -1)):
            indexes.pop()
    uncredited_count = len(titled_indexes) - len(indexes)
    is_uncredited = uncredited_count > len(indexes)
    if is_uncredited and "played_ms" in table.columns:
        raise UnknownLayoutError(
            f"{table.label} has no artist for most plays, as in Apple's newer Play Activity. Give "
            'the whole download, or "Apple Music - Play History Daily Tracks.csv".'
        )
    if "artists" not in table.columns and is_uncredited:
        raise make_missing_column_error(table.label, table.columns)
    if uncredited_count >= max(_MIN_REPORTED_ROW_COUNT, len(indexes) / 10):
        warn(f"{table.label}: skipped {format_count(uncredited_count, 'row')} without an artist.")
    split_table = split_table.drop_columns(*EXCLUDED_VALUES.keys() - {"genres"})
    return split_table if len(indexes) == len(titles) else split_table.select_rows(indexes)


def _find_excluded_rows(table: Table) -> set[int]:
    indexes: set[int] = set()
    for field in EXCLUDED_VALUES.keys() & table.columns.keys():
        pattern = re.compile(EXCLUDED_VALUES[field], re.IGNORECASE)
        if values := set(filter(pattern.fullmatch, set(table.columns[field]))):
            indexes.update(i for i, cell in enumerate(table.columns[field]) if cell in values)
    indexes.update(i for i, cell in enumerate(table.columns.get("id", ())) if ":episode:" in cell)
    if "played_ms" in table.columns and "Unknown Artist" in table.columns.get("artists", ()):
        # Spotify's placeholder for the play of a local file.
        indexes.update(
            i for i, cell in enumerate(table.columns["artists"]) if cell == "Unknown Artist"
        )
    return indexes


def _split_titles(table: Table, warn: Callable[[str], None]) -> Table:
    """Take the artist from "Artist - Title" in rows that have no artist and no id."""
    titles = list(table.columns["title"])
    artists = list(table.columns.get("artists") or [""] * len(titles))
    ids = table.columns.get("id") or [""] * len(titles)
    # A playlist converter passes on the titles and channel names of YouTube videos.
    has_videos = "playlist_name" in table.columns and "playlist" not in table.columns
    for index in [i for i, artist in enumerate(artists) if has_videos or not artist]:
        if ids[index] and "artists" in table.columns:
            continue
        if artists[index]:
            artists[index], titles[index] = parse_video(titles[index], artists[index])
        elif parts := split_artist_and_title(titles[index]):
            artists[index], titles[index] = parts
    # Artists repeat within a list, and titles rarely do.
    if table.columns.keys() == {"title"} and 5 <= len(set(artists)) > 1.5 * len(set(titles)):
        warn(f'{table.label} was read as "Title - Artist". If that is wrong, add a header.')
        artists, titles = titles, artists
    columns = {**table.columns, "title": titles, "artists": artists}
    return table._replace(columns=columns)
