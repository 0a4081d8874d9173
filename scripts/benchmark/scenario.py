"""Generated users, catalogs, corpora and tables."""

import csv
import random
import sqlite3
import tempfile
from contextlib import closing, contextmanager

from bot.clock import Clock
from tests.support.cli_runner import CliRunner
from tests.support.fake_data import generate_features, generate_id, generate_word

EDITION_LABELS = ["", " - Remastered 2011", " - Live"]
FOLLOWED_SETTINGS = "[refresh]\nfollowed = true\n"


@contextmanager
def open_scenario(like_count, track_count, followed_count=0, album_size=15):
    """Yield a logged-in CliRunner whose artist Nova has `track_count` tracks."""
    with tempfile.TemporaryDirectory() as home, CliRunner(home, Clock()) as cli:
        fake_data, rng = cli.fake_data, random.Random(0)
        fake_data.populate_top_lists(100)
        liked_ids = fake_data.add_old_likes(like_count)
        song_titles = fake_data.generate_titles(track_count // len(EDITION_LABELS))
        titles = [title + label for label in EDITION_LABELS for title in song_titles]
        cli.nova_ids = []
        for start in range(0, len(titles), album_size):
            cli.nova_ids += fake_data.add_release(
                "Nova",
                f"Record {generate_word(start)}",
                titles[start : start + album_size],
                year=1970 + 50 * start // len(titles),
                explicit=False,
            )
        cli.band_names = [generate_id(number).title() for number in range(followed_count)]
        for index, name in enumerate(cli.band_names):
            fake_data.followed.append(fake_data.add_artist(name)["id"])
            track_ids = fake_data.add_release(name, "Only", 45)
            fake_data.like_tracks(
                *track_ids[: 21 if index < 10 else 0], added_at="2016-01-01T00:00:00Z"
            )

        cli.top_ids = [track_id for ids in fake_data.top.values() for track_id in ids]
        for title in [*fake_data.get_titles(cli.top_ids), *song_titles]:
            fake_data.lyrics[title] = generate_lyrics(rng)
        neighbors = list_credits(fake_data, cli.top_ids + liked_ids)
        for title in song_titles:
            fake_data.played_with[title] = [
                (artist, neighbor_title, rng.randrange(16, 300))
                for neighbor_title, artist in rng.sample(neighbors, 100)
            ]
        for artist in sorted({artist for _, artist in neighbors}) if cli.band_names else ():
            similar_names = rng.sample(cli.band_names, min(followed_count, 50))
            fake_data.similar_artists[artist] = {n: rng.randrange(16, 900) for n in similar_names}
        cli.configure(FOLLOWED_SETTINGS)
        cli.login()
        yield cli


def reset_quota(cli):
    """Give the next command a whole daily budget."""
    with closing(sqlite3.connect(cli.home / "ledger.sqlite3")) as ledger, ledger:
        ledger.execute("DELETE FROM spending")


def list_credits(fake_data, track_ids):
    tracks = map(fake_data.tracks.get, track_ids)
    return [(track["name"], track["artists"][0]["name"]) for track in tracks]


def generate_lyrics(rng):
    return "\n".join(
        " the ".join(generate_word(rng.randrange(900)) for _ in range(4)) for _ in range(30)
    )


def write_corpus(path, playlist_count, credits=()):
    """Write playlists of 66 songs, a few of them hits and most of them rare.

    Every seventh song is one of `credits`, which are (title, artist) pairs.
    """
    rng, song_count = random.Random(1), int(88_000 * (playlist_count / 7000) ** 0.7)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["playlist_id", "title", "artist"])
        for playlist_id in range(playlist_count):
            for _ in range(66):
                number = int(song_count * rng.random() ** 3)
                credit = generate_word(number), generate_word(number // 5)
                if number % 7 == 0 and number // 7 < len(credits):
                    credit = credits[number // 7]
                writer.writerow([playlist_id, *credit])
    return path


def generate_frame(start, row_count):
    import pandas as pd

    rng = random.Random(start)
    return pd.DataFrame(
        {
            "track_id": f"id{number}",
            "title": generate_word(number),
            "artist": generate_word(number // 5),
            "album": generate_word(number // 12),
            "year": 1970 + number % 50,
            "lyrics": generate_lyrics(rng),
            "duration_ms": 200_000 + number,
            "popularity": number % 90,
            "genres": f"{generate_word(number % 40)};{generate_word(number % 7)}",
        }
        | generate_features(number)
        for number in range(start, start + row_count)
    )
