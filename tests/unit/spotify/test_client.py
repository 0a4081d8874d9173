import pytest

from bot.spotify.client import read_items
from bot.spotify.responses import InconsistentResponseError, Page


def create_page(start, end, total, has_more=False):
    return Page([{"id": number} for number in range(start, end)], total, has_more)


def read_pages(pages, **options):
    remaining_pages = iter(pages)
    return read_items(lambda offset: next(remaining_pages), **options).items


@pytest.mark.parametrize(
    ("pages", "options", "expected_count"),
    [
        ([create_page(0, 0, 0)], {}, 0),
        ([create_page(0, 3, 5), create_page(3, 5, 5)], {}, 5),
        ([create_page(0, 50, None, True), create_page(50, 60, None)], {}, 60),
        ([create_page(0, 50, 300)], {"may_end_early": True}, 50),
        ([create_page(0, 50, 300, True)], {"max_count": 20}, 20),
    ],
)
def test_read_items_returns_complete_list(pages, options, expected_count):
    assert read_pages(pages, **options) == create_page(0, expected_count, None).items


@pytest.mark.parametrize(
    "pages",
    [
        [create_page(0, 0, 5)],
        [create_page(0, 5, 3)],
        [create_page(0, 50, 60, True), create_page(0, 0, 0)],
        [create_page(0, 50, 60, True), create_page(50, 59, 59)],
        [create_page(1, 5, 5), create_page(4, 5, 5)],
    ],
    ids=["empty", "too long", "empty second page", "total changed", "item omitted"],
)
def test_read_items_rejects_inconsistent_pages(pages):
    with pytest.raises(InconsistentResponseError):
        read_pages(pages)
