"""Responses of the services, until they expire. Deleting it costs requests and nothing else."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from bot.clock import Clock
from bot.model import Json
from bot.paths import create_private_file

CACHE_VERSION = 2
# Format 1 used the table `entries`, which stays until the ledger's migration has read it.
_SCHEMA = f"""
DROP TABLE IF EXISTS items;
CREATE TABLE items (
    namespace TEXT, key TEXT, expires REAL NOT NULL, value TEXT NOT NULL,
    PRIMARY KEY (namespace, key)
);
CREATE INDEX items_by_expiry ON items (expires);
PRAGMA user_version = {CACHE_VERSION};
"""


class Cache:
    """Thread-safe JSON values by namespace and key. If `path` is None, it is in memory."""

    def __init__(self, path: Path | None, clock: Clock) -> None:
        self._path = path
        self._clock = clock
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None

    def get(self, namespace: str, key: str) -> Any:
        return self.get_many(namespace, [key]).get(key)

    def get_many(self, namespace: str, keys: Iterable[str]) -> dict[str, Any]:
        """Return the cached values of `keys`. A cached miss has the value None."""
        return self._select_values(
            namespace, "AND key IN (SELECT value FROM json_each(?))", json.dumps([*keys])
        )

    def get_all(self, namespace: str) -> dict[str, Any]:
        return self._select_values(namespace, "")

    def put(self, namespace: str, key: str, value: Any, lifetime: float) -> None:
        self.put_many(namespace, {key: value}, lifetime)

    def put_many(self, namespace: str, values: Mapping[str, Any], lifetime: float) -> None:
        expires = self._clock.now() + lifetime
        rows = [(namespace, key, expires, json.dumps(value)) for key, value in values.items()]
        self._execute_or_rebuild("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?)", *rows)

    def delete_entries(self, namespace: str, key: str | None = None) -> None:
        self._execute_or_rebuild(
            "DELETE FROM items WHERE namespace = ? AND key = coalesce(?, key)", (namespace, key)
        )

    def clear(self) -> None:
        """Replace the file with an empty one, so that no freed page keeps its content."""
        self.close()
        if self._path:
            delete_database(self._path)
            create_private_file(self._path)

    def close(self) -> None:
        with self._lock:
            self._close_connection()

    def _select_values(self, namespace: str, condition: str, *values: object) -> dict[str, Any]:
        rows = self._execute_or_rebuild(
            f"SELECT key, value FROM items WHERE namespace = ? AND expires > ? {condition}",
            (namespace, self._clock.now(), *values),
        )
        try:
            return {key: json.loads(value) for key, value in rows}
        except ValueError, TypeError:
            self.delete_entries(namespace)
            return {}

    def _execute_or_rebuild(self, statement: str, *rows: Sequence[object]) -> list[Any]:
        with self._lock:
            try:
                return self._execute_statement(statement, rows)
            except sqlite3.DatabaseError as error:
                if "locked" in str(error) or not self._path:
                    raise
                self._close_connection()
                delete_database(self._path)
                return self._execute_statement(statement, rows)

    def _execute_statement(self, statement: str, rows: Sequence[Sequence[object]]) -> list[Any]:
        if self._database is None:
            name = create_private_file(self._path) if self._path else ":memory:"
            self._database = sqlite3.connect(name, timeout=30, check_same_thread=False)
            self._database.execute("PRAGMA synchronous = OFF")
            if self._database.execute("PRAGMA user_version").fetchone()[0] != CACHE_VERSION:
                self._database.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT;")
            self._database.execute("DELETE FROM items WHERE expires <= ?", (self._clock.now(),))
        with self._database:
            return [result for row in rows for result in self._database.execute(statement, row)]

    def _close_connection(self) -> None:
        if self._database:
            self._database.close()
        self._database = None


def read_format_1_snapshots(path: Path) -> dict[str, Json]:
    """Return the Liked Songs snapshots in the cache at `path` by account, expired ones too."""
    if not path.exists():
        return {}
    with closing(sqlite3.connect(path, timeout=30)) as database:
        try:
            rows = database.execute("SELECT key, value FROM entries WHERE shelf = 'liked'")
            return {account: json.loads(value) for account, value in rows}
        except (sqlite3.DatabaseError, ValueError) as error:  # another format, or corrupt
            if "locked" in str(error):
                raise
            return {}


def delete_format_1_entries(path: Path) -> None:
    if path.exists():
        with closing(sqlite3.connect(path)) as database, suppress(sqlite3.DatabaseError):
            database.execute("DROP TABLE IF EXISTS entries")


def delete_database(path: Path) -> None:
    for suffix in ("", "-journal"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)
