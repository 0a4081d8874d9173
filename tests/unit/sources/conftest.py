import pytest

from bot.config import load_config
from bot.paths import Paths
from bot.sources.registry import Sources
from bot.sources.service import SourceDependencies
from bot.store.cache import Cache


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def cache(logged_out_cli):
    cache = Cache(None, logged_out_cli.clock)
    yield cache
    cache.close()


@pytest.fixture
def open_sources(logged_out_cli, cache, warnings):
    """Return a function that starts a run: new clients, an empty request log, the same cache."""

    def open_sources():
        logged_out_cli.server.log.clear()
        config, clock = load_config(Paths.from_environment()), logged_out_cli.clock
        sources = Sources(SourceDependencies(config, cache, clock, warnings.append, lambda *_: 0))
        for source in sources:
            logged_out_cli.callback(source.close)
        return sources

    return open_sources
