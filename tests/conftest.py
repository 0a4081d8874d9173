import os

import pytest
from hypothesis import settings

from tests.support.cli_runner import SHARED_DATA_DIRECTORY, CliRunner

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolate_home(tmp_path, monkeypatch):
    monkeypatch.setenv("BOT_HOME", str(tmp_path / "home"))


@pytest.fixture
def logged_out_cli(tmp_path):
    """Not logged in. The user has 90 top tracks, and the artist Nova has 20 songs."""
    with CliRunner(tmp_path / "home") as cli:
        cli.fake_data.populate_top_lists()
        cli.nova_ids = cli.fake_data.add_release("Nova", "Debut", 20)
        yield cli


@pytest.fixture
def cli(logged_out_cli):
    logged_out_cli.login()
    return logged_out_cli


@pytest.fixture
def fake_data(logged_out_cli):
    return logged_out_cli.fake_data


@pytest.fixture
def shared_directory():
    if not SHARED_DATA_DIRECTORY.is_dir():
        pytest.skip("needs the real data in ../shared")
    return SHARED_DATA_DIRECTORY
