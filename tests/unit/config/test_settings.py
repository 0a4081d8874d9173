import json
import tomllib
from pathlib import Path

import msgspec
import pytest

from bot.config import Config, load_config, load_env
from bot.errors import InputError
from bot.paths import Paths

EXAMPLE_PATH = Path(__file__).parents[3] / "config.example.toml"


@pytest.fixture
def paths(tmp_path):
    return Paths(tmp_path, tmp_path, tmp_path)


def test_example_lists_every_setting_at_its_default(paths):
    assert tomllib.loads(EXAMPLE_PATH.read_text()) == json.loads(msgspec.json.encode(Config()))
    assert load_config(paths) == Config()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("metod = 'blend'", 'metod is not a setting. Did you mean "method"'),
        ("method = 'blnd'", '"blend"'),
        ("count = 0", "count"),
        ("count = true", "count"),
        ("features = 'energy'", "features: must be a list"),
        ("[schedule]\nday = 1", "schedule.day"),
        ("[schedule]\ntime = '25:00'", "schedule.time"),
        ("[schedule]\ntimezone = 'Mars/Base'", "schedule.timezone"),
        ("[services]\nspotify_api = 'http://example.com'", "services.spotify_api"),
        ("[notify]\nurls = 'tgram://s3cret'", "notify.urls"),
        ("notify = 3", "notify: must be a section"),
        ("[services]\npace = nan", "services.pace"),
        ("method = blend", "line 1"),
    ],
)
def test_error_names_key_and_hides_secrets(paths, text, expected):
    paths.config.write_text(text)
    with pytest.raises(InputError) as error_info:
        load_config(paths)
    assert expected in str(error_info.value) and "s3cret" not in str(error_info.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_load_accepts_common_encodings(paths, encoding):
    paths.config.write_bytes('playlist = "Café Björk"\r\n'.encode(encoding))
    paths.env.write_bytes("SOME_SETTING='abc'\r\n".encode(encoding))
    assert load_config(paths).playlist == "Café Björk"
    assert load_env(paths)["SOME_SETTING"] == "abc"


@pytest.mark.parametrize(
    "option",
    [
        ("--count", "0"),
        ("--count", "many"),
        ("--method", "best"),
        ("--features", "energy,mood"),
        ("--playlist", " "),
        ("--method", "als"),
    ],
)
def test_invalid_option_exits_2_without_requests(cli, option):
    assert (cli.run("add-artist", "Nova", *option).code, cli.server.log) == (2, [])


def test_load_converts_values_typed_as_another_type(paths):
    paths.config.write_text(
        'count = "7"\n[songs]\nlongest_minutes = 9.0\n[refresh]\nfollowed = "Yes"\n'
        '[sources]\ndeezer = 0\n[schedule]\ntime = 07:30:00\n[services]\npace = "0.5"\n'
    )
    config = load_config(paths)
    assert (config.count, config.songs.longest_minutes, config.services.pace) == (7, 9, 0.5)
    assert (config.refresh.followed, config.sources.deezer) == (True, False)
    assert config.schedule.time == "07:30"


def test_load_reports_all_errors_together(paths):
    paths.config.write_text("count = 0\n[schedule]\nday = 'someday'\n")
    with pytest.raises(InputError, match=r"count: .*\n  schedule\.day: "):
        load_config(paths)


def test_repr_hides_notification_urls():
    assert "s3cret" not in repr(Config().apply_overrides(notify={"urls": ["tgram://s3cret"]}))
