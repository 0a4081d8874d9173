"""The result of `evaluate`: each method compared with chance."""

from bot.commands.evaluate import MIN_HIDDEN_COUNT, MIN_SONG_COUNT, Evaluation
from bot.ranking.evaluation import CHANCE, MIN_CASE_COUNT
from bot.text import format_count
from bot.views.page import Page, View

METRIC_HEADINGS = {"ndcg": "nDCG@5", "precision": "precision@5", "r_precision": "R-precision"}


def format_conclusion(evaluation: Evaluation) -> str:
    winner, current_method = evaluation.winner, evaluation.current_method
    if evaluation.is_applied:
        return f'{winner} scores highest. Stored in the config: method = "{winner}"'
    if winner == current_method:
        return f'{winner} scores highest, and you use it already: method = "{winner}"'
    if winner:
        return (
            f"{winner} scores highest, and clearly above {current_method}. To use it, add --apply, "
            f"or run `bot config set method {winner}`."
        )
    if len(evaluation.artist_names) < MIN_CASE_COUNT:
        return (
            f"The data cannot tell. That takes {MIN_CASE_COUNT} artists with "
            f"{MIN_SONG_COUNT} or more "
            f"songs, of which you like {MIN_HIDDEN_COUNT} to half; found "
            f"{len(evaluation.artist_names)}."
        )
    return (
        f"The data cannot tell: no method is clearly better than both chance and "
        f"{evaluation.current_method}."
    )


def create_evaluation_view(evaluation: Evaluation) -> View:
    page = Page()
    if evaluation.results:
        page.add_line(
            f"Hid {format_count(evaluation.hidden_count, 'liked song')} of "
            f"{format_count(len(evaluation.artist_names), 'artist')}, one at a time. Means, with "
            f"95% intervals:"
        )
        rows = [["method", *METRIC_HEADINGS.values(), "scored"]]
        for method, metrics, coverage in evaluation.results:
            cells = (f"{m.mean:.2f} {m.low:.2f}-{m.high:.2f}" for m in metrics.values())
            rows.append([method, *cells, "" if method == CHANCE else f"{coverage:.0%}"])
        page.add_line().add_table(rows, "<<<<>").add_line()
    if evaluation.unscored_methods:
        page.add_line(f"No data for: {', '.join(evaluation.unscored_methods)}.")
    page.add_line(format_conclusion(evaluation), "bold")
    methods = {
        row.method: {name: m._asdict() for name, m in row.metrics.items()}
        | {"coverage": row.coverage}
        for row in evaluation.results
    }
    line = f'method = "{evaluation.winner}"' if evaluation.winner else None
    fields = {
        "artists": evaluation.artist_names,
        "hidden": evaluation.hidden_count,
        "unscored": evaluation.unscored_methods,
    }
    return View(
        page,
        fields
        | {
            "methods": methods,
            "winner": evaluation.winner,
            "config_line": line,
            "applied": evaluation.is_applied,
        },
    )
