"""The ledger's record of release checks, and of each recent release of a watched artist."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from bot.model import Artist, Release

# A format-1 ledger has no baselines, but `rotation` says since when a release is new.
RELEASE_SCHEMA = """
    CREATE TABLE release_checks (
        account TEXT NOT NULL, artist_key TEXT NOT NULL, artist_name TEXT NOT NULL,
        watched_since REAL NOT NULL, is_watched INTEGER NOT NULL, cursor TEXT, checked_at REAL,
        attempted_at REAL, error TEXT NOT NULL DEFAULT '', PRIMARY KEY (account, artist_key)
    );
    CREATE TABLE releases (
        account TEXT NOT NULL, artist_id TEXT NOT NULL, artist_name TEXT NOT NULL,
        release_id TEXT NOT NULL, name TEXT NOT NULL, type TEXT NOT NULL, year INTEGER,
        release_date TEXT NOT NULL, state TEXT NOT NULL, track_ids TEXT NOT NULL,
        PRIMARY KEY (account, artist_id, release_id)
    );
    INSERT INTO release_checks (account, artist_key, artist_name, watched_since, is_watched)
        SELECT account, artist, '', checked_at, 0 FROM rotation WHERE artist NOT LIKE 'name:%';
    DROP TABLE rotation
"""


class ReleaseState(StrEnum):
    """The values are stored."""

    KNOWN = "known"  # part of the baseline, or without a new song
    UNCLASSIFIED = "unclassified"  # dated in the future, or its tracks have not been read
    PENDING = "pending"  # new; the next successful refresh announces it
    UNDELIVERED = "undelivered"  # announced in the output, but not yet in a notification
    ANNOUNCED = "announced"


NEW_STATES = (ReleaseState.PENDING, ReleaseState.UNDELIVERED, ReleaseState.ANNOUNCED)


class ListingCursor(NamedTuple):
    """Where the albums ended in an artist's release listing when it was last read."""

    album_count: int
    last_album_id: str
    total: int | None  # None if Spotify's `total` is missing or proved wrong


class ReleaseCheck(NamedTuple):
    artist: Artist
    watched_since: float
    is_watched: bool = True  # at the latest refresh or add-artist
    cursor: ListingCursor | None = None
    checked_at: float | None = None  # the latest successful check
    attempted_at: float | None = None  # the same, or the latest repeated failure
    error: str = ""  # why the latest attempt failed


class ReleaseRecord(NamedTuple):
    artist: Artist
    release: Release
    state: str
    track_ids: Sequence[str] = ()  # of the release's new songs


class ReleaseStore:
    """The records of `account`. With `dry_run`, changes last only as long as this object."""

    def __init__(self, database: sqlite3.Connection, account: str, dry_run: bool = False) -> None:
        self._database = database
        self._account = account
        self._dry_run = dry_run

    @cached_property
    def checks(self) -> dict[str, ReleaseCheck]:
        """By artist key."""
        query = "SELECT * FROM release_checks WHERE account = ? ORDER BY rowid"
        return {
            key: ReleaseCheck(
                Artist("" if key.startswith("name:") else key, name),
                watched_since,
                bool(is_watched),
                cursor and ListingCursor(*json.loads(cursor)),
                *fields,
            )
            for _, key, name, watched_since, is_watched, cursor, *fields in self._database.execute(
                query, (self._account,)
            )
        }

    @cached_property
    def _records(self) -> dict[str, dict[str, ReleaseRecord]]:
        records: dict[str, dict[str, ReleaseRecord]] = {}
        rows = self._database.execute("SELECT * FROM releases WHERE account = ?", (self._account,))
        for _, artist_id, artist_name, *fields, state, track_ids in rows:
            records.setdefault(artist_id, {})[fields[0]] = ReleaseRecord(
                Artist(artist_id, artist_name), Release(*fields), state, json.loads(track_ids)
            )
        return records

    def get_watched_checks(self) -> list[ReleaseCheck]:
        return [check for check in self.checks.values() if check.is_watched]

    def get_artist_records(self, artist: Artist) -> dict[str, ReleaseRecord]:
        """Return the records of `artist` by release id."""
        return self._records.get(artist.id, {})

    def find_records(self, *states: str) -> list[ReleaseRecord]:
        """Return the watched artists' records that are in one of `states`."""
        return [
            record
            for check in self.get_watched_checks()
            for record in self.get_artist_records(check.artist).values()
            if record.state in states
        ]

    def save_changes(
        self, checks: Sequence[ReleaseCheck] = (), records: Sequence[ReleaseRecord] = ()
    ) -> None:
        """Insert or replace `checks` and `records` in one transaction."""
        self.checks.update((check.artist.key, check) for check in checks)
        for record in records:
            self._records.setdefault(record.artist.id, {})[record.release.id] = record
        check_rows = [
            (artist.key, artist.name, since, is_watched, cursor and json.dumps(cursor), *fields)
            for artist, since, is_watched, cursor, *fields in checks
        ]
        record_rows = [
            (*artist, *release, state, json.dumps(track_ids))
            for artist, release, state, track_ids in records
        ]
        self._write_rows(
            {
                "REPLACE INTO release_checks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)": check_rows,
                "REPLACE INTO releases VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)": record_rows,
            }
        )

    def set_state(self, records: Iterable[ReleaseRecord], state: ReleaseState) -> None:
        self.save_changes(records=[record._replace(state=state) for record in records])

    def delete_artists(self, artist_keys: Sequence[str]) -> None:
        for key in artist_keys:
            self.checks.pop(key, None)
            self._records.pop(key, None)
        rows = [(key,) for key in artist_keys]
        self._write_rows(
            {
                "DELETE FROM release_checks WHERE account = ? AND artist_key = ?": rows,
                "DELETE FROM releases WHERE account = ? AND artist_id = ?": rows,
            }
        )

    def _write_rows(self, rows_by_statement: dict[str, Sequence[Sequence[object]]]) -> None:
        if self._dry_run:
            return
        with self._database:
            for statement, rows in rows_by_statement.items():
                if rows:
                    self._database.executemany(statement, [(self._account, *row) for row in rows])
