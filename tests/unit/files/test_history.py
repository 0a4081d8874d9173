import json
import random
import zipfile
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from bot.errors import InputError
from bot.files.tracks import read_tracks
from scripts.benchmark.exports import generate_name
from tests.support.cli_runner import write_csv

ID = "1" * 22


def make_play(title, days_ago=0, **fields):
    moment = datetime(2021, 6, 1, tzinfo=UTC) - timedelta(days_ago)
    return {
        "ts": moment.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "ms_played": 60_000,
        "ip_addr": "203.0.113.77",
        "master_metadata_track_name": title,
        "master_metadata_album_artist_name": "Nova",
        "spotify_track_uri": f"spotify:track:{ID}",
    } | fields


def test_history_becomes_three_top_lists_ending_at_last_play(tmp_path):
    plays = [
        make_play("Now"),
        make_play("Spring", 60),
        make_play("Spring", 61),
        *(make_play("Last Year", d) for d in (300, 301, 302)),
    ]
    ignored = [
        make_play("Ancient", 400),
        make_play("Skip", ms_played=29_999),
        make_play("Private", incognito_mode=True),
        make_play(None),
    ]
    (tmp_path / "endsong_0.json").write_text(json.dumps(plays + ignored))
    tracks = read_tracks(tmp_path / "endsong_0.json", pytest.fail).entries
    assert [(term[0], rank, t.title) for t, term, rank in tracks] == [
        ("s", 1, "Now"),
        ("m", 1, "Spring"),
        ("m", 2, "Now"),
        ("l", 1, "Last Year"),
        ("l", 2, "Spring"),
        ("l", 3, "Now"),
    ]


def test_play_in_two_files_counts_once(tmp_path):
    twice = [make_play("Twice", 1), make_play("Twice", 2)]
    (tmp_path / "endsong_0.json").write_text(json.dumps([make_play("Once"), *twice]))
    (tmp_path / "endsong_1.json").write_text(json.dumps([make_play("Once")]))
    assert [t.title for t in read_tracks(tmp_path, pytest.fail).tracks[:2]] == ["Twice", "Once"]


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_top_lists_equal_direct_count_across_files(tmp_path, is_shuffled):
    generator = random.Random(1)
    days = [index / 4 for index in range(4000)]
    if is_shuffled:
        generator.shuffle(days)
    songs = [(generate_name(int(400 * generator.random() ** 2)), day) for day in days]
    plays = [
        make_play(title + generator.choice(["", " - 2011 Remaster"]), day) for title, day in songs
    ]
    for offset in range(0, len(plays), 500):
        (tmp_path / f"endsong_{offset}.json").write_text(json.dumps(plays[offset : offset + 500]))
    entries = read_tracks(tmp_path, pytest.fail).entries
    for term, day_count in (("short_term", 28), ("medium_term", 182), ("long_term", 365)):
        recent_titles = [
            title for title, day in sorted(songs, key=lambda s: s[1]) if day < day_count
        ]
        expected = [title for title, _ in Counter(recent_titles).most_common(100)]
        assert [e.track.title.split(" - ")[0] for e in entries if e.term == term] == expected


def test_older_plays_fill_sparse_last_year(tmp_path):
    old_plays = [make_play(generate_name(number), 900 + number) for number in range(150)]
    (tmp_path / "endsong_0.json").write_text(json.dumps(old_plays))
    (tmp_path / "endsong_1.json").write_text(json.dumps([make_play("Stray")]))
    entries = read_tracks(tmp_path, pytest.fail).entries
    assert Counter(e.term for e in entries) == {"short_term": 1, "medium_term": 1, "long_term": 100}
    assert [entry.track.title for entry in entries[2:4]] == ["Stray", generate_name(0)]


def test_extended_history_supersedes_short_history(tmp_path):
    plays = [make_play("Public"), make_play("Private", incognito_mode=True)]
    short_play = {"endTime": "2021-06-01 00:00", "artistName": "Nova", "trackName": "Private"}
    (tmp_path / "endsong_0.json").write_text(json.dumps(plays))
    (tmp_path / "StreamingHistory0.json").write_text(
        json.dumps([short_play | {"msPlayed": 60_000}])
    )
    assert {track.title for track in read_tracks(tmp_path, pytest.fail).tracks} == {"Public"}


@pytest.mark.parametrize(
    "time_format",
    [
        *("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M", "%d %b %Y, %H:%M", "%B %d, %Y at %I:%M%p"),
        *(
            "%d/%m/%Y %H:%M",
            "%m/%d/%y %I:%M %p",
            "%d.%m.%Y %H:%M",
            "%Y%m%d",
            "%Y/%m/%d",
            "%d-%b-%y",
        ),
        *("seconds", "milliseconds", "serial"),
    ],
)
@pytest.mark.parametrize("column", ["played_at", "Date", "Time"])
def test_play_time_formats_give_same_terms(read_file, time_format, column):
    def format_time(days_ago):
        moment = datetime(2024, 3, 25, tzinfo=UTC) - timedelta(days_ago, minutes=-67 - days_ago)
        seconds = int(moment.timestamp())
        numbers = {"seconds": seconds, "milliseconds": 1000 * seconds}
        numbers["serial"] = f"{seconds / 86_400 + 25_569:.5f}"
        return numbers.get(time_format) or moment.strftime(time_format)

    plays = [("New", 0), ("Mid", 50), ("Mid", 51), ("Old", 200), ("Old", 201), ("Old", 202)]
    rows = "".join(f'Nova,{title},"{format_time(days_ago)}"\n' for title, days_ago in plays)
    result = read_file(f"artist,track,{column}\n{rows}")
    assert [track.title for track in result.tracks] == ["New", "Mid", "New", "Old", "Mid", "New"]
    assert result.owned == []


def test_ambiguous_dates_produce_warning(read_file):
    warnings = []
    text = "artist,track,played_at\nNova,A,01/02/2024 10:00\nNova,B,05/02/2024 11:00\n"
    assert len(read_file(text, warn=warnings.append).entries) == 6
    assert "read with the day first" in warnings[0]


def test_unreadable_play_time_is_reported_with_line(read_file):
    with pytest.raises(InputError, match='line 3, column "uts"'):
        read_file("uts,artist,track\n1700000000,Nova,A\nyesterday,Nova,B\n")


def test_daily_play_counts_are_weights(read_file):
    rows = "Nova - A,20240102,1\nNova - A,20240102,1\nNova - B,20240101,3\nNova - C,20240101,0\n"
    entries = read_file(f"Track Description,Date Played,Play Count\n{rows}").entries
    assert [e.track.title for e in entries if e.term == "long_term"] == ["B", "A"]


@pytest.mark.parametrize(
    ("name", "column"),
    [("file.csv", column) for column in ("Added At", "Last Played", "Date Added", "TagTime")]
    + [("loved-tracks.csv", "uts")],
)
def test_other_times_do_not_make_history(read_file, name, column):
    rows = "".join(
        f"{title},Nova,2024-01-0{day} 1{day}:00\n" for day, title in enumerate("ABCDE", 1)
    )
    assert len(read_file(f"title,artist,{column}\n{rows}", name).owned) == 5


def test_release_dates_do_not_make_history(read_file):
    assert len(read_file("title,artist,date\nA,Nova,2001-01-05\nB,Nova,2003-02-01\n").owned) == 2


def test_podcast_history_is_rejected(read_file):
    with pytest.raises(InputError, match="holds no music"):
        read_file([{"podcastName": "Talk", "msPlayed": 99_000}], "talk.json")


def test_zipped_history_gives_picks_without_login_or_stored_personal_data(
    logged_out_cli, fake_data, tmp_path
):
    plays = [
        make_play(fake_data.tracks[i]["name"], spotify_track_uri=f"spotify:track:{i}")
        for i in fake_data.top["long_term"]
    ]
    library = {
        "tracks": [
            {"artist": "Nova", "track": title}
            for title in fake_data.get_titles(logged_out_cli.nova_ids[:15])
        ]
    }
    with zipfile.ZipFile(path := tmp_path / "my_spotify_data.zip", "w") as archive:
        archive.writestr("Data/Streaming_History_Audio_2021.json", json.dumps(plays))
        archive.writestr("Data/YourLibrary.json", json.dumps(library))
        archive.writestr("Data/Payments.json", "never opened")
    fake_data.add_release("Supernova", "Other", 3)
    fake_data.add_release(
        "Host", "Duets", 60, artists=[fake_data.add_artist("Host"), fake_data.add_artist("Nova")]
    )
    result = logged_out_cli.run_json("add-artist", "Nova", "--taste", path)
    assert {pick["url"][-22:] for pick in result["picks"]} == set(logged_out_cli.nova_ids[15:])
    assert "filtering is weaker" in result["warnings"][0]
    assert {request.service for request in logged_out_cli.server.log} == {"reccobeats"}
    assert not any(b"203.0.113" in file.read_bytes() for file in logged_out_cli.home.iterdir())


def test_taste_and_catalog_files_match_spotify_picks_without_saving(cli, fake_data):
    options = ("add-artist", "Nova", "--features", "energy,tempo,valence")
    taste = cli.write_track_table(
        "taste.csv", [id_ for ids in fake_data.top.values() for id_ in ids]
    )
    expected = cli.get_pick_ids(*options, "--dry-run")
    catalog = ("--catalog", cli.write_track_table("catalog.csv", cli.nova_ids))
    assert (cli.get_pick_ids(*options, "--taste", taste, *catalog), cli.server.log) == (
        expected,
        [],
    )
    assert cli.get_pick_ids(*options, *catalog) == expected == list(fake_data.liked)
    assert len(cli.get_pick_ids("refresh")) == 5


def test_profile_reports_tracks_without_features(logged_out_cli, fake_data):
    rows = [{"Track name": title, "Artist name": "Nova"} for title in fake_data.generate_titles(30)]
    output = logged_out_cli.run_ok(
        "profile", "--taste", write_csv(logged_out_cli.home / "plain.csv", rows)
    )
    assert "no audio features for 30 tracks (30 have no id" in output
