"""The records that pass between the steps of the pipeline."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from bot.config import Config
from bot.model import Artist, Track
from bot.songs.editions import Song

if TYPE_CHECKING:
    from bot.ranking.profile import Profile


class CandidateGroup(NamedTuple):
    """The songs of one artist or, if `artist` is None, a pool of several artists' songs."""

    artist: Artist | None
    songs: list[Song]
    other_tracks: Sequence[Track] = ()  # on the artist's releases, but by other performers
    unread_release_count: int = 0  # releases that cannot contain a candidate
    only_live: bool = False
    withheld_songs: Sequence[Song] = ()  # the artist's other songs, which count as best known too

    @property
    def all_songs(self) -> list[Song]:
        return [*self.songs, *self.withheld_songs]

    @property
    def track_count(self) -> int:
        return sum(len(song.editions) for song in self.songs) + len(self.other_tracks)


class Allocation(NamedTuple):
    """Pick up to `pick_count` songs from `group`, with the method and filters in `config`."""

    group: CandidateGroup
    pick_count: int
    config: Config


class Exclusion(NamedTuple):
    rule: str  # the key in `left_out`
    detail: str  # the explanation that `why` prints


Filter = Callable[[Song], Exclusion | None]


class Pick(NamedTuple):
    song: Song
    score: float
    method: str
    reasons: list[str]
    weakness: str  # what lowered the score most
    artist: Artist | None  # the artist that it was picked for; None in a pool
    labels: tuple[str, ...] = ()  # such as "live" or "top track"

    @property
    def track(self) -> Track:
        return self.song.track

    @property
    def distance(self) -> float | None:
        return -self.score if self.method == "euclidean" else None

    def format_score(self) -> str:
        """Only a distance is shown: the other methods' scores have no unit, and only order."""
        return "" if self.distance is None else f"distance {self.distance:.2f}"


@dataclass
class Ranking:
    """The state of one allocation, which each step of the pipeline advances."""

    allocation: Allocation
    candidates: list[Song]
    exclusions: list[tuple[Song, Exclusion]] = field(default_factory=list)
    ranked: list[Pick] = field(default_factory=list)  # best first
    profile: Profile | None = None
    rank_fallback: Callable[[], list[Pick]] | None = None  # for the unscored candidates

    @property
    def group(self) -> CandidateGroup:
        return self.allocation.group

    @property
    def config(self) -> Config:
        return self.allocation.config

    @property
    def unscored(self) -> list[Song]:
        ranked_keys = {pick.track.key for pick in self.ranked}
        return [song for song in self.candidates if song.track.key not in ranked_keys]

    def apply_filters(self, filters: Sequence[Filter]) -> None:
        """Move each candidate that one of `filters` excludes to `exclusions`."""
        passed = []
        for song in self.candidates:
            if exclusion := next(filter(None, (check(song) for check in filters)), None):
                self.exclusions.append((song, exclusion))
            else:
                passed.append(song)
        self.candidates = passed
        if self.ranked:
            passed_keys = {song.track.key for song in passed}
            self.ranked = [pick for pick in self.ranked if pick.track.key in passed_keys]

    def iterate_picks(self) -> Iterator[Pick]:
        """Yield the ranked candidates. The fallback method runs only once they are exhausted."""
        yield from self.ranked
        if self.rank_fallback:
            fallback_picks, self.rank_fallback = self.rank_fallback(), None
            self.ranked = [*self.ranked, *fallback_picks]
            yield from fallback_picks


class Recommendation(NamedTuple):
    rankings: list[Ranking]
    picks: list[Pick]
