"""The clients of all sources."""

from collections.abc import Iterator

from bot.sources.deezer import Deezer
from bot.sources.labs import ListenBrainzLabs
from bot.sources.listenbrainz import ListenBrainz
from bot.sources.lrclib import Lrclib
from bot.sources.musicbrainz import MusicBrainz
from bot.sources.reccobeats import ReccoBeats
from bot.sources.service import Service, SourceDependencies


class Sources:
    def __init__(self, dependencies: SourceDependencies) -> None:
        self.reccobeats = ReccoBeats(dependencies)
        self.deezer = Deezer(dependencies)
        self.lrclib = Lrclib(dependencies)
        self.musicbrainz = MusicBrainz(dependencies)
        self.listenbrainz = ListenBrainz(dependencies)
        self.labs = ListenBrainzLabs(dependencies)

    def __iter__(self) -> Iterator[Service]:
        return iter(vars(self).values())
