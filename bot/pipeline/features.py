"""Looks up audio features. They are never estimated, and a file's values are kept."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from bot.model import Track, is_spotify_id
from bot.songs.editions import Song
from bot.songs.titles import parse_title
from bot.sources.reccobeats import ReccoBeats
from bot.sources.registry import Sources

if TYPE_CHECKING:
    from bot.spotify.catalog import Catalog

MAX_ISRC_LOOKUP_COUNT = 100
MAX_IDS_PER_RECORDING = 4


def add_features(
    reccobeats: ReccoBeats, songs: Sequence[Song], catalog: Catalog | None = None
) -> list[Song]:
    """Look up by id, then by another edition of the same recording, then by ISRC.

    With `catalog`, missing ISRCs are read from Spotify.
    """
    songs = list(songs)

    def find_missing() -> list[tuple[int, Song]]:
        return [(index, song) for index, song in enumerate(songs) if not song.track.features]

    def find_other_editions() -> list[tuple[int, Track]]:
        return [(i, t) for i, song in find_missing() for t in song.get_same_recording_tracks()]

    def assign_features(entries: Iterable[tuple[int, Mapping[str, float] | None]]) -> None:
        for index, features in entries:
            if features and not songs[index].track.features:
                songs[index] = songs[index].replace_attributes(features=features)

    def look_up_features(keys: Sequence[tuple[int, str]]) -> None:
        features_by_key = reccobeats.get_features(key for _, key in keys)
        assign_features((index, features_by_key.get(key)) for index, key in keys)

    look_up_features([(index, s.track.id) for index, s in find_missing() if s.track.url])
    assign_features((index, track.features) for index, track in find_other_editions())
    look_up_features([(index, track.id) for index, track in find_other_editions() if track.url])
    isrcs: dict[str, str] = {}
    if catalog and reccobeats.enabled and not reccobeats.failure:
        ids = [s.track.id for _, s in find_missing() if s.track.url and not s.track.isrc]
        isrcs = catalog.read_isrcs(ids, MAX_ISRC_LOOKUP_COUNT)
    look_up_features([(i, s.track.isrc or isrcs.get(s.track.id, "")) for i, s in find_missing()])
    return songs


def resolve_track_ids(sources: Sources, tracks: Sequence[Track]) -> list[Track]:
    """Give each of `tracks` that has neither features nor a Spotify id both, by artist and title.

    A live take or remix is skipped, because its name resolves to the studio recording.
    """
    tracks = list(tracks)
    if not sources.reccobeats.enabled:
        return tracks
    indexes = [
        index
        for index, track in enumerate(tracks)
        if not (track.features or is_spotify_id(track.id) or parse_title(track.title).version_types)
    ]
    recordings = sources.labs.find_recordings([tracks[index] for index in indexes])
    mbids = {index: match.mbid for index, match in zip(indexes, recordings, strict=True) if match}
    ids_by_mbid = sources.labs.get_spotify_ids(mbids.values())
    # A recording has an id for each of its releases, and ReccoBeats may know only some of them.
    for id_slice in (slice(1), slice(1, MAX_IDS_PER_RECORDING)):
        ids = [
            (index, track_id)
            for index, mbid in mbids.items()
            if not tracks[index].features
            for track_id in ids_by_mbid.get(mbid, [])[id_slice]
        ]
        features_by_id = sources.reccobeats.get_features(track_id for _, track_id in ids)
        for index, track_id in ids:
            if not tracks[index].features:
                features = features_by_id.get(track_id, {})
                tracks[index] = tracks[index]._replace(id=track_id)
                tracks[index] = tracks[index].replace_attributes(features=features)
    return tracks
