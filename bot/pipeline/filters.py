"""The filters that the user sets, with options or under [filters]."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from bot.config import FilterSettings
from bot.config.intervals import parse_feature_range, parse_years
from bot.errors import UsageError
from bot.model import Track, parse_link
from bot.pipeline.results import Allocation, CandidateGroup, Exclusion, Filter, Ranking
from bot.songs.albums import make_album_key
from bot.songs.editions import Edition, Song
from bot.songs.index import SongIndex
from bot.songs.names import format_suggestions
from bot.text import format_count, format_feature_value

UNKNOWN_YEAR = "its first release year is unknown"
ALBUM_LIMIT_RULE = "over --max-per-album"


class FilterInput(NamedTuple):
    settings: FilterSettings
    get_artist_years: Callable[[], Mapping[str, set[int]]]  # of the eligible songs, by artist name
    get_best_known: Callable[[], SongIndex[Song]]  # may cost requests


def filter_years(inputs: FilterInput, song: Song) -> str | None:
    if not (years := inputs.settings.years):
        return None
    interval = parse_years(years)
    if year := song.track.year:
        return None if interval.contains_value(year) else f"it was first released in {year}"
    # A single that exists only on a later collection passes if all the artist's dated songs do.
    artist_years = inputs.get_artist_years().get(song.track.artist)
    return (
        None if artist_years and all(map(interval.contains_value, artist_years)) else UNKNOWN_YEAR
    )


def filter_album(inputs: FilterInput, song: Song) -> str | None:
    albums = inputs.settings.album
    if not albums or any(_is_on_album(track, albums) for track in song.tracks):
        return None
    return f"it is not on {' or '.join(albums)}"


def filter_explicit(inputs: FilterInput, song: Song) -> str | None:
    if inputs.settings.no_explicit and not _is_clean(song.track, song):
        return "it is explicit, and has no clean edition"
    return None


def filter_deep_cuts(inputs: FilterInput, song: Song) -> str | None:
    if inputs.settings.deep_cuts and inputs.get_best_known().find(song.track):
        return "it is in the artist's best-known fifth"
    return None


def filter_feature_range(inputs: FilterInput, song: Song) -> str | None:
    for feature, interval in map(parse_feature_range, inputs.settings.feature_range):
        if (value := song.track.features.get(feature)) is None:
            return f"its {feature} is unknown"
        if not interval.contains_value(value):
            return f"its {feature} is {format_feature_value(value)}"
    return None


# By exclusion rule. Each returns the detail of its exclusion, or None to keep the song.
FilterTable = dict[str, Callable[[FilterInput, Song], str | None]]
METADATA_FILTERS: FilterTable = {
    "outside --years": filter_years,
    "not on --album": filter_album,
    "excluded by --no-explicit": filter_explicit,
}
ATTRIBUTE_FILTERS: FilterTable = {  # applied after enrichment
    "too well known for --deep-cuts": filter_deep_cuts,
    "outside --feature-range": filter_feature_range,
}


def create_filter_input(
    allocation: Allocation, find_best_known: Callable[[CandidateGroup], SongIndex[Song]]
) -> FilterInput:
    songs = allocation.group.songs

    def get_artist_years() -> dict[str, set[int]]:
        years = defaultdict(set)
        for song in songs:
            if not song.preferred_edition.exclusion_rule and (year := song.first_release_year):
                years[song.track.artist].add(year)
        return years

    return FilterInput(
        allocation.config.filters,
        cache(get_artist_years),
        cache(partial(find_best_known, allocation.group)),
    )


def bind_filters(table: FilterTable, inputs: FilterInput) -> list[Filter]:
    def apply_filter(rule: str, song: Song) -> Exclusion | None:
        return Exclusion(rule, detail) if (detail := table[rule](inputs, song)) else None

    return [partial(apply_filter, rule) for rule in table]


def choose_edition(song: Song, settings: FilterSettings) -> Song:
    """Prefer a clean edition and one on `settings.album`, and date it by the first release."""

    def make_sort_key(edition: Edition) -> tuple[bool, ...]:
        return (
            bool(edition.exclusion_rule),
            settings.no_explicit and not _is_clean(edition.track, song),
            bool(settings.album) and not _is_on_album(edition.track, settings.album),
        )

    preferred, *others = sorted(song.editions, key=make_sort_key)
    track = preferred.track._replace(year=song.first_release_year)
    return song._replace(editions=(preferred._replace(track=track), *others))


def require_known_albums(albums: Sequence[str], groups: Sequence[CandidateGroup]) -> None:
    """Raise UsageError for one of `albums` that no track of `groups` is on."""
    tracks = [track for group in groups for song in group.songs for track in song.tracks]
    for album in albums:
        if tracks and not any(_is_on_album(track, [album]) for track in tracks):
            names = {track.album for track in tracks if track.album}
            advice = "Check the name, or give the album's link." if names else "It names no albums."
            raise UsageError(
                f'--album: the catalog has no album called "{album}".'
                f"{format_suggestions(album, names)} {advice}"
            )


def describe_filter_effects(rankings: Sequence[Ranking], is_short: bool) -> list[str]:
    """Return notes on filters that had no data and, if `is_short`, on the costliest filter."""
    counts: Counter[str] = Counter()
    unknown_explicit_count = unknown_year_count = 0
    for ranking in rankings:
        inputs = create_filter_input(ranking.allocation, lambda _: SongIndex())
        for song, exclusion in ranking.exclusions:
            unknown_year_count += exclusion.detail == UNKNOWN_YEAR
            if exclusion.rule in METADATA_FILTERS:  # a song counts for each one that it fails
                counts.update(
                    rule for rule, check in METADATA_FILTERS.items() if check(inputs, song)
                )
            elif exclusion.rule in (*ATTRIBUTE_FILTERS, ALBUM_LIMIT_RULE):
                counts[exclusion.rule] += 1
        if inputs.settings.no_explicit:
            unknown_explicit_count += sum(s.track.explicit is None for s in ranking.candidates)
    notes = []
    if is_short and counts:
        [(rule, count)] = counts.most_common(1)
        notes.append(
            f"Too few songs passed the filters. {rule.rpartition(' ')[2]} cost the most: "
            f"{format_count(count, 'song')}."
        )
    if unknown_year_count:
        notes.append(
            f"--years left out {format_count(unknown_year_count, 'song')} with no known first "
            "release year."
        )
    if unknown_explicit_count:
        notes.append(
            f"--no-explicit kept {format_count(unknown_explicit_count, 'song')} that the catalog "
            "does not mark as explicit or clean."
        )
    return notes


def _is_on_album(track: Track, albums: Sequence[str]) -> bool:
    return any(
        link.id == track.album_id
        if (link := parse_link(album))
        else bool(track.album) and make_album_key(album) == make_album_key(track.album)
        for album in albums
    )


def _is_clean(track: Track, song: Song) -> bool:
    """An unmarked `track` is clean unless another edition of `song` is explicit."""
    if track.explicit is None:
        return not any(edition.explicit for edition in song.tracks)
    return not track.explicit
