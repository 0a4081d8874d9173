"""The ledger's file: its schema, its migrations and its integrity check."""

import json
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from bot.errors import BotError
from bot.paths import create_private_file
from bot.store.cache import delete_format_1_entries, read_format_1_snapshots
from bot.store.releases import RELEASE_SCHEMA

_LIBRARY_SCHEMA = """
    CREATE TABLE liked_snapshots (
        account TEXT PRIMARY KEY, entries TEXT NOT NULL, read_at REAL NOT NULL
    );
    ALTER TABLE saves ADD COLUMN artist_key TEXT NOT NULL DEFAULT '';
    ALTER TABLE saves ADD COLUMN batch INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE saves ADD COLUMN server_time REAL;
    UPDATE saves SET batch = first_id
    FROM (SELECT id, min(id) OVER (PARTITION BY run, sent_at) AS first_id FROM saves) AS batches
    WHERE batches.id = saves.id;
    UPDATE saves SET track = json_set(
        json_remove(track, '$.artist_id'),
        '$.artist_ids', json_array(json_extract(track, '$.artist_id'))
    );
    UPDATE blocks SET track = CASE kind
        WHEN 'song' THEN json_set(
            json_remove(track, '$.artist_id'),
            '$.artist_ids', json_array(json_extract(track, '$.artist_id'))
        )
        WHEN 'artist' THEN json_object(
            'id', json_extract(track, '$.artist_id'), 'name', json_extract(track, '$.artists[0]')
        )
        ELSE json_object(
            'id', json_extract(track, '$.album_id'), 'name', json_extract(track, '$.album'),
            'artist', json_array(
                json_extract(track, '$.artist_id'),
                coalesce(json_extract(track, '$.artists[0]'), '')
            )
        )
    END;
    ALTER TABLE blocks RENAME COLUMN track TO target
"""
_WATCH_LIST_SCHEMA = """
    ALTER TABLE watched ADD COLUMN settings TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE watched ADD COLUMN added_at REAL;
    UPDATE watched SET added_at = (
        SELECT max(started_at) FROM runs JOIN run_artists ON run = id
        WHERE runs.account = watched.account AND run_artists.artist_id = watched.artist_id
    )
"""

# Step n takes a ledger from version n to n + 1. Released steps never change: append a new one.
MIGRATIONS = (
    """
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY, account TEXT NOT NULL, command TEXT NOT NULL,
        shelf TEXT NOT NULL, shelf_name TEXT NOT NULL, state TEXT NOT NULL,
        started_at REAL NOT NULL, finished_at REAL
    );
    CREATE TABLE run_artists (
        run INTEGER NOT NULL REFERENCES runs, artist_id TEXT NOT NULL, done INTEGER NOT NULL,
        PRIMARY KEY (run, artist_id)
    );
    CREATE TABLE saves (
        id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, track TEXT NOT NULL,
        method TEXT NOT NULL, reasons TEXT NOT NULL, state TEXT NOT NULL, sent_at REAL NOT NULL,
        stored_id TEXT NOT NULL DEFAULT '', added_at TEXT NOT NULL DEFAULT ''
    );
    CREATE TABLE watched (
        account TEXT NOT NULL, artist_id TEXT NOT NULL, name TEXT NOT NULL,
        PRIMARY KEY (account, artist_id)
    );
    CREATE TABLE rotation (
        account TEXT NOT NULL, artist TEXT NOT NULL, checked_at REAL NOT NULL,
        PRIMARY KEY (account, artist)
    );
    CREATE TABLE blocks (
        id INTEGER PRIMARY KEY, account TEXT NOT NULL, kind TEXT NOT NULL, track TEXT NOT NULL,
        unliked INTEGER NOT NULL, since REAL NOT NULL
    );
    CREATE TABLE facts (
        account TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (account, name)
    );
    CREATE TABLE spending (bucket TEXT NOT NULL, units INTEGER NOT NULL, at REAL NOT NULL);
    CREATE TABLE bans (bucket TEXT PRIMARY KEY, until REAL NOT NULL)
    """,
    ";".join([_LIBRARY_SCHEMA, _WATCH_LIST_SCHEMA, RELEASE_SCHEMA]),
)
_RECOVERY_INSTRUCTIONS = (
    "Restore it from a backup. Or, to start anew, {} `bot login`: the bot then has no record of "
    "what it saved, what you removed or blocked, and which artists it watched."
)


def open_ledger(
    path: Path | None,
    cache_path: Path | None = None,
    must_exist: bool = False,
    migrations: Sequence[str] = MIGRATIONS,
) -> sqlite3.Connection:
    """Open and migrate the ledger at `path`, or an empty one in memory if `path` is None.

    Format 1 kept the Liked Songs snapshots in the cache at `cache_path`; the migration moves them.
    With `must_exist`, a missing or empty file is an error and not a new ledger.
    """
    if path and must_exist:
        if not path.exists():
            raise BotError(f"The ledger {path} is missing. {_RECOVERY_INSTRUCTIONS.format('run')}")
        if not path.stat().st_size:
            raise _create_corruption_error(path)
    database = sqlite3.connect(create_private_file(path) if path else ":memory:", timeout=30)
    try:
        _check_integrity(database, path, len(migrations))
        if _get_version(database) < len(migrations):
            _migrate_ledger(database, migrations, cache_path)
    except BaseException:
        database.close()
        raise
    return database


def _migrate_ledger(
    database: sqlite3.Connection, migrations: Sequence[str], cache_path: Path | None
) -> None:
    with database:  # one transaction, so that a crash leaves the old version intact
        database.execute("BEGIN IMMEDIATE")
        for migration in migrations[_get_version(database) :]:
            for statement in migration.split(";"):
                database.execute(statement)
        snapshots = read_format_1_snapshots(cache_path) if cache_path else {}
        for account, snapshot in snapshots.items():
            # A format-1 row has one artist id and no duration.
            rows = [[*row[:4], [row[4]], row[5], None] for row in snapshot["rows"]]
            database.execute(
                "INSERT OR IGNORE INTO liked_snapshots VALUES (?, ?, ?)",
                (account, json.dumps(rows), snapshot["read_at"]),
            )
        database.execute(f"PRAGMA user_version = {len(migrations)}")
    if cache_path:
        delete_format_1_entries(cache_path)


def _get_version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _check_integrity(database: sqlite3.Connection, path: Path | None, latest_version: int) -> None:
    try:
        is_intact = database.execute("PRAGMA quick_check").fetchone()[0] == "ok"
        version, table_count = database.execute(
            "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
        ).fetchone()
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        is_intact, version, table_count = False, 0, 0
    if not is_intact or version < 0 or bool(version) != bool(table_count):
        raise _create_corruption_error(path)
    if version > latest_version:
        raise BotError(
            f"The ledger {path} was written by a newer library-bot (format {version}; this one "
            f"reads up to {latest_version}), and was left as it is. Upgrade library-bot."
        )


def _create_corruption_error(path: Path | None) -> BotError:
    instructions = _RECOVERY_INSTRUCTIONS.format("move it away and run")
    return BotError(f"The ledger {path} is damaged, and was left as it is. {instructions}")
