"""Each function returns measurements by name. `scale` multiplies the size of the input."""

import os
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

from bot.ranking.methods import METHODS
from scripts.benchmark.exports import FORMATS, generate_file
from scripts.benchmark.measurement import Measurement, measure_call, measure_command
from scripts.benchmark.scenario import (
    FOLLOWED_SETTINGS,
    generate_frame,
    list_credits,
    open_scenario,
    reset_quota,
    write_corpus,
)

ADD = ("add-artist", "Nova")
DRY_RUN = (*ADD, "--dry-run")
FILTERS = (
    *("--years", "1970-1990", "--no-explicit", "--deep-cuts"),
    *("--feature-range", "energy=0..0.9", "--max-per-album", "2"),
)
CORPUS_METHODS = ("collaborative", "als", "blend")


def measure_targets():
    results = {}
    with open_scenario(8000, 1620, album_size=18) as cli:
        results["First `add-artist`: 90 albums, 8,000 likes"] = measure_command(cli, *ADD)
        cli.run_ok("undo")
        cli.run_ok("refresh")
        for command in ("--help", "status", "history", "artists", "config get", "refresh --if-due"):
            results[f"`{command}`"] = measure_command(cli, *command.split(), repeat_count=9)
        for name, options in {
            "`euclidean`": (),
            "`blend` with filters": ("--method", "blend", *FILTERS),
            "`content`": ("--method", "content"),
            "`kmeans`": ("--method", "kmeans"),
        }.items():
            measure_command(cli, *DRY_RUN, *options)
            result = measure_command(cli, *DRY_RUN, *options, repeat_count=7)
            results[f"Repeated dry run, {name}"] = result
        history_path = generate_file("spotify-extended", cli.home, 500_000)
        measure_command(cli, *(profile := ("profile", "--taste", history_path)))
        results["`profile` of 500,000 plays"] = measure_command(cli, *profile, repeat_count=3)
        with cli.start("schedule", "run") as process:
            time.sleep(25)
            status = Path(f"/proc/{process.pid}/status").read_text()
            process.terminate()
        results["Idle `schedule run`"] = Measurement(
            0, int(status.split("VmHWM:")[1].split()[0]) / 1024
        )
    for method in ("euclidean", "blend"):
        with open_scenario(0, 263) as cli:
            cli.configure(pace=1)
            cli.server.latency = 0.2
            result = measure_command(cli, *ADD, "--method", method)
            results[f"First `add-artist`, paced, `{method}`"] = result
    with open_scenario(8000, 60, followed_count=400) as cli:
        cli.configure(FOLLOWED_SETTINGS + "[quota]\nartist_albums = 9000\nalbums = 9000")
        cli.run_ok("refresh")
        cli.run_ok("refresh", "--dry-run")
        cli.configure(FOLLOWED_SETTINGS)
        reset_quota(cli)
        results["`refresh` of 400 artists, warm caches"] = measure_command(cli, "refresh")
    return results


def measure_commands(scale):
    with open_scenario(5000 * scale, 300 * scale, 50 * scale) as cli:
        home = cli.home
        cli.fake_data.add_playlist("Mix", cli.nova_ids[:30])
        [title] = cli.fake_data.get_titles(cli.nova_ids[40:41])
        taste_path = cli.write_track_table("taste.csv", cli.top_ids)
        catalog_path = cli.write_track_table("catalog.csv", cli.nova_ids)
        (lineup_path := home / "lineup.txt").write_text("\n".join(cli.band_names[-7 * scale :]))
        album = cli.fake_data.tracks[cli.nova_ids[0]]["album"]["name"]
        lineup_options = ("--playlist", "Festival", "--include-liked", "--skip-unknown", "--watch")
        commands = {
            "`demo`": ("demo",),
            "`add-artist --dry-run`, first": DRY_RUN,
            "the same, repeated": DRY_RUN,
            "with five filters": (*DRY_RUN, *FILTERS),
            "with `--album`": (*DRY_RUN, "--album", album),
            "with `--output`": (*DRY_RUN, "--output", home / "picks.csv"),
            "with `--report`": (*DRY_RUN, "--report", home / "report.html"),
            "from two files": (*DRY_RUN, "--taste", taste_path, "--catalog", catalog_path),
            "`add-artist`": ADD,
            "`add-artist --more --review`": (*ADD, "--more", "--review"),
            "`add-artist --from`, 7 or 70 artists": (
                "add-artist",
                "--from",
                lineup_path,
                *lineup_options,
            ),
            "`profile`": ("profile",),
            "`extend`": ("extend", "Mix"),
            "`similar --playlist`": ("similar", title, "--playlist", "Alike"),
            "`discover`": ("discover",),
            "`discover --playlist`": ("discover", "--playlist", "New"),
            "`refresh`, first": ("refresh",),
            "`refresh`, second": ("refresh",),
            "`evaluate --apply`": ("evaluate", "--apply"),
            "`why`": ("why", title),
            "`block SONG`": ("block", title),
            "`history`": ("history",),
            "`artists`": ("artists",),
            "`undo --song`": None,
            "`undo`": ("undo",),
            "`config set`": ("config", "set", "count", "6"),
            "`schedule pause`": ("schedule", "pause"),
            "`status`": ("status",),
            "`schedule resume`": ("schedule", "resume"),
            "`schedule install --dry-run`": ("schedule", "install", "--dry-run"),
            "`remove-artist --from`": ("remove-artist", "--from", lineup_path),
            "`logout`": ("logout",),
        }
        results = {}
        for name, command in commands.items():
            reset_quota(cli)
            latest_like = f"spotify:track:{next(reversed(cli.fake_data.liked))}"
            results[name] = measure_command(cli, *command or ("undo", "--song", latest_like))
        return results


def measure_methods(scale):
    with open_scenario(5000 * scale, 300 * scale) as cli:
        credits = list_credits(cli.fake_data, cli.nova_ids + cli.top_ids)
        corpus = ("--corpus", write_corpus(cli.home / "corpus.csv", 7000 * scale, credits))
        cli.run_ok(*DRY_RUN)
        fit = measure_command(cli, *DRY_RUN, "--method", "als", *corpus)
        results = {"Fitting the corpus, once": fit}
        cases = {f"`{name}`": ("--method", name) for name in METHODS if name != "als"}
        cases |= {f"`{name}` with a corpus": ("--method", name, *corpus) for name in CORPUS_METHODS}
        for name, options in cases.items():
            for _ in range(scale + 1):  # a run's lookups are capped, so several fill the cache
                cli.run_ok(*DRY_RUN, *options)
                if len(cli.server.log) == len(cli.server.get_requests("spotify_api")):
                    break
            results[name] = measure_command(cli, *DRY_RUN, *options, repeat_count=3)
        return results


def measure_files(scale):
    results = {}
    with open_scenario(0, 60) as cli:
        for name in FORMATS:
            command = ("profile", "--taste", generate_file(name, cli.home, 20_000 * scale))
            cli.run_ok(*command)
            results[name] = measure_command(cli, *command)
    return results


def measure_python(scale):
    from bot import Recommender

    taste, candidates, results = generate_frame(1000, 300), generate_frame(2000, 300 * scale), {}
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, BOT_HOME=home):
        corpus_path = write_corpus(Path(home) / "corpus.csv", 7000 * scale)
        cases = {
            f"`{name}`": (name, None) for name in METHODS if name not in ("collaborative", "als")
        }
        cases |= {f"`{name}` with a corpus": (name, corpus_path) for name in CORPUS_METHODS}
        for name, arguments in cases.items():
            results[f"`rank`, {name}"] = measure_call(
                partial(Recommender(*arguments).rank, taste, candidates)
            )
        filters = {"years": "1980-", "deep_cuts": True, "feature_range": "energy=0..0.9"}
        pick = partial(Recommender().pick, taste, candidates)
        results["`pick`"] = measure_call(pick)
        results["`pick` with three filters"] = measure_call(partial(pick, **filters))
        history_path = generate_file("lastfm-csv", Path(home), 20_000 * scale)
        pick = partial(Recommender("blend").pick, history_path, candidates)
        results["`pick`, `blend`, from a play history"] = measure_call(pick, repeat_count=3)
    return results
