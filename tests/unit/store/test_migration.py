"""`format-1/` is a home directory that release 0.1.0 wrote against the fake, with SQL dumps.

It has a run to Liked Songs with one pick removed, a run to a playlist, blocks of each kind, and a
refresh that crashed after its write. `spotify.json` is the library at that time, and
`expected.json` is what 0.1.0 printed for `history` and `block`.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bot.clock import DAY, HALF_YEAR, HOUR
from bot.store.cache import Cache
from bot.store.schema import MIGRATIONS, open_ledger
from tests.support.cli_runner import CliRunner
from tests.support.fake_releases import publish_release
from tests.support.library import ADD, LIST_ALL, get_destination_ids

FIXTURE_DIRECTORY = Path(__file__).parent / "format-1"
FORMAT_1_SCOPES = (
    "user-top-read user-library-read user-library-modify user-follow-read "
    "playlist-read-private playlist-modify-private playlist-modify-public"
)


def read_fixture(name):
    return (FIXTURE_DIRECTORY / name).read_text()


@pytest.fixture
def cli(tmp_path):
    with CliRunner(tmp_path / "home") as cli:
        fake_data = cli.fake_data
        fake_data.populate_top_lists(7)
        cli.nova_ids = fake_data.add_release("Nova", "Debut", 14)
        cli.blocked_album_ids = fake_data.add_release("Nova", "Second", 2)
        fake_data.add_release("Vega", "Debut", 2)
        vars(fake_data).update(json.loads(read_fixture("spotify.json")))
        for name in ("ledger", "cache"):
            with closing(sqlite3.connect(cli.home / f"{name}.sqlite3")) as database:
                database.executescript(read_fixture(f"{name}.sql"))
        shutil.copy(FIXTURE_DIRECTORY / "token.json", cli.home)
        config = read_fixture("config.toml").replace("http://127.0.0.1:1", cli.server.url)
        (cli.home / "config.toml").write_text(config)
        cli.server.spotify.refresh["fake-refresh-token"] = FORMAT_1_SCOPES, float("inf")
        cli.clock.time += HOUR
        yield cli


def test_format_1_keeps_runs_blocks_and_watch_list(cli):
    expected = json.loads(read_fixture("expected.json"))
    history, blocks = cli.run_json("history"), cli.run_json("block")["blocks"]
    assert history["kept"] == expected["history"]["kept"]
    for run, expected_run in zip(history["runs"], expected["history"]["runs"], strict=True):
        assert (run["run"], run["state"]) == (expected_run["run"], expected_run["state"])
        for save, expected_save in zip(run["saves"], expected_run["saves"], strict=True):
            assert expected_save.items() <= save.items()
    assert [(b["kind"], b["name"], b["unliked"]) for b in blocks if "run" not in b] == [
        (b["kind"], b["name"], b["unliked"]) for b in expected["block"]["blocks"]
    ]
    assert "Nova" in cli.run_ok("remove-artist", "Nova")


def test_format_1_login_saves_and_obeys_blocks(cli):
    assert "Already added" in cli.run_ok(*ADD)
    assert cli.run("add-artist", "Vega").code == 2
    pick_ids = cli.get_pick_ids(*ADD, "--more", "--count", "50")
    # Of 14 songs: 3 own likes, 5 saves and 1 block.
    assert len(pick_ids) == 5
    assert not set(pick_ids) & set(cli.blocked_album_ids)


@pytest.mark.parametrize("was_checked", [False, True])
def test_format_1_artist_announces_only_releases_since_it_was_last_read(cli, was_checked):
    if was_checked:
        with closing(sqlite3.connect(cli.home / "ledger.sqlite3")) as database, database:
            row = cli.fake_data.add_artist("Nova")["id"], cli.clock.time + 4 * DAY
            database.execute("INSERT INTO rotation VALUES ('first', ?, ?)", row)
    for name, age_days in [("Before", 2), ("Between", -2), ("After", -6)]:
        publish_release(cli.fake_data, "Nova", name, age_days=age_days)
    cli.clock.time += 8 * DAY
    titles = {release["title"] for release in cli.run_json("refresh")["new_releases"]}
    assert titles == ({"After"} if was_checked else {"Between", "After"})


def test_format_1_runs_are_undone_exactly(cli):
    assert [cli.run_json("undo")["run"] for _ in range(4)] == [3, 2, 1, None]
    assert get_destination_ids(cli.fake_data) == cli.nova_ids[:3]


@pytest.mark.parametrize("first_step", ["none", "expiry", "cache only", "logout"])
def test_snapshot_is_taken_over_from_format_1_cache(cli, first_step):
    del cli.fake_data.liked[cli.nova_ids[0]]
    if first_step == "expiry":
        cli.clock.time += 2 * HALF_YEAR
    elif first_step == "cache only":
        with closing(Cache(cli.home / "cache.sqlite3", cli.clock)) as cache:
            assert cache.get("top", "first/long_term") is None
    elif first_step == "logout":
        cli.run_ok("logout")
        cli.login()
    assert cli.nova_ids[0] not in cli.get_pick_ids(*LIST_ALL)
    with closing(sqlite3.connect(cli.home / "cache.sqlite3")) as database:
        assert not database.execute("SELECT * FROM sqlite_master WHERE name = 'entries'").fetchall()


def test_failed_migration_changes_neither_ledger_nor_cache(cli):
    paths = [cli.home / "ledger.sqlite3", cli.home / "cache.sqlite3"]
    contents = [path.read_bytes() for path in paths]
    with pytest.raises(sqlite3.OperationalError):
        open_ledger(*paths, migrations=[*MIGRATIONS, "NONSENSE"])
    assert [path.read_bytes() for path in paths] == contents
