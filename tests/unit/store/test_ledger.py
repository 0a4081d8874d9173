from contextlib import closing

import pytest

from bot.model import Artist
from bot.store.ledger import Ledger
from bot.store.schema import open_ledger
from tests.support.cli_runner import FakeClock

NOVA, VEGA = Artist("n" * 22, "Nova"), Artist("", "Vega")


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def ledger(clock):
    with closing(open_ledger(None)) as database:
        yield Ledger(database, clock, "account")


def test_watch_artists_updates_name_settings_and_time_in_place(ledger, clock):
    first_time = clock.now()
    ledger.watch_artists([NOVA, VEGA], {"method": "blend"})
    clock.time += 60
    renamed = NOVA._replace(name="Supernova")
    ledger.watch_artists([renamed], {"method": "cosine"})
    assert ledger.get_watch_list() == [
        (renamed, {"method": "cosine"}, clock.now()),
        (VEGA, {"method": "blend"}, first_time),
    ]


def test_watch_artists_without_settings_keeps_stored_settings(ledger):
    ledger.watch_artists([NOVA], {"method": "blend"})
    ledger.watch_artists([NOVA, VEGA])
    assert [entry.settings for entry in ledger.get_watch_list()] == [{"method": "blend"}, {}]
