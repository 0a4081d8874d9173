import pytest

from bot.model import Release
from bot.songs.editions import EditionRules, group_editions
from bot.songs.novelty import classify_release
from tests.support.tracks import make_album

OLD_TITLES = ["Harbor", "Tide", "Dune"]
CATALOG = [
    ("Debut", "album", "2010-01-01", [*OLD_TITLES, "Sketch - Demo"]),
    ("Spark", "single", "2026-02-01", ["Spark"]),
    ("Second", "album", "2026-03-01", ["Ash", "Elm"]),
]


def classify_album(name, group, titles, date="2026-06-01"):
    rows = [*CATALOG, (name, group, date, titles)]
    releases = [Release(str(i), n, g, int(d[:4]), d) for i, (n, g, d, _) in enumerate(rows)]
    tracks = [
        track._replace(album_id=release.id)
        for release, row in zip(releases, rows, strict=True)
        for track in make_album(release.name, release.year, row[3], album_group=release.group)
    ]
    content = classify_release(releases[-1], group_editions(tracks, EditionRules()), releases)
    return content.kind, {song.track.title for song in content.new_songs}


@pytest.mark.parametrize(
    ("name", "group", "titles", "expected"),
    [
        ("Third", "album", ["Spark", "Oak", "Sketch", "Outro"], {"Spark", "Oak", "Sketch"}),
        ("Second (Deluxe)", "album", ["Ash", "Elm", "Oak"], {"Oak"}),
        ("Greatest", "single", ["Greatest", "Greatest - Instrumental"], {"Greatest"}),
        ("Hits and Misses", "album", ["Oak", "Yew"], {"Oak", "Yew"}),
        ("Live in the Moment", "single", ["Live in the Moment"], {"Live in the Moment"}),
    ],
)
def test_new_release_lists_its_new_songs(name, group, titles, expected):
    assert classify_album(name, group, titles) == ("new", expected)


@pytest.mark.parametrize(
    ("name", "group", "titles", "expected"),
    [
        ("Debut", "album", OLD_TITLES, "reissue"),
        ("Debut (Expanded)", "album", [*OLD_TITLES, "Flip"], "reissue"),
        ("Lost Album (2026 Remaster)", "album", ["Oak"], "reissue"),
        ("Ash", "single", ["Ash"], "reissue"),
        ("Best Of", "album", ["Harbor", "Ash", "Flip"], "collection"),
        ("Gold", "compilation", ["Flip"], "collection"),
        ("Evening", "album", ["Harbor - Live", "Cover - Live"], "live"),
        ("Live in Oslo", "album", [], "live"),
        ("Spark (Remixes)", "single", ["Spark - Otter Remix"], "alternate"),
    ],
)
def test_repackaged_release_has_no_new_song(name, group, titles, expected):
    assert classify_album(name, group, titles) == (expected, set())


def test_release_of_same_day_is_not_earlier():
    assert classify_album("Second", "album", ["Ash", "Elm"], "2026-03-01") == (
        "new",
        {"Ash", "Elm"},
    )
