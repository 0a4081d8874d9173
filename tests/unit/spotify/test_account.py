import pytest

from tests.support.responses import create_error_response


@pytest.mark.parametrize("path", ["/me/top", "/me/tracks", "/me/library", "/albums/", "/artists/"])
def test_online_status_fails_if_one_kind_of_read_is_rejected(cli, path):
    cli.run_ok("status", "--online")
    cli.inject_fault(
        lambda request: request.service == "spotify_api" and request.path.startswith(path),
        create_error_response(403),
    )
    assert cli.run("status", "--online").code == 1
    assert not cli.server.get_writes()
