import sqlite3
from contextlib import closing

import pytest

from bot.system import logfile

ADD = ("add-artist", "Nova")


@pytest.mark.parametrize(
    "corrupt_data", [lambda data: b"junk" * 999, lambda data: data[: len(data) // 2]]
)
def test_corrupt_cache_is_rebuilt(cli, corrupt_data):
    pick_ids = cli.get_pick_ids(*ADD, "--dry-run")
    cache = cli.home / "cache.sqlite3"
    cache.write_bytes(corrupt_data(cache.read_bytes()))
    assert cli.get_pick_ids(*ADD) == pick_ids


@pytest.mark.parametrize(("fault", "length"), [("damaged", 9000), ("damaged", 0), ("newer", None)])
def test_corrupt_or_newer_ledger_is_rejected_and_unchanged(cli, fault, length):
    cli.run_ok(*ADD)
    ledger = cli.home / "ledger.sqlite3"
    if fault == "damaged":
        ledger.write_bytes(ledger.read_bytes()[:length])
    else:
        with closing(sqlite3.connect(ledger)) as database:
            database.execute("PRAGMA user_version = 99")
    previous_content = ledger.read_bytes()
    for command in ("refresh", "undo", "history", "status"):
        result = cli.run(command)
        assert result.code == 1 and fault in result.err
        assert (cli.server.get_writes(), ledger.read_bytes()) == ([], previous_content)


def test_log_file_rotates(logged_out_cli, monkeypatch):
    monkeypatch.setattr(logfile, "MAX_LOG_BYTES", 300)
    for _ in range(12):
        logged_out_cli.run("refresh")
    assert len(list(logged_out_cli.home.glob("bot.log*"))) == logfile.BACKUP_COUNT + 1
