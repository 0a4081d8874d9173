import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.errors import BotError, UsageError
from bot.files.output import validate_output_path, write_picks
from bot.files.tracks import read_tracks
from bot.model import Track

TRACK = Track("1" * 22, "=1+1", ("+44", "Tyler, The Creator"), album="Кино", year=1999)


def test_write_picks_escapes_formulas_but_not_numbers(tmp_path):
    details = {"score": -0.123456, "method": None, "reasons": ["@a", "b"]}
    write_picks(path := tmp_path / "picks.csv", [TRACK], [details])
    assert path.read_bytes().decode() == (
        "\ufeffposition,title,artist,album,isrc,year,duration_ms,url,score,method,reasons\r\n"
        f"1,'=1+1,\"'+44; Tyler, The Creator\",Кино,,1999,,{TRACK.url},-0.1235,,'@a; b\r\n"
    )
    assert read_tracks(path, pytest.fail).tracks == [TRACK]


@settings(derandomize=True)
@given(st.lists(st.text("=+-@';,\"aé語1", min_size=1), min_size=1, max_size=5))
def test_write_picks_round_trips_any_title(tmp_path_factory, titles):
    path = tmp_path_factory.mktemp("output") / "picks.csv"
    write_picks(path, [TRACK._replace(title=title) for title in titles], [{}] * len(titles))
    assert [track.title for track in read_tracks(path, pytest.fail).tracks] == titles
    rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)


def test_write_picks_lists_links_and_names_tracks_without_id(tmp_path):
    write_picks(path := tmp_path / "picks.TXT", [TRACK, Track("", "A\nB", ("Nova",))], [{}, {}])
    assert path.read_text() == f"{TRACK.url}\nNova - A B\n"


def test_write_picks_keeps_previous_file_after_failure(tmp_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "picks.txt").write_text("previous")
    monkeypatch.setattr("os.fsync", raise_disk_full)
    with pytest.raises(BotError, match="No space left"):
        write_picks(path, [TRACK], [{}])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["previous"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("picks.xlsx", "must end in"), ("new/picks.csv", "does not exist"), ("d.csv", "a directory")],
)
def test_validate_output_path_rejects_unusable_path(tmp_path, name, message):
    (tmp_path / "d.csv").mkdir()
    with pytest.raises(UsageError, match=message):
        validate_output_path(tmp_path / name)
