"""The review step: the user keeps, replaces or blocks each pick."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from bot.pipeline.results import Exclusion, Pick
from bot.pipeline.selection import Selector


class Decision(Enum):
    KEEP = auto()
    REPLACE = auto()
    BLOCK = auto()  # and replace


DecisionPrompt = Callable[[Pick, int, int], Decision]  # the pick, its number and the pick count
_EXCLUSIONS = {
    Decision.REPLACE: Exclusion("replaced in review", "you replaced it in a review"),
    Decision.BLOCK: Exclusion("blocked", "you blocked it in a review"),
}


class ReviewResult(NamedTuple):
    kept: list[Pick]
    blocked: list[Pick]


def review_picks(picks: list[Pick], selector: Selector, prompt: DecisionPrompt) -> ReviewResult:
    """Prompt for each of `picks` and for each replacement. Nothing is stored."""
    kept_keys, blocked = set(), []
    while pending := [pick for pick in picks if pick.track.key not in kept_keys]:
        pick = pending[0]
        decision = prompt(pick, len(picks) - len(pending) + 1, len(picks))
        if decision == Decision.KEEP:
            kept_keys.add(pick.track.key)
            continue
        if decision == Decision.BLOCK:
            blocked.append(pick)
        picks = selector.reject_pick(pick, _EXCLUSIONS[decision])
    return ReviewResult(picks, blocked)
