"""The syntax of filter values, as typed in an option or in the config."""

import math
import re
from typing import NamedTuple

from bot.model import FEATURE_RANGES

_YEARS = re.compile(r"(\d{4})?(?:(\.\.|[-–—]|to)(\d{4}|\d\d)?)?")
_NUMBER = r"-?(?:\d+(?:[.,]\d+)?|\.\d+)"
_FEATURE_RANGE = re.compile(rf"([a-z]+)=({_NUMBER})?\.\.({_NUMBER})?")


class Interval(NamedTuple):
    """Both bounds are inclusive, and may be infinite."""

    low: float
    high: float

    def contains_value(self, value: float) -> bool:
        return self.low <= value <= self.high


def parse_years(text: str) -> Interval:
    """Parse "1970-1979", "1970-79", "1970s", "1975", "1970-" or "-1979"."""
    text = "".join(text.split()).lower()
    if decade := re.fullmatch(r"(\d{3}0)'?s", text):
        return Interval(int(decade[1]), int(decade[1]) + 9)
    match = _YEARS.fullmatch(text)
    first, separator, last = match.groups("") if match else ("", "", "")
    if not first and len(last) != 4:
        raise ValueError(f'"{text}" must look like 1970-1979, 1970s, 1975, 1970- or -1979')
    last = first if not separator else first[:2] + last if len(last) == 2 else last
    return _create_interval(text, first, last)


def parse_feature_range(text: str) -> tuple[str, Interval]:
    """Parse "energy=0..0.4", "tempo=120.." or "loudness=..-8" into a feature and its interval."""
    if not (match := _FEATURE_RANGE.fullmatch("".join(text.split()).lower())) or not (
        match[2] or match[3]
    ):
        raise ValueError(f'"{text}" must look like energy=0..0.4, tempo=120.. or valence=..0.3')
    if (feature := match[1]) not in FEATURE_RANGES:
        raise ValueError(f'"{feature}" is not a feature. Choose from: {", ".join(FEATURE_RANGES)}')
    interval, valid = _create_interval(text, match[2], match[3]), Interval(*FEATURE_RANGES[feature])
    if not all(valid.contains_value(bound) for bound in interval if math.isfinite(bound)):
        raise ValueError(f'"{text}" is out of range: {feature} is from {valid.low} to {valid.high}')
    return feature, interval


def _create_interval(text: str, low: str | None, high: str | None) -> Interval:
    bounds = (low or "-inf", high or "inf")
    interval = Interval(*(float(bound.replace(",", ".")) for bound in bounds))
    if interval.low > interval.high:
        raise ValueError(f'"{text}" is empty: give the lower bound first')
    return interval
