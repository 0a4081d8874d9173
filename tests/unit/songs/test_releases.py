import random

import pytest

from bot.model import Release
from bot.songs.albums import make_album_key
from bot.songs.releases import can_contain_candidates
from tests.support.tracks import get_eligible_titles, get_eligible_tracks, make_album, make_track

TITLES = [f"Song {number}" for number in range(20)]


def make_measured_album(name, values, titles=TITLES, feature="liveness"):
    return [
        make_track(title, name, features={feature: value})
        for title, value in zip(titles, values, strict=False)
    ]


@pytest.mark.parametrize(
    "name",
    ["Live in Tokyo", "The Peel Sessions", "Radio Broadcast 1975", "Nova Instrumental", "Outtakes"],
)
def test_release_name_gives_version_type_to_plain_titles(name):
    studio_track = make_track("Harbor", seconds=200)
    tracks = [make_track("Harbor", name, 200.05), make_track("Encore", name), studio_track]
    assert get_eligible_tracks(tracks) == [studio_track]


@pytest.mark.parametrize("name", ["Live Evil", "Live with the Band", "LIVE.LOVE", "At the Prison"])
def test_concert_hint_needs_older_songs(name):
    hinted = make_album(name, 1995, ["Harbor", "Tide", "Cover"])
    assert "Cover" not in get_eligible_titles(
        hinted + make_album("Debut", 1990, ["Harbor", "Tide"])
    )
    for other in (
        make_album("Debut", 1990, ["Harbor", "Dune"]),
        make_album("Again", 2005, ["Harbor", "Tide"]),
        make_album("Harbor", 1994, ["Harbor", "Tide"], album_group="single"),
        make_album(f"{name} (Deluxe)", 1995, ["Harbor", "Tide"]),
    ):
        assert "Cover" in get_eligible_titles(hinted + other)


@pytest.mark.parametrize(
    ("values", "studio_indexes"),
    [
        ([0.98], [0]),
        ([0.1, 0.9, 0.1, 0.9, 0.9, 0.1, 0.1, 0.1], range(8)),
        ([0.8, 0.9, 0.7], []),
        ([0.2, 0.8, 0.9, 0.7, 0.3, 0.8, 0.8, 0.9, 0.7], []),
        ([0.1] * 8 + [0.8] * 6, range(8)),
    ],
)
def test_only_run_of_high_liveness_is_concert(values, studio_indexes):
    tracks = make_measured_album("Debut", [0.1] * 20, [f"Old {title}" for title in TITLES])
    tracks += make_measured_album("Evening", values)
    assert get_eligible_titles(tracks) & set(TITLES) == {TITLES[index] for index in studio_indexes}


@pytest.mark.parametrize("seed", range(10))
def test_noisy_liveness_is_no_evidence(seed):
    generator = random.Random(seed)
    tracks = [
        make_track(f"Song {n}", f"Album {n // 12}", features={"liveness": generator.random()})
        for n in range(120)
    ]
    assert len(get_eligible_tracks(tracks)) == 120


@pytest.mark.parametrize(("liveness", "expected"), [(0.1, {"Studio"}), (0.9, set())])
def test_track_between_live_takes_on_compilation_depends_on_liveness(liveness, expected):
    tracks = make_album(
        "Gold", 2000, [f"{title} - Live" for title in TITLES], album_group="compilation"
    )
    tracks[9] = (
        tracks[9]._replace(title="Studio").replace_attributes(features={"liveness": liveness})
    )
    assert get_eligible_titles(tracks) == expected


def test_unlabelled_medley_among_outtakes_of_expanded_edition_is_outtake():
    outtakes = ["Song 1 - Take 4", "Song 2 / Jam Tune", *(f"{t} - Take 1" for t in TITLES[3:6])]
    tracks = make_album("Debut (Super Deluxe)", 2020, [*TITLES[:10], *outtakes])
    assert get_eligible_titles(tracks) == set(TITLES[:10])


def test_collection_with_durations_of_concert_is_live():
    concert = make_album("Live in Oslo", 1990, TITLES[:3])
    copies = [
        t._replace(id=t.title, album="Best Of", album_id="", duration_ms=t.duration_ms + 900)
        for t in concert
    ]
    others = [make_track(title, "Best Of", year=1990) for title in TITLES[3:6]]
    assert get_eligible_titles(concert + copies + others) == set(TITLES[3:6])


def test_earlier_album_with_durations_of_concert_is_studio():
    concert = make_album("Live in Oslo", 1990, TITLES[:3])
    album = [t._replace(id=t.title, album="Debut", album_id="", year=1989) for t in concert]
    assert get_eligible_tracks(concert + album) == album


def test_unlabelled_instrumental_renditions_are_excluded():
    renditions = make_measured_album("A", [0.9] * 4, feature="instrumentalness")
    originals = make_measured_album("Debut", [0.0] * 3, feature="instrumentalness")
    assert get_eligible_tracks(renditions) == renditions
    assert get_eligible_tracks(renditions + originals) == originals


@pytest.mark.parametrize(
    ("name", "group", "expected"),
    [
        ("Live in Tokyo", "album", False),
        ("Debut (Karaoke Version)", "album", False),
        ("Live in the Moment", "single", True),
        ("Long.Live.Nova (Deluxe Version)", "album", True),
        ("Live for Today", "album", True),
        ("Live for Today (Live)", "album", False),
        ("Debut (Deluxe with Live Tracks)", "album", True),
        ("Debut (Special Edition 2004)", "album", True),
        ("Debut (Original Mono & Stereo Mix)", "album", True),
        ("Debut (Remixes)", "album", False),
        ("Instrumental Tourist", "album", True),
    ],
)
def test_can_contain_candidates(name, group, expected):
    assert can_contain_candidates(Release("id", name, group, 2000), ()) == expected


@pytest.mark.parametrize(
    "suffix",
    [
        " (Deluxe)",
        " [2011 Remaster]",
        " (Taylor’s Version)",
        " - 25th Anniversary Edition",
        ": 20th Anniversary Super Deluxe Edition",
        " Platinum Edition",
        " (Deluxe Box Set / Remastered)",
        " (3am Edition) [Explicit]",
        " (Edición Especial)",
        " (豪華版)",
        " - EP",
    ],
)
@pytest.mark.parametrize("name", ["Red", "1989", "Harbor, Vol. 2", "÷"])
def test_album_key_ignores_edition_label(name, suffix):
    assert make_album_key(name + suffix) == make_album_key(name)


def test_album_key_unifies_volume_spellings():
    names = ["Harbor, Vol. 2", "Harbor Volume Two", "Harbor (Vol. II)", "Harbor (Vol. 2 Deluxe)"]
    assert len(set(map(make_album_key, names))) == 1


def test_album_key_distinguishes_albums():
    names = [
        "Nova",
        "Nova II",
        "Nova (Vol. 3)",
        "Nova (Vol. 4)",
        "Nova (Live)",
        "Nova (Blue Album)",
    ]
    names += ["Nova (Green Album)", "Nova: Reloaded", "Deluxe", "+", "÷"]
    assert len(set(map(make_album_key, names))) == len(names)
