"""The HTML report: one self-contained page that works offline."""

from functools import partial
from html import escape

import jinja2

from bot.commands.common.request import Outcome
from bot.commands.evaluate import Evaluation
from bot.commands.profile import TasteProfile
from bot.model import FEATURE_RANGES, Json, Track
from bot.pipeline.taste import Taste
from bot.ranking.evaluation import CHANCE
from bot.ranking.profile import Profile, compute_term_means
from bot.text import format_count, format_feature_value, sanitize_text
from bot.views.evaluation import METRIC_HEADINGS, format_conclusion
from bot.views.picks import (
    OTHER_EDITION_RULE,
    format_methods,
    format_origin,
    format_result,
    get_labels,
    group_exclusions,
)
from bot.views.profile import NOISE_NOTE, format_coverage, get_top_artists

ReportSubject = Outcome | TasteProfile | Evaluation
MAX_LISTED_COUNT = 200
RUNNER_UP_COUNT = 12
MAX_POINT_COUNT = 5000
_EMPTY_SECTIONS: Json = dict.fromkeys(
    ["title", "outcome", "evaluation", "scatter", "profile", "terms", "left_out", "runners_up"]
)
# The values of an empty and a full bar, where they differ from the feature's range.
_BAR_RANGES = FEATURE_RANGES | {"loudness": (-30, 0), "tempo": (0, 200)}


def render_report(subject: ReportSubject) -> str:
    variables: Json
    if isinstance(subject, Evaluation):
        conclusion = format_conclusion(subject)
        variables = {"evaluation": subject, "conclusion": conclusion, "headings": METRIC_HEADINGS}
    elif isinstance(subject, TasteProfile):
        scatter = _build_scatter(subject.profile, subject.taste.tracks, [], "Your tracks")
        variables = _get_taste_variables(*subject) | {"title": "Your taste", "scatter": scatter}
    else:
        variables = _get_outcome_variables(subject)
    if variables.get("scatter"):
        from plotly.offline import get_plotlyjs

        variables["plotly"] = get_plotlyjs()
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bot.views"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: sanitize_text(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(
        _EMPTY_SECTIONS | variables,
        chance=CHANCE,
        other_edition_rule=OTHER_EDITION_RULE,
        format_value=format_feature_value,
        format_count=format_count,
        format_origin=format_origin,
        get_bar_fraction=_get_bar_fraction,
    )


def _get_taste_variables(taste: Taste, profile: Profile) -> Json:
    def get_term_artists(term: str) -> list[str]:
        return get_top_artists([entry for entry in taste.entries if entry.term == term])[:3]

    return {
        "profile": profile,
        "coverage": format_coverage(taste.source_name, profile),
        "artists": get_top_artists(taste.entries),
        "terms": compute_term_means(taste.entries),
        "get_term_artists": get_term_artists,
        "noise": NOISE_NOTE,
    }


def _get_outcome_variables(outcome: Outcome) -> Json:
    names = list(dict.fromkeys(r.group.artist.name for r in outcome.rankings if r.group.artist))
    picked = [pick.track for pick in outcome.picks]
    picked_keys = {track.key for track in picked}
    queues = [[p for p in r.ranked if p.track.key not in picked_keys] for r in outcome.rankings]
    others = [pick.track for queue in queues for pick in queue]
    runner_up_count = max(RUNNER_UP_COUNT // max(len(queues), 1), 2)  # for each ranking
    return _get_taste_variables(outcome.taste, outcome.profile) | {
        "title": f"{names[0]}, for you" if len(names) == 1 else "Picked for you",
        "outcome": outcome,
        "one_artist": len(names) == 1,
        "ranked_count": len(others) + len(picked),
        "runners_up": [pick for queue in queues for pick in queue[:runner_up_count]],
        "methods": format_methods(outcome),
        "get_labels": partial(get_labels, outcome),
        "result": format_result(outcome),
        "left_out": group_exclusions(outcome.rankings),
        "max_listed_count": MAX_LISTED_COUNT,
        "scatter": _build_scatter(outcome.profile, others, picked, "Other songs"),
    }


def _build_scatter(
    profile: Profile, others: list[Track], picked: list[Track], series_name: str
) -> Json | None:
    if len(axes := profile.features[:3]) < 3:
        return None

    def build_points(tracks: list[Track]) -> list[Json]:
        return [
            {
                "coordinates": [track.features[axis] for axis in axes],
                "number": number,
                # Plotly interprets tags in hover text.
                "title": escape(sanitize_text(track.title), False),
                "artist": escape(sanitize_text(track.credit), False),
            }
            for number, track in enumerate(tracks[:MAX_POINT_COUNT], 1)
            if all(axis in track.features for axis in axes)
        ]

    return {
        "axes": axes,
        "center": profile.means[:3],
        "name": series_name,
        "rest": build_points(others),
        "picks": build_points(picked),
    }


def _get_bar_fraction(feature: str, value: float) -> float:
    low, high = _BAR_RANGES[feature]
    return min(max((value - low) / (high - low), 0), 1)
