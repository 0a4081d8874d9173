import pytest

from bot.model import Artist
from bot.songs.credits import split_own_tracks
from bot.songs.releases import get_release_key
from tests.support.tracks import make_album, make_track


def count_own_tracks(tracks, release_size=0):
    sizes = {get_release_key(tracks[0]): release_size}
    return len(split_own_tracks(Artist("Nova", "Nova"), tracks, sizes)[0])


@pytest.mark.parametrize(
    ("artists", "album_artists", "album", "expected"),
    [
        (("Otter", "Nova"), ("Otter", "Nova"), "Joint", 1),
        (("Otter", "Nova"), ("Nova",), "Duets", 1),
        (("Nova", "Otter"), ("Nova", "Otter"), "Otter Plays Nova", 1),
        (("Otter", "Nova"), ("Otter", "Nova"), "Otter Plays Nova", 0),
        (("Otter", "Nova"), ("Nova",), "A Tribute", 0),
        (("Otter", "Nova"), ("Otter", "Nova"), "A Tribute to Heron", 1),
        (("Otter", "Nova"), ("Otter",), "Guest Verse", 0),
        (("Otter",), ("Otter", "Nova"), "Split", 0),
        (("Nova",), ("Various Artists",), "Sampler", 0),
    ],
)
@pytest.mark.parametrize("has_ids", [True, False])
def test_track_and_release_must_both_credit_artist(
    artists, album_artists, album, expected, has_ids
):
    track = make_track("Harbor", album, artists=artists, album_artists=album_artists)
    if has_ids:
        track = track._replace(artist_ids=artists, album_artist_ids=album_artists)
    assert count_own_tracks([track]) == expected


def test_namesake_with_other_id_is_other_performer():
    assert count_own_tracks([make_track("Harbor", artist_ids=("namesake",))]) == 0


@pytest.mark.parametrize(
    ("titles", "group", "release_size", "expected"),
    [
        (["Ash", "Elm", "Oak"], "", 3, 3),
        (["Ash", "Elm", "Oak"], "", 12, 0),
        (["Ash", "Elm", "Oak"], "appears_on", 3, 0),
        (["Ash (feat. Nova)", "Elm (with Nova)", "Oak ft. Nova"], "", 3, 0),
        (["Ash"], "", 1, 0),
        (["Ash"], "single", 1, 1),
        (["Joint"], "", 1, 1),
        (["Nocturne, Op. 9 No. 2"], "", 12, 1),
    ],
)
def test_second_credit_without_release_credits(titles, group, release_size, expected):
    tracks = make_album("Joint", 2000, titles, artists=("Otter", "Nova"), album_group=group)
    assert count_own_tracks(tracks, release_size) == expected
