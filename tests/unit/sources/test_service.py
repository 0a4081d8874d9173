"""Failure handling, validation and pacing, which all sources share."""

import pytest

from bot.model import Track
from bot.sources.service import MAX_FAILURE_COUNT
from tests.support.responses import Response

TRACKS = [Track("", f"Song {letter}", ("Nova",), duration_ms=200_000) for letter in "BCDEFGHJ"]


@pytest.fixture(autouse=True)
def add_lyrics(fake_data):
    fake_data.lyrics |= {track.title: "a silver river" for track in TRACKS}


@pytest.mark.parametrize("response", [Response(400), Response(503), Response(200, {"new": 1})])
def test_failed_item_is_skipped_and_retried_by_next_run(
    logged_out_cli, open_sources, warnings, response
):
    logged_out_cli.inject_fault(lambda r: r.query["track_name"] == TRACKS[0].title, response)
    keywords = open_sources().lrclib.get_keywords(TRACKS)
    assert [bool(words) for words in keywords] == [False] + [True] * 7
    assert len(warnings) == 1
    logged_out_cli.clear_fault()
    assert all(open_sources().lrclib.get_keywords(TRACKS))
    assert len(logged_out_cli.server.log) == 1


def test_consecutive_failures_suspend_source(logged_out_cli, open_sources, warnings):
    logged_out_cli.inject_fault(lambda _: True, Response(200, "<html>"))
    lrclib = open_sources().lrclib
    assert not any(lrclib.get_keywords(TRACKS[:5]) + lrclib.get_keywords(TRACKS[5:]))
    assert len(logged_out_cli.server.log) == MAX_FAILURE_COUNT
    assert len(warnings) == 1 and "expected shape" in lrclib.failure


def test_long_rate_limit_suspends_source_at_once(logged_out_cli, open_sources):
    logged_out_cli.inject_fault(lambda _: True, Response(429, {}, {"Retry-After": "3600"}))
    open_sources().lrclib.get_keywords(TRACKS)
    assert len(logged_out_cli.server.log) == 1


def test_slow_failure_suspends_source_at_once(logged_out_cli, open_sources):
    def respond_slowly(request):
        logged_out_cli.clock.sleep(50)
        return Response(200, "<html>")

    logged_out_cli.server.fault = respond_slowly
    open_sources().lrclib.get_keywords(TRACKS)
    assert len(logged_out_cli.server.log) == 1


def test_own_type_error_is_not_attributed_to_service(open_sources, monkeypatch, warnings):
    monkeypatch.setattr("bot.sources.lrclib.extract_keywords", lambda lyrics: lyrics + 1)
    with pytest.raises(TypeError):
        open_sources().lrclib.get_keywords(TRACKS)
    assert not warnings


@pytest.mark.parametrize("duration_ms", [None, 300, 4_200_000])
def test_lrclib_is_sent_no_invalid_duration_or_name(open_sources, warnings, duration_ms):
    tracks = [TRACKS[0]._replace(duration_ms=duration_ms), Track("", " ", ("Nova",))]
    assert open_sources().lrclib.get_keywords(tracks) == [("river", "silver"), ()]
    assert not warnings


@pytest.mark.parametrize(
    ("name", "interval"),
    [("lrclib", 0.7), ("musicbrainz", 1), ("listenbrainz", 1), ("labs", 1), ("deezer", 0.1)],
)
def test_requests_keep_documented_interval(logged_out_cli, open_sources, name, interval):
    logged_out_cli.configure(pace=1)
    source = getattr(open_sources(), name)
    assert [source.check_health() for _ in range(5)] == [""] * 5
    assert logged_out_cli.clock.slept >= (len(logged_out_cli.server.log) - 1) * interval - 1e-3
