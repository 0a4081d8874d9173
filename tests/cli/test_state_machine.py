"""Any sequence of commands, user actions and faults keeps the library's promises.

For a longer search: STATE_MACHINE_SEEDS=500 pytest tests/cli/test_state_machine.py
"""

import os
import random
from collections import Counter
from contextlib import nullcontext, suppress
from itertools import count

import pytest

from bot.clock import DAY, MINUTE
from tests.support.cli_runner import CliRunner, Crash, crash_on_request
from tests.support.library import is_write
from tests.support.responses import Response, create_error_response, create_quota_response

TO_PLAYLIST = ("--playlist", "Finds")
COMMANDS = [
    ("add-artist", "{Nova}", "--count", "3"),
    ("add-artist", "{Vega}", "--count", "2"),
    ("add-artist", "{Nova}", "{Vega}", "--more", "--count", "2"),
    ("add-artist", "{Nova}", "--more", "--count", "2", *TO_PLAYLIST),
    ("add-artist", "{Vega}", "--count", "1", *TO_PLAYLIST),
    ("refresh", "--count", "3"),
    ("refresh", "--count", "1"),
    ("refresh", "--count", "1", *TO_PLAYLIST),
    ("refresh", "--dry-run"),
    ("undo",),
    ("undo",),
    ("undo", "--song", "{song}"),
]
RESPONSES = {
    "401": create_error_response(401),
    "429": Response(429, {}, {"Retry-After": 30}),
    "quota": create_quota_response(600),
    "5xx": Response(503),
    "empty": Response(200, {"items": [], "total": 0}),
    "empty page": Response(200, {"items": [], "total": 4}),
}
SEED_COUNT = int(os.environ.get("STATE_MACHINE_SEEDS", 12))
STEP_COUNT = 24


class LibraryMachine:
    def __init__(self, cli, seed):
        self.cli, self.random = cli, random.Random(seed)
        self.fake_data = fake_data = self.cli.fake_data
        self.spotify = self.cli.server.spotify
        fake_data.populate_top_lists(8)
        self.catalog_ids = []
        for artist in ("Nova", "Vega"):
            titles = fake_data.generate_titles(9)
            self.catalog_ids += fake_data.add_release(artist, "Debut", titles)
            remasters = [f"{title} - Remastered" for title in titles]
            self.catalog_ids += fake_data.add_release(artist, "Gold", remasters, "compilation")
        self.playlist = fake_data.add_playlist("Finds")
        fake_data.clock_offset = self.choose(0, -400, 400)
        fake_data.add_old_likes(self.choose(0, 2))
        self.own_likes = dict(fake_data.liked)
        self.observed_ids = set()  # the user's likes that a completed run has read
        self.removed_songs = set()
        self.is_playlist_known = False
        self.last_sent_id = self.catalog_ids[0]
        self.violations = []
        self.cli.configure('[refresh]\nartists = ["Nova"]')
        self.cli.login()
        self.serve_request = self.cli.server.serve
        self.cli.server.serve = self.check_and_serve

    def choose(self, *options):
        """Return a random option, and print it for the report of a failed test."""
        print(option := self.random.choice(options), end=" ")
        return option

    def get_song(self, track_id):
        return self.fake_data.tracks[track_id]["name"].split(" - ")[0]

    def get_playlist_ids(self):
        return [track_id for track_id, _ in self.playlist["rows"]]

    def check_and_serve(self, request):
        """Record each write that breaks a promise when Spotify receives it."""
        if is_write(request) and request.method != "DELETE":
            self.spotify.apply_due_writes()
            is_like = request.method == "PUT"
            uris = request.query["uris"].split(",") if is_like else request.json()["uris"]
            present_ids = self.fake_data.liked if is_like else self.get_playlist_ids()
            forbidden_songs = self.removed_songs | {*map(self.get_song, present_ids)}
            self.violations += [u for u in uris if self.get_song(u[-22:]) in forbidden_songs]
            self.last_sent_id = uris[0][-22:]
        return self.serve_request(request)

    def run_command(self, command, context=None):
        links = {
            n: f"spotify:artist:{self.fake_data.add_artist(n)['id']}" for n in ("Nova", "Vega")
        }
        args = [arg.format(song=f"spotify:track:{self.last_sent_id}", **links) for arg in command]
        previous_ids = set(self.own_likes)
        exit_code = None
        with context or nullcontext(), suppress(Crash):
            result = self.cli.run(*args)
            exit_code = result.code
            assert "has a fault" not in result.err
        if "--dry-run" in command:
            assert not self.cli.server.get_writes()
        elif exit_code == 0 and "--playlist" in command:
            self.is_playlist_known |= bool(self.cli.server.get_writes())
        self.cli.clear_fault()
        self.advance_clock(1)
        return previous_ids & set(self.own_likes) if exit_code == 0 else set()

    def perform_user_action(self):
        self.advance_clock(2 * MINUTE)
        kind = self.choose("like", "like", "unlike", "unlike", "remove row", "clear playlist")
        liked, playlist_ids = self.fake_data.liked, self.get_playlist_ids()
        if kind == "like":
            # Favors the song that the bot sent last, whose ownership is in question.
            track_id = self.choose(self.last_sent_id, self.random.choice(self.catalog_ids))
            self.fake_data.like_tracks(track_id)
            self.own_likes[track_id] = liked[track_id]
            self.removed_songs.discard(self.get_song(track_id))
        elif kind == "unlike" and liked:
            track_id = self.choose(*list(liked)[-4:])
            del liked[track_id]
            # A like that was added and removed between two runs was never there to be read.
            if not self.own_likes.pop(track_id, None) or track_id in self.observed_ids:
                self.record_removal(track_id)
            self.observed_ids.discard(track_id)
        elif kind != "unlike" and playlist_ids:
            ids = playlist_ids if kind == "clear playlist" else [self.choose(*playlist_ids)]
            self.playlist["rows"] = [row for row in self.playlist["rows"] if row[0] not in ids]
            for track_id in ids:
                self.record_removal(track_id)
        self.advance_clock(2)

    def record_removal(self, track_id):
        if self.get_song(track_id) not in map(self.get_song, self.fake_data.liked):
            self.removed_songs.add(self.get_song(track_id))

    def run_without_fault(self):
        self.observed_ids |= self.run_command(self.choose(*COMMANDS))

    def run_with_errors(self):
        name, indexes = self.choose(*RESPONSES, "5xx"), count()
        start_index = self.choose("write", "write", self.random.randrange(9))

        def matches(request):
            if request.service != "spotify_api" or (name.startswith("empty") and request.is_write):
                return False
            return request.is_write if start_index == "write" else next(indexes) >= start_index

        applied = name == "5xx" and self.choose(False, True)
        self.cli.inject_fault(matches, RESPONSES[name], self.choose(1, 99), applied)
        self.run_command(self.choose(*COMMANDS))

    def run_with_crash(self):
        index, indexes = self.choose("write", "write", self.random.randrange(9)), count()

        def matches(request):
            if "/spotify_api/" not in request.url:
                return False
            return request.method != "GET" if index == "write" else next(indexes) == index

        context = crash_on_request(matches, applied=self.choose(False, True))
        self.run_command(self.choose(*COMMANDS), context)

    def run_with_user_action(self):
        """The user acts at any moment but between the last read and the write."""
        moment = self.choose("first read", "429", "429", "after write")

        def fault(request):
            if not (request.path == "/me/tracks" if moment == "first read" else is_write(request)):
                return None
            self.cli.clear_fault()
            if request.method == "PUT":
                self.last_sent_id = request.query["uris"][-22:]
            response = RESPONSES["429"] if moment == "429" else self.cli.server.serve(request)
            self.perform_user_action()
            return response

        self.cli.server.fault = fault
        self.run_command(self.choose(*COMMANDS))

    def degrade_service(self):
        self.advance_clock(MINUTE)
        self.spotify.write_lag = self.choose(0, 0.5, 3, 30)
        self.spotify.max_page_size = self.choose(50, 3)

    def rename_artist_and_playlist(self):
        name = self.choose("Quasar", "Pulsar")
        self.fake_data.rename_artist("Nova", name)
        if self.is_playlist_known:
            self.playlist["name"] = name

    def delete_cache(self):
        if self.choose(False, True):
            self.cli.run_ok("logout")
            self.advance_clock(11 * MINUTE)  # outlasts a rate limit
            self.cli.login()
        (self.cli.home / "cache.sqlite3").unlink(missing_ok=True)

    def advance_clock(self, seconds=8 * DAY):
        self.cli.clock.time += seconds
        self.spotify.apply_due_writes()

    def check_undo_is_complete(self):
        """Undoing every run leaves only the user's likes and the saves listed as unclaimed."""
        self.spotify.write_lag = 0
        self.advance_clock()
        assert any(not self.cli.run_json("undo")["run"] for _ in range(STEP_COUNT))
        saves = [save for run in self.cli.run_json("history")["runs"] for save in run["saves"]]
        unclaimed_ids = {save["track_id"] for save in saves if save["state"] == "unclaimed"}
        remaining_ids = {*self.fake_data.liked.keys() - self.own_likes, *self.get_playlist_ids()}
        assert remaining_ids <= unclaimed_ids

    def check_own_likes_keep_their_dates(self):
        assert self.own_likes.items() <= self.fake_data.liked.items()

    def check_no_write_repeats_or_restores_a_song(self):
        assert not self.violations
        assert max(Counter(map(self.get_song, self.get_playlist_ids())).values(), default=1) == 1
        assert len(self.fake_data.playlists) == 1


@pytest.fixture
def cli(tmp_path):
    with CliRunner(tmp_path / "home") as cli:
        yield cli


@pytest.mark.parametrize("seed", range(SEED_COUNT))
def test_random_sequence_keeps_library_invariants(cli, seed):
    machine = LibraryMachine(cli, seed)
    step_weights = {
        machine.run_without_fault: 4,
        machine.run_with_errors: 2,
        machine.run_with_crash: 2,
        machine.run_with_user_action: 3,
        machine.perform_user_action: 6,
        machine.degrade_service: 1,
        machine.rename_artist_and_playlist: 1,
        machine.delete_cache: 1,
        machine.advance_clock: 1,
    }
    for step in machine.random.choices([*step_weights], step_weights.values(), k=STEP_COUNT):
        print(f"\n{step.__name__}:", end=" ")
        step()
        machine.check_own_likes_keep_their_dates()
        machine.check_no_write_repeats_or_restores_a_song()
    machine.check_undo_is_complete()
    machine.check_own_likes_keep_their_dates()
