"""Checks on data that cannot be distributed. They skip if `shared_directory` is absent."""

import re
from collections import Counter

import jsonschema
import pandas as pd
import pytest
import yaml

from bot import Recommender
from bot.files.tracks import read_tracks
from tests.support.tracks import get_eligible_tracks

CATALOGS = {
    "john-lennon": "John Lennon",
    "john-lennon-2019": "John Lennon",
    "the-beatles": "The Beatles",
    "taylor-swift": "Taylor Swift",
    "metallica": "Metallica",
    "drake": "Drake",
    "bts": "BTS",
}
VERSION_LABEL = (
    r"(?i)(?: - |\().*\b(?:live|demo|take \d|karaoke|instrumental|commentary|acoustic)\b"
)


def add_artist(logged_out_cli, shared_directory, catalog, *options):
    file_options = (
        "--taste",
        shared_directory / "listeners/01/top.csv",
        "--catalog",
        shared_directory / f"catalogs/{catalog}.csv",
    )
    return logged_out_cli.run_json("add-artist", CATALOGS[catalog], *file_options, *options)


def test_euclidean_reproduces_published_result(logged_out_cli, shared_directory):
    result = add_artist(logged_out_cli, shared_directory, "john-lennon")
    fits = [
        (fit["feature"], round(fit["r_squared"], 4)) for fit in result["profile"]["regressions"]
    ]
    assert fits[:3] == [("energy", 0.0149), ("valence", 0.012), ("tempo", 0.0096)]
    assert result["picks"][0]["title"].startswith("#9 Dream")
    custom_result = add_artist(
        logged_out_cli, shared_directory, "john-lennon", "--features", "valence,key,energy"
    )
    assert custom_result["picks"][0]["title"].startswith("Just Because")


@pytest.mark.parametrize("catalog", CATALOGS)
def test_top_40_has_no_duplicate_or_version_label(logged_out_cli, shared_directory, catalog):
    titles = [
        pick["title"]
        for pick in add_artist(logged_out_cli, shared_directory, catalog, "--count", "40")["picks"]
    ]
    assert len({re.split(r" - | \(", title.lower())[0] for title in titles}) == 40
    assert not [title for title in titles if re.search(VERSION_LABEL, title)]


def test_unlabelled_concerts_and_misspellings_are_excluded(shared_directory):
    tracks = read_tracks(shared_directory / "cases/catalogs/gilberto-gil.csv", print).tracks
    eligible_tracks = get_eligible_tracks(tracks)
    album_counts = Counter(track.album for track in eligible_tracks)
    assert album_counts["Eletracústico"] == album_counts["The Essential Gilberto Gil"] == 0
    assert album_counts["Parabolicamará"] == album_counts["Gilbertos Samba"] == 12
    assert sum(track.title.startswith("Jubia") for track in eligible_tracks) == 1


def test_profile_reads_each_export_or_names_cause(logged_out_cli, shared_directory):
    paths = sorted(path for path in (shared_directory / "exports").glob("*/**/*") if path.is_file())
    assert len(paths) > 20
    for path in paths:
        result = logged_out_cli.run("profile", "--taste", path)
        if re.search("podcast|audiobook|Video", path.name):
            assert result.code == 0 or "holds no music" in result.err, path
            assert result.code or "Video" in path.name
        else:
            assert result.code == 0, result.err


def test_lyrics_reproduces_7_of_published_top_10(shared_directory):
    [path] = (shared_directory / "lyrics").glob("*.csv*")
    songs = pd.read_csv(path, keep_default_na=False)
    is_seed = songs.title == "Empire State of Mind"
    top_titles = Recommender("lyrics").rank(songs[is_seed], songs[~is_seed]).title[:10]
    published = (
        "Satisfy You|Come with Me|Holy Grail|Call Me D-Nice|Raise the Roof|Forever|I'm the One|"
        "I'm on One|Dead and Gone|Flow Joe"
    )
    assert len(set(top_titles) & set(published.split("|"))) >= 7


def test_requests_match_spotify_schema(cli, fake_data, shared_directory):
    schema = yaml.safe_load((shared_directory / "spotify-openapi-2026-05.yml").read_text())
    fake_data.add_release("Nova", "Box", 60, has_attributes=False)
    cli.configure("[refresh]\nfollowed = true")
    requests = []
    for command in [
        ("add-artist", "Nova"),
        ("refresh", "--playlist", "Finds"),
        ("undo",),
        ("undo",),
        ("similar", f"spotify:track:{cli.nova_ids[0]}"),
        ("block", f"spotify:artist:{fake_data.add_artist('Nova')['id']}"),
        ("status", "--online"),
    ]:
        cli.run_ok(*command)
        requests += cli.server.get_requests("spotify_api")
    assert {request.method for request in requests} == {"GET", "PUT", "POST", "DELETE"}

    def resolve_reference(node):
        while "$ref" in node:
            node = schema["components"][(parts := node["$ref"].split("/"))[2]][parts[3]]
        return node

    paths = {re.sub(r"\{\w+\}", "ID", path): item for path, item in schema["paths"].items()}
    for request in requests:
        operation = paths[re.sub(r"\w{22}|(?<=top/)tracks", "ID", request.path)][
            request.method.lower()
        ]
        parameters = {
            parameter["name"]: parameter
            for parameter in map(resolve_reference, operation.get("parameters", []))
            if parameter["in"] == "query"
        }
        assert {name for name, parameter in parameters.items() if parameter.get("required")} <= set(
            request.query
        )
        for name, value in request.query.items():
            parameter_schema = parameters[name]["schema"]
            parse_value = {"integer": int, "array": lambda text: text.split(",")}.get(
                parameter_schema["type"], str
            )
            jsonschema.validate(parse_value(value), parameter_schema)
        if request.body:
            body = operation["requestBody"]["content"]["application/json"]["schema"]
            jsonschema.validate(request.json(), body)
            assert set(request.json()) <= set(body["properties"])
