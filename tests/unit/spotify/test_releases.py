from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.errors import EmptyListingError
from bot.model import Artist
from bot.spotify.releases import ReleaseLister
from bot.spotify.responses import parse_page
from bot.store.cache import Cache
from tests.support.cli_runner import FakeClock

ARTIST = Artist("a", "A")
GROUPS = ("album", "single", "compilation")
counts = st.tuples(st.integers(1, 35), st.integers(0, 25), st.integers(0, 12))


class FakeListing:
    """A listing whose `total`, and `next` with it, is off by `total_error`."""

    def __init__(self, group_counts, total_error=0):
        self.ids = {
            g: [f"{g} {n}" for n in range(c)] for g, c in zip(GROUPS, group_counts, strict=True)
        }
        self.total_error, self.offsets, self.empty_offsets = total_error, [], []
        clock = FakeClock()
        self.cache = Cache(None, clock)
        client = SimpleNamespace(get_releases=self.get_page)
        self.lister = ReleaseLister(client, self.cache, None, clock)

    def get_page(self, _, offset):
        self.offsets.append(offset)
        items = [{"id": id_, "album_type": group} for group in GROUPS for id_ in self.ids[group]]
        total = len(items) + self.total_error
        page_items = [] if offset in self.empty_offsets else items[offset : offset + 10]
        return parse_page({"items": page_items, "total": total, "next": offset + 10 < total})

    def get_expected_ids(self):
        return {id_ for ids in self.ids.values() for id_ in ids}

    def read_ids(self, **options):
        return {release.id for release in self.lister.get_releases(ARTIST, **options)}


@given(
    counts,
    st.sampled_from([0, 1, 10, 37]),
    st.lists(st.lists(st.sampled_from(GROUPS[:2]), max_size=14), max_size=4),
)
def test_check_finds_every_added_album_and_single(group_counts, total_error, additions):
    listing = FakeListing(group_counts, total_error)
    assert listing.read_ids() == listing.get_expected_ids()
    for week, groups in enumerate(additions):
        for number, group in enumerate(groups):
            listing.ids[group].insert(0, f"new {week} {number}")
        assert listing.read_ids(max_age=-1) == listing.get_expected_ids()
    listing.cache.close()


@given(counts)
def test_unchanged_listing_costs_one_request(group_counts):
    listing = FakeListing(group_counts)
    listing.read_ids()
    listing.offsets.clear()
    assert listing.read_ids(max_age=-1) == listing.get_expected_ids()
    assert len(listing.offsets) == 1
    listing.cache.close()


@given(counts, st.sampled_from(GROUPS), st.integers(0, 35), st.booleans())
def test_change_at_any_position_is_found_if_the_total_is_right(
    group_counts, group, index, is_added
):
    listing = FakeListing(group_counts)
    listing.read_ids()
    if is_added:
        listing.ids[group].insert(index, "backdated")
    else:
        del listing.ids[group][index + 1 :]
    assert listing.read_ids(max_age=-1) == listing.get_expected_ids()
    listing.cache.close()


def test_listing_continues_past_a_total_that_is_too_low():
    listing = FakeListing((20, 14, 0), total_error=-19)
    assert listing.read_ids() == listing.get_expected_ids()


def test_empty_page_does_not_truncate_the_listing():
    listing = FakeListing((20, 14, 0))
    listing.empty_offsets = [19, 20]
    with pytest.raises(EmptyListingError):
        listing.read_ids()
    assert listing.lister.get_cached_listing(ARTIST) is None
    listing.empty_offsets = [20]
    assert listing.read_ids() == listing.get_expected_ids()
