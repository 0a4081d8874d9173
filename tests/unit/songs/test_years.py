import pytest

from bot.songs.editions import EditionRules, group_editions
from tests.support.tracks import make_album, make_track


@pytest.mark.parametrize(
    ("editions", "expected"),
    [
        ([("Harbor - Remastered 2010", "Debut", 1971)], 1971),
        ([("Harbor", "Debut (Remastered)", 1971)], 1971),
        ([("Harbor", "Debut", 1971), ("Harbor", "Harbor", 1970), ("Harbor", "Hits", 1990)], 1970),
        ([("Harbor", "Second", 1984), ("Harbor - Live", "Debut (Deluxe)", 1983)], 1984),
        ([("Harbor", "Debut", 1971), ("Harbor", "Import", 1900)], 1971),
        ([("Harbor - Original 1968 Single Mix", "Best Of", 2001)], 1968),
        ([("Harbor (Nova's Version) (From The Vault)", "Debut (Nova's Version)", 2021)], 2021),
        ([("Harbor - Live", "Evening", 1999)], 1999),
        ([("1999", "1989", 2014)], 2014),
        ([("Harbor - 2010 Remaster", "Debut", 2010)], None),
        ([("Harbor", "Debut (30th Anniversary Edition)", 2021)], None),
        ([("Harbor (Nova's Version)", "Debut (Nova's Version)", 2021)], None),
        ([("Harbor", "Greatest Hits", 2001)], None),
        ([("Harbor", "Greatest Hits", 2001), ("Harbor", "Again", 2015)], None),
        ([("Harbor", "Debut", None)], None),
    ],
)
def test_first_release_year(editions, expected):
    tracks = [make_track(title, album, year=year) for title, album, year in editions]
    [song] = group_editions(tracks, EditionRules())
    assert song.first_release_year == expected


@pytest.mark.parametrize(("year", "expected"), [(1971, 1971), (2000, None)])
def test_bonus_track_has_year_only_if_its_release_is_contemporary(year, expected):
    titles = ["Harbor", "Tide", "Dune"]
    tracks = make_album("Debut", 1970, titles) + make_album("Again", year, [*titles, "Flip"])
    years = {s.track.title: s.first_release_year for s in group_editions(tracks, EditionRules())}
    assert years == dict.fromkeys(titles, 1970) | {"Flip": expected}
