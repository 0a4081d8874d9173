"""The selection step: from rankings to picks."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from bot.model import TrackKey
from bot.pipeline.filters import ALBUM_LIMIT_RULE
from bot.pipeline.results import Exclusion, Pick, Ranking
from bot.songs.albums import make_album_key
from bot.songs.editions import Song
from bot.songs.index import SongIndex
from bot.songs.names import make_name_key
from bot.text import format_count

# Returns the ids of the preferred tracks of those songs that the destination already holds.
PresenceCheck = Callable[[Sequence[Song]], set[str]]
_PRESENT = Exclusion("already liked", "Spotify reports that you have it under another title")


class Selector:
    """Takes each ranking's best song, then each one's second best, and so on.

    It stops at each allocation's `pick_count`, and at `total_count` in all. No song is taken
    twice, and no album more than `filters.max_per_album` times.
    Picks that `find_present` reports are replaced: Spotify can list a like under another
    id and title, and saving it again would change its date.
    """

    def __init__(
        self, total_count: int | None = None, find_present: PresenceCheck | None = None
    ) -> None:
        self._total_count = total_count
        self._find_present = find_present
        self._rankings: Sequence[Ranking] = ()
        self._skipped: dict[TrackKey, Exclusion] = {}

    def select_picks(self, rankings: Sequence[Ranking]) -> list[Pick]:
        """Return the picks in the order of `rankings`, best first within each."""
        self._rankings = rankings
        checked_ids: set[str] = set()
        while True:
            picks = self._take_picks()
            songs = [pick.song for pick in picks if pick.track.id not in checked_ids]
            if not (self._find_present and (present_ids := self._find_present(songs))):
                return picks
            checked_ids.update(song.track.id for song in songs)
            self._exclude_songs({s.track.key: _PRESENT for s in songs if s.track.id in present_ids})

    def reject_pick(self, pick: Pick, exclusion: Exclusion) -> list[Pick]:
        """Exclude `pick`, and return the new picks without a request to Spotify."""
        self._exclude_songs({pick.track.key: exclusion})
        return self._take_picks()

    def exclude_skipped(self) -> None:
        """Record the songs that the album limit skipped in the last selection as exclusions."""
        self._exclude_songs(self._skipped)

    def _exclude_songs(self, exclusions: Mapping[TrackKey, Exclusion]) -> None:
        for ranking in self._rankings if exclusions else ():
            ranking.apply_filters([lambda song: exclusions.get(song.track.key)])

    def _take_picks(self) -> list[Pick]:
        taken = sorted(islice(self._iterate_turns(), self._total_count), key=lambda item: item[0])
        return [pick for _, pick in taken]

    def _iterate_turns(self) -> Iterator[tuple[int, Pick]]:
        taken: SongIndex[Pick] = SongIndex()
        album_counts: Counter[tuple[str, str]] = Counter()
        self._skipped = {}

        def iterate_eligible(ranking: Ranking) -> Iterator[Pick]:
            limit = ranking.config.filters.max_per_album
            for pick in ranking.iterate_picks():
                if taken.find(*pick.song.tracks):
                    continue
                track = pick.track
                artist_name = pick.artist.name if pick.artist else track.artist
                album = make_name_key(artist_name), make_album_key(track.album)
                if track.album and album_counts[album] >= limit:
                    detail = f"{format_count(limit, 'better song')} came from {track.album}"
                    self._skipped[track.key] = Exclusion(ALBUM_LIMIT_RULE, detail)
                    continue
                album_counts[album] += 1
                taken.add(track, pick)
                yield pick

        queues = {
            index: islice(iterate_eligible(ranking), max(ranking.allocation.pick_count, 0))
            for index, ranking in enumerate(self._rankings)
        }
        while queues:
            for index, queue in list(queues.items()):
                if pick := next(queue, None):
                    yield index, pick
                else:
                    del queues[index]
