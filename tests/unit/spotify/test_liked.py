from hypothesis import given, settings
from hypothesis import strategies as st

from bot.spotify.liked import LikedSongs
from bot.spotify.responses import Page
from bot.store.cache import Cache
from bot.store.records import LikedSnapshot
from tests.support.cli_runner import FakeClock


class FakeClient:
    def __init__(self, like_count, page_size=50):
        self.rows = [(str(number), "0") for number in range(like_count)]
        self.page_size = page_size
        self.request_count = 0

    def get_liked_tracks(self, offset):
        self.request_count += 1
        end = offset + self.page_size
        items = [{"added_at": date, "track": {"id": id_}} for id_, date in self.rows[offset:end]]
        return Page(items, len(self.rows), end < len(self.rows))

    def read_snapshot(self, previous):
        clock = FakeClock()
        liked = LikedSongs(self, Cache(None, clock), clock, "account", lambda *_: None)
        return liked.read_snapshot(previous)


@settings(max_examples=100)
@given(
    st.integers(0, 400),
    st.sampled_from([50, 49, 17]),
    st.lists(st.lists(st.tuples(st.booleans(), st.integers(0, 500)), max_size=70), max_size=4),
)
def test_updated_snapshot_equals_library(like_count, page_size, weekly_changes):
    client, snapshot = FakeClient(like_count, page_size), LikedSnapshot([], 0)
    for week, changes in enumerate([[], *weekly_changes]):
        for is_like, number in changes:
            other_rows = [row for row in client.rows if row[0] != str(number)]
            client.rows = [(str(number), str(week)), *other_rows] if is_like else other_rows
        snapshot = client.read_snapshot(snapshot)
        assert [(track.id, added_at) for track, added_at in snapshot.entries] == client.rows


def test_removal_among_8000_likes_is_found_by_bisection():
    client = FakeClient(8000)
    snapshot = client.read_snapshot(LikedSnapshot([], 0))
    del client.rows[5678]
    client.request_count = 0
    assert "5678" not in {entry.track.id for entry in client.read_snapshot(snapshot).entries}
    assert client.request_count <= 9
