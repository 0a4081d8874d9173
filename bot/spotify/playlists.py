"""Playlists, as a source of tracks and as a destination."""

from collections.abc import Sequence
from functools import partial

from bot.errors import RequestRejectedError, UsageError
from bot.model import Json, LibraryEntry, Track, parse_link
from bot.songs.names import fold_text
from bot.spotify.client import Client, read_items
from bot.spotify.responses import parse_track


class Playlist:
    """`fields` is Spotify's playlist object. A playlist without an id does not exist yet."""

    def __init__(self, client: Client, user_id: str, fields: Json) -> None:
        self._client = client
        self._user_id = user_id
        self.id: str = fields.get("id") or ""
        self.name: str = fields.get("name") or ""
        self.is_public = bool(fields.get("public"))
        self.is_collaborative = bool(fields.get("collaborative"))
        self.is_owned = ((fields.get("owner") or {}).get("id") or user_id) == user_id
        self._track_ids: set[str] = set()

    @property
    def url(self) -> str | None:
        return f"https://open.spotify.com/playlist/{self.id}" if self.id else None

    def read_entries(self) -> list[LibraryEntry]:
        """Return all rows but episodes. A row whose item is null has a track without a title."""
        rows = read_items(partial(self._client.get_playlist_items, self.id)).items
        entries = [
            LibraryEntry(parse_track(item), row.get("added_at") or "")
            for row in rows
            if (item := row.get("item") or row.get("track") or {}).get("type") != "episode"
        ]
        self._track_ids = {entry.track.id for entry in entries}
        return entries

    def read_tracks(self) -> list[Track]:
        entries = self.read_entries() if self.id else []
        return [entry.track for entry in entries if entry.track.title]

    def find_present_ids(self, ids: Sequence[str]) -> set[str]:
        """Return those of `ids` that the latest read contained."""
        return self._track_ids.intersection(ids)

    def create(self) -> None:
        self.id = self._client.create_playlist(self.name)["id"]

    def add_tracks(self, ids: Sequence[str]) -> None:
        self._client.add_to_playlist(self.id, ids)

    def remove_tracks(self, ids: Sequence[str]) -> None:
        self._client.remove_from_playlist(self.id, ids)


def list_own_playlists(client: Client, user_id: str) -> list[Playlist]:
    # An empty list is read twice: believing a false one would create a duplicate playlist.
    items = read_items(client.get_playlists).items or read_items(client.get_playlists).items
    playlists = (Playlist(client, user_id, item) for item in items)
    return [playlist for playlist in playlists if playlist.id and playlist.is_owned]


def get_playlist(client: Client, user_id: str, playlist_id: str) -> Playlist | None:
    """Return None if the playlist does not exist, or if this app may not read it."""
    try:
        return Playlist(client, user_id, client.get_playlist(playlist_id))
    except RequestRejectedError as error:
        if error.status not in (403, 404):
            raise
        return None


def find_playlist(
    client: Client,
    user_id: str,
    name_or_link: str,
    known_ids: Sequence[str] = (),
    recent_id: str = "",
) -> Playlist:
    """Return the playlist at a link, the user's own of that name, or one that is yet to be created.

    `known_ids` are the playlists that had this name in earlier runs, latest first. They decide
    among namesakes, and find a playlist that was renamed. Spotify may not list `recent_id` yet.
    """
    if link := parse_link(name_or_link):
        if link.kind == "playlist" and (playlist := get_playlist(client, user_id, link.id)):
            return playlist
        raise UsageError(
            "That is not a playlist that Spotify lets this app read, as with those that Spotify "
            "makes itself. Copy its songs to a playlist of your own, and name that."
        )
    name = name_or_link
    playlists = {playlist.id: playlist for playlist in list_own_playlists(client, user_id)}
    matches = [p for p in playlists.values() if fold_text(p.name) == fold_text(name)]
    matches = [playlist for playlist in matches if playlist.name == name] or matches
    for playlist_id in known_ids:
        if playlist := playlists.get(playlist_id):
            if not matches or playlist in matches:
                return playlist
        # A deleted playlist stays readable by id, so an unlisted one needs a reason to be unlisted.
        elif (
            not matches
            and (playlist := get_playlist(client, user_id, playlist_id))
            and (playlist.is_collaborative or playlist.id == recent_id)
        ):
            return playlist
    if len(matches) > 1:
        links = "".join(f"\n  {playlist.url}" for playlist in matches)
        raise UsageError(f'You have several playlists called "{name}". Give the link:{links}')
    return matches[0] if matches else Playlist(client, user_id, {"name": name})
