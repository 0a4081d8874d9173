"""The Deezer client, and the conversion of its ranks to popularity."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.model import Track
from bot.pipeline.popularity import convert_ranks, get_popularity
from bot.songs.editions import wrap_track

TRACKS = [Track("", title, ("Vega",)) for title in ("Alpha", "Beta", "Gamma")]


def test_namesake_with_more_fans_is_not_used(fake_data, open_sources):
    fake_data.deezer_ranks["Vega"] = {"Alpha": 200, "Beta": 100}
    fake_data.related["Vega"] = ["Lyra"]
    fake_data.deezer_namesakes["Vega"] = {"Gamma": 900_000, "Other": 800_000}
    deezer = open_sources().deezer
    assert deezer.get_ranks("Vega", TRACKS) == [200, 100, None]
    assert deezer.get_related_artists("Vega", TRACKS) == ["Lyra"]
    assert deezer.get_related_artists("Vega", [Track("", "Unlisted", ("Vega",))]) == []


@pytest.mark.parametrize(
    ("ranks", "expected"),
    [
        ({"Alpha": 900_000, "Beta": 500_000, "Gamma": 700_000}, 30),
        ({"Gamma": 700_000}, 40),
    ],
)
def test_rank_is_converted_to_scale_of_known_popularity(fake_data, open_sources, ranks, expected):
    fake_data.deezer_ranks["Vega"] = ranks
    songs = [
        wrap_track(track.replace_attributes(popularity=value))
        for track, value in zip(TRACKS, (40, 20, None), strict=True)
    ]
    assert get_popularity(open_sources(), songs) == pytest.approx([40, 20, expected])


@given(st.lists(st.tuples(st.integers(1, 10**6), st.none() | st.integers(0, 100)), min_size=1))
def test_conversion_is_monotonic_and_in_range(pairs):
    ranks, values = zip(*sorted(pairs, key=lambda pair: pair[0]), strict=True)
    converted = convert_ranks(ranks, values)
    assert converted == sorted(converted) and converted[0] > 0 and converted[-1] <= 100
