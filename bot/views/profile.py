"""The taste profile."""

from collections import Counter
from collections.abc import Sequence

from bot.commands.profile import TasteProfile
from bot.model import MIN_TRACK_COUNT, Json, TasteEntry
from bot.ranking.profile import MIN_REGRESSION_TRACK_COUNT, Profile, compute_term_means
from bot.text import format_count, format_feature_value
from bot.views.page import Page, View

NOISE_NOTE = (
    "No feature explains the order of your tracks better than noise would. The profile still "
    "describes your average sound, but --method blend is more likely to find songs that you keep."
)


def format_coverage(source_name: str, profile: Profile) -> str:
    return (
        f"{format_count(profile.track_count, 'track')} from {source_name}, "
        f"{profile.featured_track_count:,} with audio features"
    )


def format_means(profile: Profile) -> str:
    return ", ".join(
        f"{name} {format_feature_value(mean)}"
        for name, mean in zip(profile.features, profile.means, strict=True)
    )


def get_top_artists(taste: Sequence[TasteEntry]) -> list[str]:
    return [name for name, _ in Counter(entry.track.artist for entry in taste).most_common(5)]


def serialize_profile(profile: Profile) -> Json:
    return {
        "tracks": profile.track_count,
        "with_features": profile.featured_track_count,
        "features": list(profile.features),
        "means": dict(zip(profile.features, profile.means, strict=True)),
        "standard_deviations": dict(
            zip(profile.features, profile.standard_deviations, strict=True)
        ),
        "regressions": [fit._asdict() for fit in profile.fits],
        "no_better_than_noise": profile.is_noise,
    }


def create_profile_view(result: TasteProfile) -> View:
    profile, terms = result.profile, compute_term_means(result.taste.entries)
    page = Page().add_line(f"Taste: {format_coverage(result.taste.source_name, profile)}", "bold")
    if result.taste.entries:
        page.add_line(f"Most played: {', '.join(get_top_artists(result.taste.entries))}", hang=2)
    if profile.features:
        page.add_line(f"Profile: {format_means(profile)}", hang=2)
    if profile.fits:
        rows = [["feature", "R²", "p-value", *(term.removesuffix("_term") for term in terms), ""]]
        for name, r_squared, p_value, _ in profile.fits:
            by_term = (
                format_feature_value(term_means[name]) if name in term_means else ""
                for term_means in terms.values()
            )
            marker = "in the profile" if name in profile.features else ""
            rows.append([name, f"{r_squared:.4f}", f"{p_value:.3f}", *by_term, marker])
        page.add_line().add_table(rows, "<>>" + ">" * len(terms) + "<")
        if profile.is_noise:
            page.add_line().add_line(NOISE_NOTE)
    elif profile.featured_track_count:
        page.add_line(
            f"R² needs {MIN_REGRESSION_TRACK_COUNT} or more tracks with audio features, "
            f"in some order."
        )
    if featureless := [entry.track for entry in result.taste.entries if not entry.track.features]:
        no_id_count = sum(not (track.url or track.isrc) for track in featureless)
        cause = f" ({no_id_count:,} have no id to look up)" if no_id_count else ""
        advice = (
            "" if profile.featured_track_count else " Picks will come from blend, which needs none."
        )
        page.add_line().add_line(
            f"Found no audio features for {format_count(len(featureless), 'track')}{cause}.{advice}"
        )
    if profile.track_count < MIN_TRACK_COUNT:
        page.add_line(f"Picking songs needs at least {MIN_TRACK_COUNT} tracks.", "warning")
    return View(page, {"profile": serialize_profile(profile) | {"terms": terms}})
