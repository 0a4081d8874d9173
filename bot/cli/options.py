"""The options that several commands share. `define_command` adds them to a command by name."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated

from typer import Option

from bot.errors import UsageError
from bot.model import Json
from bot.ranking.methods import METHODS


@dataclass(frozen=True)
class FilterOptions:
    """Each field has the name of its key under [filters]."""

    years: Annotated[
        str | None, Option(metavar="1970-1979", help="Only songs first released in these years.")
    ] = None
    album: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only songs on this album. Repeatable.")
    ] = None
    no_explicit: Annotated[
        bool | None,
        Option(
            "--no-explicit/--explicit",
            help="Take clean editions, and leave out explicit songs.",
            show_default=False,
        ),
    ] = None
    deep_cuts: Annotated[
        bool | None, Option(help="Leave out each artist's best-known fifth.", show_default=False)
    ] = None
    feature_range: Annotated[
        list[str] | None,
        Option(
            metavar="energy=0..0.4", help="Only songs with a feature in this range. Repeatable."
        ),
    ] = None
    max_per_album: Annotated[
        int | None, Option(metavar="N", help="Pick at most this many songs from one album.")
    ] = None


@dataclass(frozen=True)
class Options(FilterOptions):
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show what would happen, and change nothing.")
    ] = False
    count: Annotated[
        int | None, Option(metavar="N", help="How many songs to pick (default 5).")
    ] = None
    method: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help=f"How to rank: {', '.join(METHODS)}. The first is the default.",
            autocompletion=lambda: list(METHODS),
        ),
    ] = None
    features: Annotated[
        str | None,
        Option(metavar="A,B,C", help="Audio features to compare, in place of the best three."),
    ] = None
    corpus: Annotated[
        Path | None,
        Option(metavar="PATH", help="Other people's playlists, for collaborative, als and blend."),
    ] = None
    playlist: Annotated[
        str | None, Option(metavar="NAME", help="Save to this playlist, made private if it is new.")
    ] = None
    taste: Annotated[
        Path | None,
        Option(metavar="PATH", help="An export or a track table, in place of your top tracks."),
    ] = None
    catalog: Annotated[
        Path | None, Option(metavar="PATH", help="A track table to pick from, in place of Spotify.")
    ] = None
    report: Annotated[Path | None, Option(metavar="FILE", help="Also write an HTML report.")] = None
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write the picks: a .csv table or .txt links."),
    ] = None
    review: Annotated[
        bool, Option("--review", help="Keep, replace or block each pick before it is saved.")
    ] = False
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False

    def get_overrides(self) -> Json:
        """Return the settings that were given as options, by their keys in the config."""
        if self.playlist is not None and not self.playlist.strip():
            raise UsageError("--playlist is empty. Give a name, or leave it out for Liked Songs.")
        filters = {n: value for n in FILTER_OPTIONS if (value := getattr(self, n)) is not None}
        settings = {
            "count": self.count,
            "method": self.method,
            "features": None if self.features is None else self.features.replace(",", " ").split(),
            "corpus": self.corpus and str(self.corpus),
            "playlist": self.playlist,
            "filters": filters or None,
        }
        return {key: value for key, value in settings.items() if value is not None}

    def validate_paths(self, *input_paths: Path | None) -> None:
        """Call before any work, so that a bad path costs no quota and overwrites no export."""
        if self.output:
            from bot.files.output import validate_output_path

            validate_output_path(self.output)
            for input_path in filter(None, (self.taste, self.catalog, self.corpus, *input_paths)):
                if self.output.exists() and self.output.resolve().is_relative_to(
                    input_path.expanduser().resolve()
                ):
                    raise UsageError(
                        f"--output would overwrite the input {self.output}. Give another name."
                    )
        if not (path := self.report):
            return
        if not path.parent.is_dir():
            raise UsageError(
                f"--report: the directory {path.parent} does not exist. Create it first."
            )
        if path.exists() and (path.is_dir() or path.suffix.lower() not in (".html", ".htm")):
            raise UsageError(f"--report would overwrite {path}. Give a name that ends in .html.")


LineupOption = Annotated[
    Path | None,
    Option("--from", metavar="FILE", help="One name or link a line; - is standard input."),
]


def read_optional_lineup(path: Path | None) -> list[str]:
    """Return the names in the file of --from, if it is given."""
    if not path:
        return []
    from bot.files.lineup import read_lineup

    return read_lineup(path.expanduser())


FILTER_OPTIONS = tuple(field.name for field in fields(FilterOptions))
RANKING_OPTIONS = ("method", "features", "corpus")
PICKING_OPTIONS = (
    "dry_run",
    "count",
    *RANKING_OPTIONS,
    *FILTER_OPTIONS,
    "playlist",
    "review",
    "output",
    "report",
)
