"""The input and output of a command that picks songs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from bot.errors import BotError
from bot.model import Json

if TYPE_CHECKING:
    from bot.pipeline.results import Pick, Ranking
    from bot.pipeline.review import DecisionPrompt
    from bot.pipeline.taste import Taste
    from bot.ranking.profile import Profile
    from bot.spotify.account import Destination


class Request(NamedTuple):
    """The options that are not settings. `Runtime.config` holds the others."""

    taste_path: Path | None = None
    catalog_path: Path | None = None
    dry_run: bool = False
    overrides: Mapping[str, Any] = MappingProxyType({})  # the settings given as options
    review_prompt: DecisionPrompt | None = None


class Item(NamedTuple):
    text: str
    url: str | None = None


class Section(NamedTuple):
    """A list that is shown before the picks."""

    heading: str
    items: list[Item]


@dataclass
class Outcome:
    command: str
    method: str
    taste: Taste
    profile: Profile
    rankings: list[Ranking]
    picks: list[Pick]
    destination: Destination | None  # None if the command only prints
    dry_run: bool
    run_id: int | None = None
    is_resumed: bool = False
    saved_ids: frozenset[str] = frozenset()  # of the picks that were read back
    notes: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)  # by track id, such as "new release"
    extra_fields: Json = field(default_factory=dict)  # added to the JSON output
    error: BotError | None = None  # why the run is incomplete
