"""The filter for songs that the user has, removed or blocked."""

from collections.abc import Iterable

from bot.model import Artist, Track
from bot.pipeline.results import Exclusion
from bot.songs.editions import Song
from bot.songs.index import SongIndex
from bot.store.ledger import Ledger
from bot.store.records import UNCERTAIN_STATES, Block, Save, SaveState, is_same_artist


class LibraryFilter:
    """Starts with the blocks and removals in `ledger`, which apply to every command.

    With `requires_id`, it also excludes songs that have no Spotify id to save.
    """

    def __init__(self, ledger: Ledger | None, requires_id: bool = False) -> None:
        self._requires_id = requires_id
        self._songs: SongIndex[tuple[str, str, Track]] = SongIndex()
        self._group_blocks: list[Block] = []  # of albums and artists
        for block in ledger.get_blocks() if ledger else ():
            if not isinstance(block.target, Track):
                self._group_blocks.append(block)
            elif block.unliked:
                self.exclude_tracks([block.target], "removed by you", 'you removed "{}"')
            else:
                self.exclude_tracks([block.target], "blocked", 'you blocked "{}"')
        saves = ledger.get_saves() if ledger else []
        self.unliked = [save.track for save in saves if save.state == SaveState.REMOVED]
        self.exclude_tracks(
            [save.track for save in saves if save.state in UNCERTAIN_STATES],
            "offered before",
            '"{}" was sent before, and you may have removed it',
        )

    def __call__(self, song: Song) -> Exclusion | None:
        tracks = song.tracks
        if match := self._songs.find(*tracks):
            rule, template, track = match
            return Exclusion(rule, template.format(track.title))
        for block in self._group_blocks:
            if any(block.covers_track(track) for track in tracks):
                return Exclusion("blocked", f"you blocked the {block.kind} {block.label}")
        if self._requires_id and not song.track.url:
            return Exclusion("no id", "its row has no Spotify id to save")
        return None

    def exclude_tracks(self, tracks: Iterable[Track], rule: str, template: str) -> None:
        """Exclude every edition of `tracks`. `template` is the detail, with {} for the title."""
        for track in tracks:
            self._songs.add(track, (rule, template, track))

    def exclude_liked(self, tracks: Iterable[Track]) -> None:
        self.exclude_tracks(tracks, "already liked", 'you already like "{}"')

    def exclude_listed(self, tracks: Iterable[Track]) -> None:
        self.exclude_tracks(tracks, "already in the playlist", 'the playlist has "{}"')

    def exclude_saves(self, saves: Iterable[Save]) -> None:
        for save in saves:
            if save.state == SaveState.UNDONE:
                template = f'you undid run {save.run}, which saved "{{}}"'
                self.exclude_tracks([save.track], "undone", template)
            elif save.state != SaveState.LIFTED:
                self.exclude_tracks([save.track], "offered before", f'run {save.run} saved "{{}}"')

    def is_artist_blocked(self, artist: Artist) -> bool:
        targets = (block.target for block in self._group_blocks)
        return any(isinstance(t, Artist) and is_same_artist(t, artist) for t in targets)
