import io
from pathlib import Path

import pytest

from bot.errors import InputError
from bot.files.lineup import read_lineup
from scripts.benchmark.exports import write_workbook

LINK = f"https://open.spotify.com/artist/{'a' * 22}"
NAMES = [
    *("50 Cent", "2Pac", "10,000 Maniacs", "!!!", "*NSYNC", "+44", "#1 Dads", "-M-", "311"),
    *("Earth, Wind & Fire", "Tyler, The Creator", '"Weird Al" Yankovic', "'Til Tuesday", "Björk"),
    *("3 Doors Down", "1.8.7", "fun.", "+/-", "The Band", "AC/DC", "(G)I-DLE", "[dunkelbunt]"),
]


def read_text(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "lineup.txt").write_bytes(text.encode(encoding))
    return read_lineup(path)


@pytest.mark.parametrize(
    "template",
    [
        *("{name}", "  {name}\r\n", "- {name}", "* {name}", "•\t{name}", "- [ ] {name}"),
        *("{number}. {name}", "{number}) {name}", "{number} - {name}", "{number} {name}"),
        *("#{number} {name}", "{number}\t{name}", "{name},", "{name};;", "{name}  # seen"),
        *('"{escaped}",', "“{name}”", "- **{name}**", "{name}\n{name}"),
    ],
)
def test_read_lineup_strips_markup_and_preserves_names(tmp_path, template):
    lines = [
        template.format(name=name, number=number, escaped=name.replace('"', '""'))
        for number, name in enumerate(NAMES, 1)
    ]
    assert read_text(tmp_path, "\n".join(lines)) == NAMES


@pytest.mark.parametrize("name", NAMES)
def test_read_lineup_preserves_single_name(tmp_path, name):
    assert read_text(tmp_path, name) == [name]


@pytest.mark.parametrize(
    "text",
    [
        "Artist\nMuse\nBlur\nMUSE\n",
        "# Festival\n#todo\nFriday:\nMuse\n\n---\n// later\nSaturday:\nBlur\n",
        "Festival\n========\n-Muse\n-Blur\n",
        'My list,,\nDay,Artist,Stage\nFri,"Muse",Main\nSat,Blur,"Tent, small"\n',
        "```csv\nArtist,Day\nMuse,Fri\nBlur,Sat\n```\n",
        "| Artist | Day |\n|---|---|\n| Muse | Fri |\n| Blur | Sat |\n",
        '[\n  "Muse",\n  "Blur"\n]\n',
        "1.Muse\n1. [Blur](https://example.org)\n",
    ],
)
def test_read_lineup_skips_headers_comments_and_duplicates(tmp_path, text):
    assert read_text(tmp_path, text) == ["Muse", "Blur"]


def test_read_lineup_prefers_link_and_deduplicates_by_id(tmp_path):
    text = f"1. Muse ({LINK})\n{LINK}?si=1\nspotify:artist:{'a' * 22}\n"
    assert read_text(tmp_path, text) == [LINK]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_read_lineup_decodes_text(tmp_path, encoding):
    assert read_text(tmp_path, "Кино\r\nАквариум\r\n", encoding) == ["Кино", "Аквариум"]


def test_read_lineup_reads_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("Björk\n".encode())))
    assert read_lineup(Path("-")) == ["Björk"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# comment\n", "has no artists"),
        ("a\n" * 600_000, "over 1 MB"),
        ("a" * 3000, "line 1"),
        ("\n".join(f"Band {number}" for number in range(1001)), "limit is 1,000"),
    ],
    ids=["empty", "size", "line_length", "artist_count"],
)
def test_read_lineup_rejects_invalid_input(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_text(tmp_path, text)


def test_read_lineup_reports_missing_file(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_lineup(tmp_path / "missing.txt")


def test_read_lineup_reads_workbook(tmp_path):
    write_workbook(path := tmp_path / "a.xlsx", {"a": [("Day", "Artist"), ("Fri", 311)]})
    assert read_lineup(path) == ["311"]
