"""Which of the tracks that credit an artist are the artist's own."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from bot.model import Artist, Track
from bot.songs.albums import make_album_key
from bot.songs.names import compile_folded, make_name_key, normalize_name
from bot.songs.releases import ReleaseKey, get_release_key
from bot.songs.titles import GENERIC, GENERIC_ENDING, MAX_TITLE_LENGTH, MOVEMENT, parse_title

MIN_JOINT_TRACK_COUNT = 3
MIN_JOINT_TRACK_SHARE = 0.8

_VARIOUS_ARTISTS = compile_folded(
    r"^(?:various(?: artists)?|varios(?: artistas| interpretes)?|artistes (?:divers|varies)"
    r"|multi-interpretes|verschiedene interpreten|artisti vari|разные исполнители|群星)$"
)
_GUEST_CREDIT = re.compile(r"(?:\b(?:feat|ft|featuring|part)\b\.?|[(\[]with)\s([^)\]]*)")
_TRIBUTE = re.compile(r"\b(?:tributes?|tributo|covers|covered|songbook)\b")
_TRIBUTE_SUBJECT = re.compile(
    r"\b(?:tribute to|plays?|sings?|performs?|(?:songs|music|renditions) of|canta|interpreta"
    r"|chante|joue|spielt|singt|homenagem a|homenaje a|hommage a)\s(.*)"
)


def split_own_tracks(
    artist: Artist, tracks: Sequence[Track], release_sizes: Mapping[ReleaseKey, int]
) -> tuple[list[Track], list[Track]]:
    """Split `tracks` into those of `artist` and those of other performers.

    A track is the artist's if both it and its release credit them. `release_sizes` has the track
    counts of releases of which `tracks` holds only a part; it is used if release credits are
    missing.
    """
    credited_counts = Counter(
        get_release_key(track) for track in tracks if _is_credited_without_label(artist, track)
    )

    def is_own_track(track: Track) -> bool:
        position = _find_credit(artist, track.artists, track.artist_ids)
        if position is None or track.album_group == "appears_on":
            return False
        if position > 0 and _is_tribute(artist, track):
            return False
        if _find_credit(artist, track.album_artists, track.album_artist_ids) is not None:
            return True
        if any(track.album_artist_ids) or _is_sampler(track):
            return False
        if position == 0:  # a file may spell the release's credit differently
            return True
        if track.album_artists or not _is_credited_without_label(artist, track):
            return False
        key = get_release_key(track)
        return _is_joint_work(track, credited_counts[key], release_sizes.get(key, 0))

    own_tracks: list[Track] = []
    other_tracks: list[Track] = []
    for track in tracks:
        (own_tracks if is_own_track(track) else other_tracks).append(track)
    return own_tracks, other_tracks


def _find_credit(artist: Artist, names: Sequence[str], ids: Sequence[str]) -> int | None:
    """Return the index of `artist` in a list of credits, by id where both sides have one."""
    key = make_name_key(artist.name)
    for index, name in enumerate(names):
        credit_id = ids[index] if index < len(ids) else ""
        if credit_id == artist.id if credit_id and artist.id else make_name_key(name) == key:
            return index
    return None


def _is_sampler(track: Track) -> bool:
    return any(_VARIOUS_ARTISTS.match(normalize_name(name)) for name in track.album_artists)


def _is_tribute(artist: Artist, track: Track) -> bool:
    """Return whether the release of `track` is other performers' covers of songs by `artist`."""
    if _is_named_in(_TRIBUTE_SUBJECT, track.album, artist):
        return True
    return bool(_TRIBUTE.search(normalize_name(track.album))) and (
        track.artist not in track.album_artists and MOVEMENT not in parse_title(track.title).marks
    )


def _is_named_in(regex: re.Pattern[str], text: str, artist: Artist) -> bool:
    """Return whether the first group of `regex` in `text` contains the name of `artist`."""
    match = regex.search(normalize_name(text[:MAX_TITLE_LENGTH]))
    return match is not None and make_name_key(artist.name) in make_name_key(match[1])


def _is_credited_without_label(artist: Artist, track: Track) -> bool:
    """Return whether `track` credits `artist` and its title does not call them a guest."""
    is_credited = _find_credit(artist, track.artists, track.artist_ids) is not None
    return is_credited and not _is_named_in(_GUEST_CREDIT, track.title, artist)


def _is_joint_work(track: Track, credited_count: int, release_size: int) -> bool:
    """Decide for a second credit on `track` when its release has no credits.

    The artist is credited on `credited_count` of the `release_size` tracks of that release.
    """
    title = parse_title(track.title)
    if MOVEMENT in title.marks or (title.marks & {GENERIC, GENERIC_ENDING} and ":" in track.title):
        return True  # classical credits name the composer, then the performers
    if not track.album or credited_count < MIN_JOINT_TRACK_SHARE * release_size:
        return False
    is_single = track.album_group == "single" or (
        not track.album_group and make_album_key(track.album) == make_album_key(track.title)
    )
    return is_single or credited_count >= MIN_JOINT_TRACK_COUNT
