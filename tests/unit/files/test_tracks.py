import csv
import gzip
import io
import json
import unicodedata
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.errors import InputError
from bot.files.frames import convert_frame_to_table
from bot.files.tracks import TRACK_FILE_SUFFIXES, convert_table_to_tracks, read_tracks
from scripts.benchmark.exports import FORMATS, generate_file, generate_rows, write_workbook
from tests.support.cli_runner import write_csv

ID = "1" * 22
CLEAN = f"""track_id,title,artist,duration_ms,energy
{ID},None,Björk,187000,0.5
{ID},1979,NA,61000,0.25
"""


def list_songs(track_file):
    return list(dict.fromkeys((track.title, *track.artists) for track in track_file.tracks))


def make_zip(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_titles_remain_text(read_file):
    assert list_songs(read_file(CLEAN)) == [("None", "Björk"), ("1979", "NA")]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace(",", ";").replace("0.", "0,").replace("\n", "\r\n"),
        "sep=,\nMy songs\n\n" + CLEAN + ",,,,\n",
        CLEAN + "Total,,,248000,0.75\n",
        CLEAN + ",Total,2 tracks,4:08,n/a\n",
        CLEAN.replace("energy\n", "energy\n,,,ms,fraction\n"),
        CLEAN.replace("187000", '"187,000"').replace("0.5", "50").replace("0.25", "25"),
        CLEAN.replace("track_id,title,artist", "Track URI, TRACK NAME ,Artist Name(s)"),
        CLEAN.replace("title,artist", "Song Title,Performer"),
        CLEAN.replace("title,artist,duration_ms,energy", "Titel,Interpret,Dauer,Energie"),
    ],
    ids=range(13),
)
def test_resaved_table_gives_same_tracks(read_file, content):
    assert read_file(content) == read_file(CLEAN)


@pytest.mark.parametrize(
    ("encoding", "title", "artist"),
    [("cp1251", "Группа крови", "Кино"), ("cp1250", "Dziwny jest ten świat", "Czesław Niemen")],
)
def test_legacy_encoding_is_detected(read_file, encoding, title, artist):
    text = "title,artist\n" + "One,Nova\n" * 5 + f"{title},{artist}\n" * 5
    assert list_songs(read_file(text.encode(encoding)))[-1] == (title, artist)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_encoding_is_detected_after_long_ascii_prefix(read_file, encoding):
    text = "title,artist\n" + "A long title,Nova\n" * 15_000 + "Army of Me,Björk\n"
    assert list_songs(read_file(text.encode(encoding)))[-1] == ("Army of Me", "Björk")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "title,year\nA,1\n", "no artist column"),
        ("a.csv", "title,year\nA - 2009 Remaster,1\nB - Live,1\n", "no artist column"),
        ("a.csv", "A - B,Nova,1\nC - D,Nova,2\nE - F,Nova,3\n", "no title or artist"),
        ("a.csv", CLEAN.replace("0.25", "high"), 'line 3, column "energy"'),
        ("a.csv", CLEAN + "a,b,c,d,e,f,g\n", "line 4"),
        ("a.csv", 'title,artist\nA,Nova\n"B, C,Nova\nD,Nova\n', "line 3: a quote is never closed"),
        ("a.csv", "title,artist\n", "no tracks"),
        ("a.csv", "Song Name,Event Timestamp,Play Duration Milliseconds\nA,1,1\n", "Daily Tracks"),
        ("a.csv", bytes(range(256)) * 9, "known encoding|no title"),
        ("a.txt", f"https://open.spotify.com/track/{ID}\n", "links without titles"),
        ("a.json", "", "is empty"),
        ("a.json", '[{"lat": 1}]', "unknown layout.*lat"),
        ("a.json", "[1, 2]", "unknown layout"),
        ("a.json", '[\n{"title":', "line 2, is not valid JSON"),
        ("a.json", "[" * 200_000, "nested too deeply|not valid JSON"),
        ("a.xml", "<a><b></a>", "not valid XML"),
        ("a.xml", "<a/>", "unknown layout"),
        ("a.xlsx", "text", "not a workbook"),
        ("a.html", "<html>", "choose JSON"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], "damaged"),
        ("a.zip", make_zip({"a.csv": CLEAN})[:-9], "damaged"),
        ("a.zip", make_zip({"a.pdf": ""}), "no music files"),
    ],
    ids=range(22),
)
def test_error_names_file_and_cause(read_file, name, content, message):
    with pytest.raises(InputError, match=message) as error:
        read_file(content, name)
    assert name in str(error.value)


@pytest.mark.parametrize(("signature", "offset"), [(b"PK\x01\x02", 16), (b"PK\x03\x04", 45)])
def test_corrupt_zip_entry_is_detected(read_file, signature, offset):
    data = bytearray(make_zip({"a.csv": CLEAN}))
    # The checksum in the central directory, or a byte of the compressed data.
    data[data.index(signature) + offset] ^= 0xFF
    with pytest.raises(InputError, match="damaged"):
        read_file(bytes(data), "a.zip")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('"A,Nova\nB,Nova\nC,Nova\n', ['"A', "B", "C"]),
        ('"A,Nova\nB,Nova\n12",Nova\n', ['"A', "B", '12"']),
        ('"A,"Nova"\n"B","Nova"\n', ["A", "B"]),
        ('"Heroes" - Live,Nova\nB,Nova\n', ['"Heroes" - Live', "B"]),
        ('"A\nB",Nova\n', ["A\nB"]),
    ],
)
def test_stray_quote_loses_no_rows(read_file, rows, expected):
    assert list_songs(read_file(f"title,artist\n{rows}")) == [(t, "Nova") for t in expected]


@given(
    st.lists(st.text(st.characters(exclude_categories=["C", "Z"]), min_size=1), min_size=1),
    st.sampled_from(",;\t"),
)
def test_any_title_round_trips_through_csv(tmp_path_factory, titles, delimiter):
    titles = [unicodedata.normalize("NFC", title) for title in titles]
    path = tmp_path_factory.mktemp("csv") / "any.csv"
    rows = [{"title": title, "artist": "Nova"} for title in titles]
    write_csv(path, rows, delimiter=delimiter, quoting=csv.QUOTE_ALL)
    assert [track.title for track in read_tracks(path, pytest.fail).tracks] == titles


JSON_KEYS = st.sampled_from(
    [
        "track",
        "tracks",
        "name",
        "artist",
        "date",
        "uts",
        "#text",
        "ts",
        "ms_played",
        "titleUrl",
        "header",
        "subtitles",
        "rank",
    ]
)
JSON_VALUES = st.recursive(
    st.sampled_from(
        [None, True, 1, 1.7e9, 1e300, "", "A - B", "YouTube Music", "2024-01-01 10:00"]
    ),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(JSON_KEYS, values),
)


@given(st.lists(st.dictionaries(JSON_KEYS, JSON_VALUES, min_size=4), max_size=3))
def test_any_json_gives_valid_tracks_or_input_error(tmp_path_factory, records):
    (path := tmp_path_factory.mktemp("json") / "any.json").write_text(json.dumps(records))
    try:
        tracks = read_tracks(path, print).tracks
    except InputError as error:
        assert path.name in str(error)
    else:
        assert tracks and all(track.title and track.artist for track in tracks)


@pytest.mark.parametrize("format_name", FORMATS)
def test_generated_export_is_read(tmp_path, format_name):
    is_history = FORMATS[format_name].is_history
    path = generate_file(format_name, tmp_path, 300)
    result = read_tracks(path, pytest.fail)
    expected = {(row.title, row.artist) for row in generate_rows(300, is_history)}
    assert path.suffix in TRACK_FILE_SUFFIXES
    assert len(list_songs(result)) >= 10 and set(list_songs(result)) <= expected
    assert len(result.owned) == (0 if is_history else 300)


LASTFM_TRACK = {"artist": {"name": "Nova"}, "name": "One", "date": {"uts": "1700000001"}}
HISTORIES = {
    "stats.csv": "Artist;Album;AlbumId;Track;Date#user\nNova;X;;One;1700000001000\n",
    "backup.csv": "2021-04-01,10:42:53,Nova,One\n",
    "export.tsv": "1700000001\tOne\tNova\tX\t\t\t\n",
    "apple.csv": "Track Name,Last Played Date,Is User Initiated\nNova - One,1700000001000,true\n",
    "stats.json": {"scrobbles": [{"track": "One", "artist": "Nova", "date": 1700000001000}]},
    "api.json": {"recenttracks": {"track": [{"artist": "Nova", "name": "Playing"}, LASTFM_TRACK]}},
    "listens.json": [
        {"listened_at": 1, "track_metadata": {"track_name": "One", "artist_name": "Nova"}}
    ],
    "lastfm.xml": "<lfm><track><artist>Nova</artist><name>One</name>"
    '<date uts="1700000001"/></track></lfm>',
}
LIBRARIES = {
    "list.txt": "My songs:\n\n1. Nova – One (Official Video)\n",
    "reversed.txt": "Title - Artist\nOne - Nova\n",
    "list.m3u8": "#EXTM3U\n#EXTINF:200,Nova - One\none.mp3\n",
    "itunes.txt": "Name\tArtist\tGenre\tTime\tPlays\tLast Played\nOne\tNova\t\t200\t3\t1/2/24, "
    "9:00\n"
    "Talk\tHost\tPodcast\t20000\t\t\n",
    "converter.csv": "Track name,Artist name,Playlist name,Type\nOne,Nova - Topic,a,Playlist\n"
    "Nova - One [Lyrics],Channel,a,Playlist\nDebut,Nova,b,Album\nNova,,c,Artist\n",
    "catalog.csv": "Track,Titel,Interpret,Type\n7,One,Nova,album\n",
    "api.json": {"lovedtracks": {"track": [LASTFM_TRACK]}},
    "Playlist1.json": {
        "playlists": [
            {"items": [{"track": {"trackName": "One", "artistName": "Nova"}}, {"track": None}]}
        ]
    },
    "itunes.xml": "<plist><dict><key>Track "
    "ID</key><integer>7</integer><key>Name</key><string>One</string>"
    "<key>Artist</key><string>Nova</string></dict></plist>",
}


@pytest.mark.parametrize(
    ("name", "is_history"), [*((n, True) for n in HISTORIES), *((n, False) for n in LIBRARIES)]
)
def test_layout_is_classified_and_read(read_file, name, is_history):
    result = read_file((HISTORIES if is_history else LIBRARIES)[name], name)
    assert list_songs(result) == [("One", "Nova")]
    assert (bool(result.owned), result.tracks[0].id) == (not is_history, "")


def test_text_list_keeps_numeric_artist(read_file):
    result = read_file("311 - Amber\nNova - Song # 9 - Live\n", "a.txt")
    assert list_songs(result) == [("Amber", "311"), ("Song # 9 - Live", "Nova")]


def test_youtube_history_drops_localized_phrase_and_videos(read_file):
    titles = ["One", "Two", "Three", "Four", "Five"]
    fields = {
        "titleUrl": "",
        "subtitles": [{"name": "Nova - Topic"}],
        "time": "2024-01-01T10:00:00Z",
    }
    records = [fields | {"header": "YouTube Music", "title": f"{t} angesehen"} for t in titles]
    result = read_file([*records, fields | {"header": "YouTube", "title": "Talk"}], "a.json")
    assert set(list_songs(result)) == {(title, "Nova") for title in titles}


@pytest.mark.parametrize(
    ("credit", "expected"),
    [
        ("Earth, Wind & Fire", ["Earth, Wind & Fire"]),
        ("Crosby, Stills, Nash & Young", ["Crosby, Stills, Nash & Young"]),
        ("Tyler, The Creator, Kali Uchis", ["Tyler, The Creator", "Kali Uchis"]),
        ("10,000 Maniacs", ["10,000 Maniacs"]),
        ("Simon & Garfunkel", ["Simon & Garfunkel"]),
        ("Nova & The Stars", ["Nova & The Stars"]),
        ("Nova & Luna", ["Nova", "Luna"]),
        ("Sol, Luna Park & Vega", ["Sol", "Luna Park", "Vega"]),
        ("Sol (feat. Luna)", ["Sol", "Luna"]),
        ("Sol · Luna · Sol", ["Sol", "Luna"]),
    ],
)
def test_free_text_credit_is_split(read_file, credit, expected):
    result = read_file(f'Track name,Artist name\nOne,"{credit}"\nTwo,Nova\n')
    assert list(result.tracks[0].artists) == expected


def test_own_table_keeps_credit_and_owned_track_matches_each_artist(read_file):
    result = read_file("title,artist\nOne,Nova & Luna feat. Sol\nTwo,Nova\n")
    assert result.tracks[0].artists == ("Nova & Luna feat. Sol",)
    assert {"Nova", "Luna", "Sol", "Nova & Luna"} < set(result.owned[0].artists)


def test_exportify_credits_ids_and_explicit_flag_are_read(read_file):
    first_id, second_id = "a" * 22, "b" * 22
    header = (
        "Track URI,Track Name,Artist URI(s),Artist Name(s),Album Artist URI(s),Album "
        "Artist Name(s),Explicit"
    )
    uris = f"spotify:artist:{first_id}, spotify:artist:{second_id}"
    first, second = read_file(
        f'{header}\n{ID},One,"{uris}","Sol, Luna & Vega",{first_id},"Yes, '
        f'No",true\n{ID},Two,,Sol,,,\n'
    ).tracks
    assert (first.artists, first.artist_ids) == (("Sol", "Luna & Vega"), (first_id, second_id))
    assert (first.album_artists, first.album_artist_ids) == (("Yes, No",), (first_id,))
    assert (first.explicit, second.explicit, second.album_artists) == (True, None, ())


def test_workbook_combines_history_and_library_sheets(tmp_path):
    sheets = {
        "account": [("Name", "Email"), ("A - B", "C")],
        "favoriteSong": [("Song Title", "Artists"), (1979, "Nova")],
        "listeningHistory": [
            ("Song Title", "Artist", "Listening Time", "Date"),
            ("One", "Nova", 200, "2024-01-01 10:00:00"),
            ("Skip", "Nova", 5, "2024-01-01 10:05:00"),
        ],
    }
    write_workbook(path := tmp_path / "data.xlsx", sheets)
    result = read_tracks(path, pytest.fail)
    assert (list_songs(result), result.owned[0].title) == ([("One", "Nova")], "1979")


def test_csv_beside_download_is_read_and_unknown_table_is_reported(read_file):
    library = json.dumps({"tracks": [{"artist": "Nova", "track": "One"}]})
    files = {"YourLibrary.json": library, "mine.csv": CLEAN, "bills.csv": "a,b\n1,2\n"}
    warnings = []
    result = read_file(make_zip(files | {"Payments.json": "{"}), "a.zip", warnings.append)
    assert {track.title for track in result.owned} == {"One", "None", "1979"}
    assert len(warnings) == 1 and "bills.csv" in warnings[0]


def test_nested_apple_download_is_read_without_personal_files(read_file):
    library = json.dumps([{"Title": "Two", "Artist": "Nova"}])
    files = {
        "Apple Music Library Tracks.json.zip": make_zip(
            {"Apple Music Library Tracks.json": library}
        ),
        "Apple Music Play Activity.csv": "Song Name,Event Timestamp,Play Duration "
        "Milliseconds\nOne,1,1\n",
        "Apple Music - Play History Daily Tracks.csv": "Track Description,Date Played\nNova - "
        "One,20240101\n",
        "Purchases.csv": "Title,Artist\nA game,A studio\n",
    }
    result = read_file(make_zip({"Apple_Media_Services.zip": make_zip(files)}), "a.zip")
    assert (list_songs(result), [t.title for t in result.owned]) == ([("One", "Nova")], ["Two"])


def test_frame_with_play_times_is_history():
    frame = pd.DataFrame(
        {"title": ["One"], "artist": ["Nova"], "played_at": [pd.Timestamp(2024, 1, 1)]}
    )
    result = convert_table_to_tracks(convert_frame_to_table(frame, "taste"), pytest.fail)
    assert (len(result.entries), result.owned) == (3, [])


def test_oversized_zip_is_rejected_before_reading(read_file, monkeypatch):
    monkeypatch.setattr("bot.files.archive.MAX_ARCHIVE_BYTES", 1000)
    with pytest.raises(InputError, match="holds over"):
        read_file(make_zip({"endsong_0.json": "x" * 5000}), "big.zip")


def test_row_limit_is_checked_before_decoding_and_ignores_lines_in_cells(read_file, monkeypatch):
    monkeypatch.setattr("bot.files.delimited.MAX_ROW_COUNT", 10)
    lyrics = "la, la, la\n" * 100
    assert len(read_file(f'title,artist,lyrics\nOne,Nova,"{lyrics}"\n').tracks) == 1
    monkeypatch.setattr("bot.files.delimited.decode_text", pytest.fail)
    with pytest.raises(InputError, match="has over 2,000,000 rows"):
        read_file("title,artist\n" + "One,Nova\n" * 100)
