"""The records of the ledger."""

from enum import StrEnum
from typing import Any, NamedTuple

from bot.model import Artist, Json, LibraryEntry, Track
from bot.songs.albums import make_album_key
from bot.songs.names import make_name_key

LIKED_SONGS = "liked"
RESOLVED_ARTISTS_KEY = "resolved artists"  # the id and name for the key of each watched name


class RunState(StrEnum):
    OPEN = "open"
    DONE = "done"
    UNDONE = "undone"


class SaveState(StrEnum):
    """The values are stored. docs/library.md has the diagram."""

    INTENDED = "intended"  # recorded before the write; no response is known
    ACKNOWLEDGED = "acknowledged"  # Spotify accepted the write; no read has shown it yet
    FAILED = "failed"  # the write had no effect, so the song may be sent again
    UNCONFIRMED = "unconfirmed"  # absent after an unknown outcome: never written, or removed
    UNCLAIMED = "unclaimed"  # present after an unknown outcome: written, or added by the user
    SAVED = "saved"
    REMOVED = "removed"  # by the user
    ADOPTED = "adopted"  # the user added the song manually
    UNDOING = "undoing"  # recorded before the delete; no response is known
    UNDO_ACKNOWLEDGED = "undo_acknowledged"
    UNDONE = "undone"
    GONE = "gone"  # absent after an interrupted undo: deleted by it, or removed by the user
    LIFTED = "lifted"  # removed, then allowed again with `block --lift`


# A write whose result no read has shown.
PENDING_STATES = (SaveState.INTENDED, SaveState.ACKNOWLEDGED, SaveState.UNCONFIRMED)
UNDOING_STATES = (SaveState.UNDOING, SaveState.UNDO_ACKNOWLEDGED)
# The entry was the bot's at the latest read, so undo may delete it.
OWNED_STATES = (SaveState.SAVED, *UNDOING_STATES)
PRESENT_STATES = (*OWNED_STATES, SaveState.ADOPTED, SaveState.UNCLAIMED)
KEPT_STATES = (SaveState.SAVED, SaveState.ADOPTED, SaveState.UNCLAIMED)
REMOVED_STATES = (SaveState.REMOVED, SaveState.LIFTED)
# The user may have removed these unobserved, so they are not picked until the user lifts that.
UNCERTAIN_STATES = (*PENDING_STATES, SaveState.GONE)
STATE_DESCRIPTIONS: dict[str, str] = {
    SaveState.INTENDED: "not yet confirmed",
    SaveState.ACKNOWLEDGED: "accepted by Spotify, but not yet seen there",
    SaveState.UNCONFIRMED: "never confirmed",
    SaveState.UNCLAIMED: "you may have added it yourself",
    SaveState.SAVED: "saved",
    SaveState.REMOVED: "you removed it",
    SaveState.ADOPTED: "you added it yourself",
    SaveState.UNDOING: "being undone",
    SaveState.UNDO_ACKNOWLEDGED: "being undone",
    SaveState.UNDONE: "undone",
    SaveState.GONE: "undone, or removed by you",
    SaveState.LIFTED: "you removed it, then allowed it again",
}


class Run(NamedTuple):
    id: int
    command: str
    destination_id: str  # LIKED_SONGS or a playlist id
    destination_name: str
    state: str
    started_at: float


class Save(NamedTuple):
    track: Track
    method: str = ""
    reasons: tuple[str, ...] = ()
    artist_key: str = ""  # of the artist that the song was picked for; by default, the first credit
    state: str = SaveState.INTENDED
    id: int = 0
    run: int = 0
    batch: int = 0  # shared by the saves of one write request
    destination_id: str = LIKED_SONGS
    sent_at: float = 0  # on the local clock, which decides nothing about ownership
    server_time: float | None = None  # on Spotify's clock, just before the latest write
    stored_id: str = ""  # the id that it was read back under
    added_at: str = ""  # Spotify's timestamp; another one means that the user added it again

    @property
    def listed_id(self) -> str:
        return self.stored_id or self.track.id


class WatchedArtist(NamedTuple):
    artist: Artist
    settings: Json  # the method and filters given with add-artist
    added_at: float | None  # the last add-artist; None if a format-1 ledger has no run for it


class LikedSnapshot(NamedTuple):
    entries: list[LibraryEntry]  # newest first; a null row has a track without an id
    read_at: float  # when every page was last read


def encode_entry(entry: LibraryEntry) -> list[Any]:
    """Return the stored row for `entry`. This layout is part of the ledger's format."""
    track = entry.track
    return [
        track.id,
        entry.added_at,
        track.title,
        track.artists,
        track.artist_ids,
        track.album,
        track.duration_ms,
    ]


def decode_entry(row: list[Any]) -> LibraryEntry:
    track_id, added_at, title, artists, artist_ids, album, duration_ms = row
    track = Track(track_id, title, (*artists,), (*artist_ids,), album, duration_ms=duration_ms)
    return LibraryEntry(track, added_at)


class Album(NamedTuple):
    id: str
    name: str
    artist: Artist


BlockTarget = Track | Album | Artist
BLOCK_KINDS: dict[type, str] = {Artist: "artist", Track: "song", Album: "album"}


class Block(NamedTuple):
    target: BlockTarget
    unliked: bool = False  # created by a removal, and lifted by a like
    since: float = 0
    id: int = 0

    @property
    def kind(self) -> str:
        return BLOCK_KINDS[type(self.target)]

    @property
    def label(self) -> str:
        target = self.target
        if isinstance(target, Track):
            return f"{target.title} by {target.artist}"
        return (
            f"{target.name} by {target.artist.name}" if isinstance(target, Album) else target.name
        )

    def covers_track(self, track: Track) -> bool:
        """Return whether `track` is by the blocked artist, or on the blocked album."""
        target = self.target
        if isinstance(target, Album):
            return bool(target.id and target.id == track.album_id) or (
                is_credited(target.artist, track)
                and make_album_key(target.name) == make_album_key(track.album)
            )
        return isinstance(target, Artist) and is_credited(target, track)


def is_same_artist(first: Artist, second: Artist) -> bool:
    """Compare ids, so that renames and namesakes do not matter, or names if an id is unknown."""
    if first.id and second.id:
        return first.id == second.id
    return make_name_key(first.name) == make_name_key(second.name)


def is_credited(artist: Artist, track: Track) -> bool:
    ids = [*track.artist_ids, *[""] * len(track.artists)]
    return any(
        is_same_artist(artist, credit) for credit in map(Artist, ids, track.artists, strict=False)
    )
