"""Whether a release has new songs, or repackages old ones."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from bot.model import Release
from bot.songs.albums import Packaging, get_packaging
from bot.songs.editions import Edition, Song
from bot.songs.non_songs import is_interlude
from bot.songs.releases import can_contain_candidates
from bot.songs.years import has_reissue_label, is_previously_unreleased

MAX_SINGLE_LEAD_YEARS = 2  # calendar years by which an advance single can precede its album


class ReleaseKind(StrEnum):
    NEW = "new"
    REISSUE = "reissue"  # also a remaster, a re-recording, or a single of an old song
    COLLECTION = "collection"
    LIVE = "live"
    ALTERNATE = "alternate"  # remixes, instrumentals, demos and the other version types


class ReleaseContent(NamedTuple):
    kind: ReleaseKind
    new_songs: Sequence[Song] = ()  # empty unless `kind` is NEW


def classify_release(
    release: Release, songs: Sequence[Song], releases: Iterable[Release] = ()
) -> ReleaseContent:
    """Return the kind of `release`, and its eligible songs that no earlier release has.

    `songs` is the artist's grouped catalog, with the tracks of `release` if they were read.
    `releases` supplies the dates that order the releases of one year; without a date, another
    release of the same year counts as earlier. An album's advance single never does.
    """
    entries = [
        (song, edition)
        for song in songs
        for edition in song.editions
        if edition.track.album_id == release.id
    ]
    dates = {other.id: other.release_date for other in releases}
    new_songs = {
        id(song): song
        for song, edition in entries
        if not edition.exclusion_rule
        and not is_interlude(edition.track)
        and not _is_reissued(edition, release)
        and not any(_is_earlier(other, edition, release, dates) for other in song.editions)
    }
    # A new single can have any name, including "Greatest" or "Hits Different".
    is_named_collection = release.group != "single" and get_packaging(release.name, release.group)
    old_count = len({id(song) for song, _ in entries}) - len(new_songs)
    is_collection = is_named_collection == Packaging.COLLECTION and (
        release.group == "compilation" or old_count >= len(new_songs)
    )
    if new_songs and not is_collection:
        return ReleaseContent(ReleaseKind.NEW, list(new_songs.values()))

    version_types = [edition.version_types for _, edition in entries]
    if entries and all(version_types):
        is_live = all("live" in types for types in version_types)
        return ReleaseContent(ReleaseKind.LIVE if is_live else ReleaseKind.ALTERNATE)
    if not can_contain_candidates(release, ()):
        is_live = can_contain_candidates(release, ["live"])
        return ReleaseContent(ReleaseKind.LIVE if is_live else ReleaseKind.ALTERNATE)
    return ReleaseContent(ReleaseKind.COLLECTION if is_collection else ReleaseKind.REISSUE)


def _is_reissued(edition: Edition, release: Release) -> bool:
    """Return whether `edition` is an old recording even if the catalog lacks its original."""
    track = edition.track
    return not is_previously_unreleased(track) and (
        edition.is_on_reissue
        or has_reissue_label(track.title, release.year)
        or has_reissue_label(release.name, release.year)
    )


def _is_earlier(
    other: Edition, edition: Edition, release: Release, dates: Mapping[str, str]
) -> bool:
    """Return whether `other` published the song before `edition`, its track on `release`."""
    track = other.track
    # A live take or a demo does not make the first studio recording old.
    if track.album_id == release.id or not other.version_types <= edition.version_types:
        return False
    lead_years = (release.year or 0) - (track.year or 0)
    if track.album_group == "single" and release.group != "single":
        return lead_years > MAX_SINGLE_LEAD_YEARS
    if (date := dates.get(track.album_id)) and release.release_date:
        return date < release.release_date
    return lead_years >= 0
