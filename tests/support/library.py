"""Helpers for the tests of writes, removals and undo."""

import pytest

from tests.support.cli_runner import Crash, crash_on_request

ADD = ("add-artist", "Nova")
DRY_RUN = (*ADD, "--dry-run")
LIST_ALL = (*DRY_RUN, "--more", "--count", "100")
DESTINATIONS = pytest.mark.parametrize(
    "options", [(), ("--playlist", "Finds")], ids=["liked", "playlist"]
)


def is_write(request):
    """Return whether `request` adds or deletes tracks."""
    return request.is_write and request.path != "/me/playlists"


def crash_at_write(cli, *args, applied):
    def matches(request):
        return request.method != "GET" and ("/me/library" in request.url or "/items" in request.url)

    with crash_on_request(matches, applied), pytest.raises(Crash):
        cli.run(*args)


def run_on_request(cli, matches, action, response=None):
    """Call `action` once, after the first matching request is served or gets `response`."""

    def fault(request):
        if matches(request):
            cli.clear_fault()
            result = response or cli.server.serve(request)
            action()
            return result

    cli.server.fault = fault


def get_destination_ids(fake_data):
    """Return the track ids in Liked Songs and in all playlists."""
    rows = (row for playlist in fake_data.playlists.values() for row in playlist["rows"])
    return [*fake_data.liked, *(track_id for track_id, _ in rows)]


def remove_tracks(fake_data, *ids):
    for track_id in ids:
        fake_data.liked.pop(track_id, None)
    for playlist in fake_data.playlists.values():
        playlist["rows"] = [row for row in playlist["rows"] if row[0] not in ids]


def get_block_names(cli):
    return [block["name"] for block in cli.run_json("block")["blocks"]]


def get_save_states(cli):
    return [save["state"] for run in cli.run_json("history")["runs"] for save in run["saves"]]
