"""Invented artists, songs and one user."""

import hashlib
import random
from datetime import UTC, datetime

SYLLABLES = [
    "ba",
    "ce",
    "di",
    "fo",
    "gu",
    "ha",
    "ke",
    "lo",
    "mi",
    "nu",
    "po",
    "ra",
    "su",
    "te",
    "vo",
]
GENRES = ["folk", "soul", "disco", "punk", "jazz"]


def generate_id(*parts):
    return hashlib.sha1(repr(parts).encode()).hexdigest()[:22]


def generate_word(number):
    """Return a word that is unique to `number`."""
    digits = [number // len(SYLLABLES) ** position % len(SYLLABLES) for position in range(5)]
    return "".join(SYLLABLES[digit] for digit in digits).title()


def generate_features(seed):
    generator = random.Random(seed)
    fractions = (
        "danceability",
        "energy",
        "acousticness",
        "instrumentalness",
        "liveness",
        "valence",
    )
    return {name: round(generator.random(), 3) for name in fractions} | {
        "key": generator.randrange(12),
        "mode": generator.randrange(2),
        "loudness": round(generator.uniform(-20, -3), 2),
        "speechiness": round(generator.uniform(0.02, 0.3), 3),
        "tempo": round(generator.uniform(70, 180), 1),
    }


class FakeData:
    def __init__(self, clock):
        self.clock = clock
        self.clock_offset = 0  # seconds that the server's clock is ahead of the bot's
        self.account = "first"
        self.artists, self.albums, self.tracks = {}, {}, {}
        self.releases, self.track_lists = {}, {}  # by artist id; by album id
        self.features, self.popularity, self.isrc_features = {}, {}, {}
        self.deezer_ranks, self.related, self.lyrics, self.played_with = {}, {}, {}, {}
        self.deezer_namesakes, self.similar_artists, self.labs_algorithms = {}, {}, None
        self.top = {"short_term": [], "medium_term": [], "long_term": []}
        self.liked = {}  # id -> added_at, oldest first
        self.stored_as = {}  # ids that Spotify relinks when they are saved
        self.playlists, self.followed = {}, []
        self._title_count = 0

    def add_artist(self, name, namesake=0):
        id_ = generate_id(name, namesake)
        self.releases.setdefault(id_, [])
        return self.artists.setdefault(id_, {"id": id_, "name": name})

    def generate_titles(self, count):
        self._title_count += count
        return [
            generate_word(number) for number in range(self._title_count - count, self._title_count)
        ]

    def add_release(
        self, artist, name, titles, group="album", year=2000, has_attributes=True, **fields
    ):
        """Return the track ids. `titles` is a list, or a count of generated ones."""
        artist = self.add_artist(artist) if isinstance(artist, str) else artist
        album_id = generate_id(artist["id"], name, group, year)
        album = {"id": album_id, "name": name, "album_type": group, "release_date": f"{year}-01-01"}
        if album_id not in self.albums:
            self.releases[artist["id"]].append(album_id)
        self.albums[album_id] = album = album | {"artists": [artist]}
        ids = []
        for title in self.generate_titles(titles) if isinstance(titles, int) else titles:
            ids.append(id_ := generate_id(album_id, title))
            self.tracks[id_] = {
                "id": id_,
                "name": title,
                "artists": [artist],
                "album": album,
                "duration_ms": 200_000,
                "external_ids": {"isrc": id_[:12].upper()},
            } | fields
            if has_attributes:
                self.features[id_] = generate_features(artist["name"] + title.split(" - ")[0])
                self.popularity[id_] = int(id_[:4], 16) % 90 + 1
        self.track_lists.setdefault(album_id, []).extend(ids)
        return ids

    def populate_top_lists(self, per_term=30):
        for term, top_ids in self.top.items():
            top_ids[:] = self.add_release(f"Favorite {term}", f"Top {per_term}", per_term)

    def rename_artist(self, old_name, new_name):
        """Rename the artist in every track and album. The id stays."""
        self.add_artist(old_name)["name"] = new_name

    def get_server_time(self):
        return self.clock.now() + self.clock_offset

    def format_now(self):
        return datetime.fromtimestamp(self.get_server_time(), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def like_tracks(self, *ids, added_at=None):
        for id_ in ids:
            self.liked.pop(id_, None)
            self.liked[id_] = added_at or self.format_now()

    def add_old_likes(self, count):
        ids = [
            i
            for n in range(0, count, 20)
            for i in self.add_release(f"Old {generate_word(n)}", "Old", 20)
        ]
        self.like_tracks(*ids[:count], added_at="2015-06-01T12:00:00Z")
        return ids[:count]

    def add_playlist(self, name, ids=(), owner=None, public=False):
        id_ = generate_id("playlist", len(self.playlists), name)
        rows = [(track, "2020-01-01T00:00:00Z") for track in ids]
        owner = {"id": owner or self.account}
        self.playlists[id_] = {
            "id": id_,
            "name": name,
            "public": public,
            "owner": owner,
            "rows": rows,
        }
        return self.playlists[id_]

    def get_titles(self, ids):
        return [self.tracks[id_]["name"] for id_ in ids]
