"""One account's runs, saves, blocks, watch list and Liked Songs snapshot."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from bot.clock import DAY, Clock
from bot.model import Artist, Json, Track, is_spotify_id
from bot.store.records import (
    Album,
    Block,
    BlockTarget,
    LikedSnapshot,
    Run,
    RunState,
    Save,
    SaveState,
    WatchedArtist,
    decode_entry,
    encode_entry,
)

# Stored by name, so that the format does not depend on the layout of Track.
_TRACK_FIELDS = (
    "id",
    "title",
    "artists",
    "artist_ids",
    "album",
    "album_id",
    "year",
    "isrc",
    "duration_ms",
)


class Ledger:
    """The records of `account`, or of the last account that logged in if it is None.

    Outside `open_transaction`, every method commits before it returns.
    """

    def __init__(self, database: sqlite3.Connection, clock: Clock, account: str | None) -> None:
        self._database = database
        self._clock = clock
        row = database.execute(
            "SELECT value FROM facts WHERE account = '' AND name = 'last'"
        ).fetchone()
        self.account: str = account or (row[0] if row else "")

    @contextmanager
    def open_transaction(self) -> Iterator[None]:
        """Commit all writes of the block together, or none. Transactions may be nested."""
        if self._database.in_transaction:
            yield
            return
        with self._database:
            self._database.execute("BEGIN")
            yield

    def make_current(self) -> None:
        """Record this account as the one to show after a logout."""
        self._write_rows("INSERT OR REPLACE INTO facts VALUES ('', 'last', ?)", [(self.account,)])

    def get_runs(self) -> list[Run]:
        """Return the runs, oldest first."""
        rows = self._select_rows(
            "SELECT id, command, shelf, shelf_name, state, started_at FROM runs "
            "WHERE account = ? ORDER BY id"
        )
        return [*map(Run._make, rows)]

    def start_run(self, command: str, destination_id: str, destination_name: str) -> Run:
        self._write_rows(
            "INSERT INTO runs (account, command, shelf, shelf_name, state, started_at) "
            "VALUES (?, ?, ?, ?, 'open', ?)",
            [(self.account, command, destination_id, destination_name, self._clock.now())],
        )
        return self.get_runs()[-1]

    def close_run(self, run_id: int, state: RunState) -> None:
        finished_at = self._clock.now() if state == RunState.DONE else None
        self._write_rows(
            "UPDATE runs SET state = ?, finished_at = coalesce(finished_at, ?) WHERE id = ?",
            [(state, finished_at, run_id)],
        )

    def get_last_refresh_time(self) -> float | None:
        """Return when a refresh last succeeded, even if it was undone."""
        # A timestamp from a clock that was far ahead would keep every refresh from being due.
        finished_at: float | None = self._select_rows(
            "SELECT max(finished_at) FROM runs WHERE account = ? AND command = 'refresh' "
            "AND finished_at < ?",
            self._clock.now() + DAY,
        )[0][0]
        return finished_at

    def get_run_artists(self) -> list[tuple[int, str, bool]]:
        """Return (run id, artist key, is done) for each artist of an add-artist, oldest first."""
        return self._select_rows(
            "SELECT run, artist_id, done FROM run_artists JOIN runs ON id = run "
            "WHERE account = ? ORDER BY run_artists.rowid"
        )

    def set_run_artists(self, run_id: int, artist_keys: Iterable[str], done: bool) -> None:
        rows = [(run_id, key, done) for key in artist_keys]
        self._write_rows("INSERT OR REPLACE INTO run_artists VALUES (?, ?, ?)", rows)

    def get_saves(self) -> list[Save]:
        """Return the saves, oldest first, without the failed ones."""
        rows = self._select_rows(
            "SELECT track, method, reasons, artist_key, saves.state, saves.id, run, batch, shelf, "
            "sent_at, server_time, stored_id, added_at FROM saves JOIN runs ON runs.id = run "
            "WHERE account = ? AND saves.state != 'failed' ORDER BY saves.id"
        )
        saves = []
        for encoded_track, method, reasons, artist_key, *columns in rows:
            track = _decode_track(encoded_track)
            artist_key = artist_key or Artist(track.artist_id, track.artist).key
            saves.append(Save(track, method, (*json.loads(reasons),), artist_key, *columns))
        return saves

    def record_intent(
        self, run_id: int, saves: Sequence[Save], server_time: float | None
    ) -> list[Save]:
        """Record `saves` as one batch before it is sent, and return the stored records."""
        [[batch]] = self._database.execute("SELECT coalesce(max(id), 0) + 1 FROM saves")
        shared_values = (run_id, batch, self._clock.now(), server_time)
        self._write_rows(
            "INSERT INTO saves (track, method, reasons, artist_key, run, batch, sent_at, "
            "server_time, state) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'intended')",
            [
                (
                    _encode_target(s.track),
                    s.method,
                    json.dumps(s.reasons),
                    s.artist_key,
                    *shared_values,
                )
                for s in saves
            ],
        )
        return self.get_saves()[-len(saves) :]

    def update_saves(self, saves: Iterable[Save]) -> None:
        self._write_rows(
            "UPDATE saves SET state = ?, server_time = ?, stored_id = ?, added_at = ? WHERE id = ?",
            [(s.state, s.server_time, s.stored_id, s.added_at, s.id) for s in saves],
        )

    def set_save_state(self, saves: Iterable[Save], state: SaveState) -> None:
        self._write_rows("UPDATE saves SET state = ? WHERE id = ?", [(state, s.id) for s in saves])

    @cached_property
    def liked_snapshot(self) -> LikedSnapshot:
        """Liked Songs as of the latest reconciliation. A later read is compared with it."""
        rows = self._select_rows("SELECT entries, read_at FROM liked_snapshots WHERE account = ?")
        entries, read_at = rows[0] if rows else ("[]", 0)
        return LikedSnapshot([*map(decode_entry, json.loads(entries))], read_at)

    def set_liked_snapshot(self, snapshot: LikedSnapshot) -> None:
        if snapshot != self.liked_snapshot:
            entries = json.dumps([*map(encode_entry, snapshot.entries)], separators=(",", ":"))
            row = (self.account, entries, snapshot.read_at)
            self._write_rows("INSERT OR REPLACE INTO liked_snapshots VALUES (?, ?, ?)", [row])
            self.liked_snapshot = snapshot

    def get_watch_list(self) -> list[WatchedArtist]:
        """Return the watched artists with their settings, in the order of first addition."""
        rows = self._select_rows(
            "SELECT artist_id, name, settings, added_at FROM watched WHERE account = ? "
            "ORDER BY rowid"
        )
        return [
            WatchedArtist(
                Artist(key if is_spotify_id(key) else "", name), json.loads(settings), added_at
            )
            for key, name, settings, added_at in rows
        ]

    def get_watched_artists(self) -> list[Artist]:
        return [entry.artist for entry in self.get_watch_list()]

    def watch_artists(self, artists: Iterable[Artist], settings: Json | None = None) -> None:
        """Insert or update `artists`. If `settings` is None, existing rows keep their settings."""
        encoded = None if settings is None else json.dumps(settings)
        self._write_rows(
            "INSERT INTO watched VALUES (?1, ?2, ?3, coalesce(?4, '{}'), ?5) "
            "ON CONFLICT DO UPDATE SET name = ?3, settings = coalesce(?4, settings), added_at = ?5",
            [(self.account, a.key, a.name, encoded, self._clock.now()) for a in artists],
        )

    def unwatch_artist(self, artist: Artist) -> None:
        rows = [(self.account, artist.key)]
        self._write_rows("DELETE FROM watched WHERE account = ? AND artist_id = ?", rows)

    def get_blocks(self) -> list[Block]:
        rows = self._select_rows(
            "SELECT kind, target, unliked, since, id FROM blocks WHERE account = ? ORDER BY id"
        )
        return [
            Block(_decode_target(kind, target), bool(unliked), since, block_id)
            for kind, target, unliked, since, block_id in rows
        ]

    def add_blocks(self, blocks: Iterable[Block]) -> None:
        now = self._clock.now()
        rows = [(self.account, b.kind, _encode_target(b.target), b.unliked, now) for b in blocks]
        self._write_rows("INSERT INTO blocks VALUES (NULL, ?, ?, ?, ?, ?)", rows)

    def delete_blocks(self, blocks: Iterable[Block]) -> None:
        self._write_rows("DELETE FROM blocks WHERE id = ?", [(block.id,) for block in blocks])

    def get_value(self, name: str) -> Any:
        """Return the JSON value stored under `name`, or None."""
        rows = self._select_rows("SELECT value FROM facts WHERE account = ? AND name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def set_value(self, name: str, value: Any) -> None:
        if self.get_value(name) != value:
            row = (self.account, name, json.dumps(value))
            self._write_rows("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", [row])

    def _select_rows(self, query: str, *values: object) -> list[Any]:
        """Run `query`, whose parameters are the account and then `values`."""
        return self._database.execute(query, (self.account, *values)).fetchall()

    def _write_rows(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            with self.open_transaction():
                self._database.executemany(statement, rows)


def _encode_target(target: BlockTarget) -> str:
    names = _TRACK_FIELDS if isinstance(target, Track) else target._fields
    return json.dumps({name: getattr(target, name) for name in names})


def _decode_target(kind: str, text: str) -> BlockTarget:
    if kind == "song":
        return _decode_track(text)
    fields = json.loads(text)
    if kind == "album":
        return Album(fields["id"], fields["name"], Artist(*fields["artist"]))
    return Artist(**fields)


def _decode_track(text: str) -> Track:
    fields = json.loads(text)
    return Track(**fields | {name: tuple(fields[name]) for name in ("artists", "artist_ids")})
