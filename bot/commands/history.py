"""`history`: the runs, and the share of picks that the user kept."""

from collections import Counter, defaultdict
from typing import NamedTuple

from bot.store.ledger import Ledger
from bot.store.records import KEPT_STATES, REMOVED_STATES, Run, Save


class Retention(NamedTuple):
    kept_count: int
    offered_count: int


class History(NamedTuple):
    runs: list[tuple[Run, list[Save]]]  # oldest first
    retention_by_method: dict[str, Retention]


def load_history(ledger: Ledger) -> History:
    saves, saves_by_run = ledger.get_saves(), defaultdict(list)
    for save in saves:
        saves_by_run[save.run].append(save)
    kept_counts = Counter(save.method for save in saves if save.state in KEPT_STATES)
    offered_counts = Counter(s.method for s in saves if s.state in KEPT_STATES + REMOVED_STATES)
    return History(
        [(run, saves_by_run[run.id]) for run in ledger.get_runs()],
        {
            method: Retention(kept_counts[method], offered_count)
            for method, offered_count in offered_counts.most_common()
        },
    )
