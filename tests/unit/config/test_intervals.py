from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.config.intervals import parse_feature_range, parse_years


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1970-1979", (1970, 1979)),
        (" 1970 – 1979 ", (1970, 1979)),
        ("1970..1979", (1970, 1979)),
        ("1970-79", (1970, 1979)),
        ("1970s", (1970, 1979)),
        ("1975", (1975, 1975)),
        ("2000-", (2000, inf)),
        ("-1979", (-inf, 1979)),
    ],
)
def test_parse_years(text, expected):
    assert parse_years(text) == expected


@pytest.mark.parametrize("text", ["-", "70", "-79", "1975s", "19700", "1999-01", "1970,1980"])
def test_parse_years_rejects_ambiguous_text(text):
    with pytest.raises(ValueError, match=text):
        parse_years(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("energy=0..0.4", ("energy", (0, 0.4))),
        ("Energy = 0,2 .. 0,4", ("energy", (0.2, 0.4))),
        ("loudness=-20..-8", ("loudness", (-20, -8))),
        ("tempo=120..", ("tempo", (120, inf))),
        ("valence=..0.3", ("valence", (-inf, 0.3))),
    ],
)
def test_parse_feature_range(text, expected):
    assert parse_feature_range(text) == expected


@given(st.text("0123456789-.,s= ", max_size=12))
def test_parsed_interval_is_never_empty(text):
    for parse in (parse_years, lambda bounds: parse_feature_range(f"tempo={bounds}")[1]):
        try:
            low, high = parse(text)
        except ValueError as error:
            assert str(error).startswith('"')
        else:
            assert low <= high
