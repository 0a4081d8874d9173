"""python -m scripts.benchmark [targets] [commands] [methods] [files] [python]

Prints one Markdown table for each part; by default, all. It needs Linux, and no network.
"""

import compileall
import sys
from pathlib import Path

import bot
from scripts.benchmark import parts
from scripts.benchmark.measurement import measure_process

BASELINE_COMMAND = [
    sys.executable,
    "-c",
    "import spotipy, pandas, sklearn.metrics, statsmodels.api",
]
SCALED_PARTS = {
    "commands": parts.measure_commands,
    "methods": parts.measure_methods,
    "files": parts.measure_files,
    "python": parts.measure_python,
}


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names):
    print()
    print_row(*names)
    print_row("---", *["--:"] * (len(names) - 1))


def print_targets(baseline_seconds):
    print_header("targets", "s", "× baseline", "MB", "Requests", "To Spotify")
    for name, (seconds, megabytes, *request_counts) in parts.measure_targets().items():
        ratio = seconds / baseline_seconds
        print_row(name, f"{seconds:.2f}", f"{ratio:.2f}", round(megabytes), *request_counts)


def print_scaled_part(part_name):
    usual_results, large_results = map(SCALED_PARTS[part_name], (1, 10))
    print_header(part_name, "ms", "MB", "Requests", "ms at 10×", "MB", "Requests", "Growth")
    for name, usual in usual_results.items():
        large = large_results[name]
        cells = [
            cell
            for result in (usual, large)
            for cell in (
                f"{1000 * result.seconds:,.0f}",
                round(result.megabytes),
                result.request_count,
            )
        ]
        print_row(name, *cells, f"{large.seconds / usual.seconds:.1f}×")


def main():
    compileall.compile_dir(Path(bot.__file__).parent, quiet=1)  # as an install does
    baseline_seconds = measure_process(BASELINE_COMMAND, repeat_count=7).seconds
    print(f"Baseline: {baseline_seconds:.2f} s")
    for part_name in sys.argv[1:] or ["targets", *SCALED_PARTS]:
        if part_name == "targets":
            print_targets(baseline_seconds)
        else:
            print_scaled_part(part_name)


if __name__ == "__main__":
    main()
