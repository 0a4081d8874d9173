import json

import pytest

from bot.files.corpus import load_corpus, read_playlists
from bot.model import Track
from tests.support.cli_runner import write_csv


@pytest.mark.parametrize("layout", ["table", "exports", "slice"])
def test_load_corpus_reads_each_layout_and_caches_fit(tmp_path, monkeypatch, layout):
    playlists = {"a": ["One", "Two"], "b": ["Two - Remastered", "Three"]}
    directory = tmp_path / "corpus"
    directory.mkdir()
    rows = [
        {"playlist_id": n, "title": t, "artist": "Nova"}
        for n, titles in playlists.items()
        for t in titles
    ]
    if layout == "table":
        write_csv(directory / "all.csv", rows)
    elif layout == "exports":
        for name, titles in playlists.items():
            write_csv(
                directory / f"{name}.csv",
                [{"Track Name": t, "Artist Name(s)": "Nova"} for t in titles],
            )
    else:
        tracks = [
            [{"track_uri": "", "track_name": t, "artist_name": "Nova"} for t in ts]
            for ts in playlists.values()
        ]
        (directory / "mpd.slice.0-999.json").write_text(
            json.dumps({"playlists": [{"tracks": t} for t in tracks]})
        )
    load_corpus(directory, tmp_path / "fits")
    monkeypatch.setattr("bot.files.corpus.fit_corpus", pytest.fail)
    corpus = load_corpus(directory, tmp_path / "fits")
    assert corpus.occurrence_counts[
        corpus.find_columns([Track("x", "Two (2011 Remaster)", ("nova",))])
    ] == [2]


def test_read_playlists_separates_named_playlists_of_one_export(tmp_path):
    rows = [{"Track name": "One", "Artist name": "Nova", "Playlist name": name} for name in "aba"]
    first, second, third = (
        entry[0] for entry in read_playlists(write_csv(tmp_path / "a.csv", rows))
    )
    assert first == third != second
