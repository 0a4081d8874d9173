import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.songs.non_songs import is_interlude
from tests.support.fake_data import generate_word
from tests.support.tracks import (
    EDITION_LABELS,
    VERSION_LABELS,
    get_eligible_titles,
    get_eligible_tracks,
    make_track,
)


def test_editions_form_one_song():
    tracks = [make_track("Harbor" + label) for label in EDITION_LABELS]
    assert get_eligible_titles([*tracks, make_track("Harbor", explicit=True)]) == {"Harbor"}


@pytest.mark.parametrize(("label", "version_type"), VERSION_LABELS.items())
def test_version_type_is_excluded_unless_allowed(label, version_type):
    tracks = [make_track("Harbor" + label)]
    assert get_eligible_tracks(tracks) == []
    assert get_eligible_tracks(tracks, [version_type]) == tracks


@pytest.mark.parametrize("suffix", [" Live", ": Acoustic", " Demo", " Take 2", " Live in Oslo"])
def test_ambiguous_suffix_is_label_only_after_known_title(suffix):
    track = make_track("Harbor" + suffix)
    assert get_eligible_tracks([track]) == [track]
    assert get_eligible_titles([track, make_track("Harbor")]) == {"Harbor"}


def test_playable_studio_original_is_preferred():
    original = make_track("Harbor", "Debut", year=1990, album_group="album")
    others = [
        make_track("Harbor", "The Big Box", year=1989, album_group="album"),
        make_track("Harbor", "Gold", year=1985, album_group="compilation"),
        make_track("Harbor", "Debut (Deluxe)", year=1990, album_group="album"),
        make_track("Harbor", "Import", year=1980, album_group="album", playable=False),
    ]
    assert get_eligible_tracks([*others, original]) == [original]


def test_ordinary_titles_stay_distinct_and_eligible():
    titles = [
        "Live Forever",
        "Alive",
        "To Live Is to Die",
        "(Just Like) Starting Over",
        "Welcome Home (Sanitarium)",
        "Echo, Part 1",
        "Echo, Part 2",
        "Wall - Pt. I",
        "Wall - Pt. II",
        "Demolition",
        "One",
        "The One",
        "Class of '99",
        "Class of '09",
        "Dance (On the Radio)",
        "Rooftops (A Liberation Broadcast)",
        "Letters (Paris 1919)",
        "Fire - Eurovision 2021",
        "Ob-La-Di",
        "Karaoke",
        "Море (Remake)",
        "Небо (Remake)",
        "Symphony No. 5 in C Minor, Op. 67: I. Allegro con brio",
        "Symphony No. 5 in C Minor, Op. 67: II. Andante con moto",
    ]
    assert get_eligible_titles(map(make_track, titles)) == set(titles)


def test_b_side_on_collection_is_eligible():
    assert get_eligible_tracks([make_track("Flip", "Greatest Hits", album_group="compilation")])


def test_mix_short_intro_and_silence_are_excluded():
    durations = {"Megamix": 4200, "Intro": 20, "Two Minutes Silence": 120, "Epic": 720}
    tracks = [make_track(title, seconds=seconds) for title, seconds in durations.items()]
    assert get_eligible_titles(tracks) == {"Epic"}


@pytest.mark.parametrize(
    ("title", "seconds", "expected"),
    [
        ("Outro", 300, True),
        ("Outro (feat. Otter)", 300, True),
        ("Harbor Interlude", 200, True),
        ("Harbor (Interlude) - Remastered", 200, True),
        ("Interlúdio II", 200, True),
        ("Интро", 200, True),
        ("Intro: Harbor", 60, True),
        ("Applause", 40, True),
        ("Applause", 200, False),
        ("Intro: Harbor", 200, False),
        ("Harbor / Tide Interlude", 400, False),
        ("Introduction to Love", 200, False),
        ("Amor de Outro", 200, False),
        ("Harbor (Without Intro)", 200, False),
        ("Harbor - No Intro", 200, False),
        ("Outro Lugar", 100, False),
        ("Harbor - Extended Intro Version", 200, False),
        ("Suite, Op. 3: I. Introduction", 100, False),
    ],
)
def test_is_interlude(title, seconds, expected):
    assert is_interlude(make_track(title, seconds=seconds)) == expected


@given(
    st.lists(
        st.tuples(
            st.integers(0, 5),
            st.sampled_from(["", *EDITION_LABELS, *VERSION_LABELS]),
            st.integers(0, 3),
        ),
        unique=True,
        max_size=25,
    ),
    st.integers(),
)
def test_grouping_ignores_release_order_and_repeats_no_song(rows, seed):
    albums = [[] for _ in range(4)]
    for song_number, label, album_index in rows:
        title = generate_word(song_number) + label
        albums[album_index].append(make_track(title, f"Disc {album_index}"))
    expected = get_eligible_tracks(track for album in albums for track in album)
    random.Random(seed).shuffle(albums)
    assert get_eligible_tracks(track for album in albums for track in album) == expected
    assert len({track.title[:10] for track in expected}) == len(expected)
