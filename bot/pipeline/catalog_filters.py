"""Filters for what is not one of the artist's songs, whoever the user is."""

from collections.abc import Callable

from bot.pipeline.results import CandidateGroup, Exclusion, Filter
from bot.songs.editions import NOT_A_SONG, UNPLAYABLE, Song, has_song_audio
from bot.songs.index import SongIndex
from bot.songs.non_songs import is_interlude

_EXCLUSIONS = {
    NOT_A_SONG: Exclusion(
        NOT_A_SONG, "it is a skit, speech or silence, or its length is outside the [songs] limits"
    ),
    UNPLAYABLE: Exclusion(UNPLAYABLE, "Spotify cannot play it in your country"),
}
_VERSION_NAMES = {"speed": "sped up or slowed", "edit": "radio edit", "translation": "translated"}


def build_catalog_filters(group: CandidateGroup) -> list[Filter]:
    """Return the filters that need no attributes."""
    other_identities = {id(track) for track in group.other_tracks}

    def exclude_other_performer(song: Song) -> Exclusion | None:
        if id(song.track) not in other_identities:
            return None
        detail = f"it is credited to {song.track.credit}, on a sampler or another artist's release"
        return Exclusion("other performer", detail)

    return [exclude_other_performer, exclude_ineligible_edition]


def build_audio_filters(get_best_known: Callable[[], SongIndex[Song]]) -> list[Filter]:
    """Return the filters for the enriched candidates of one group.

    `get_best_known` returns the best-known fifth of the group's songs, and may cost requests.
    """

    def exclude_interlude(song: Song) -> Exclusion | None:
        if not is_interlude(song.track) or get_best_known().find(song.track):
            return None
        detail = "it is an intro, outro or interlude, and not among the artist's best-known songs"
        return Exclusion(NOT_A_SONG, detail)

    return [exclude_silence_and_speech, exclude_interlude]


def exclude_ineligible_edition(song: Song) -> Exclusion | None:
    if not (rule := song.preferred_edition.exclusion_rule):
        return None
    detail = f'it has no studio edition (songs.allow = ["{rule}"] lets it in)'
    return _EXCLUSIONS.get(rule, Exclusion(f"{_VERSION_NAMES.get(rule, rule)} only", detail))


def exclude_silence_and_speech(song: Song) -> Exclusion | None:
    return None if has_song_audio(song) else _EXCLUSIONS[NOT_A_SONG]
