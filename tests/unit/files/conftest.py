import json

import pytest

from bot.files.tracks import read_tracks


@pytest.fixture
def read_file(tmp_path):
    """Write text, bytes or a JSON value to a file and read it. A warning fails the test."""

    def write_and_read(content, name="file.csv", warn=pytest.fail):
        text = json.dumps(content) if isinstance(content, list | dict) else content
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return read_tracks(tmp_path / name, warn)

    return write_and_read
