"""The result of a command that picks: the picks, the exclusions and what was saved."""

from collections import defaultdict
from collections.abc import Sequence

from bot.commands.common.request import Outcome
from bot.model import Artist, Json, Track, is_spotify_id
from bot.pipeline.results import Pick, Ranking
from bot.text import format_count
from bot.views.fields import serialize_artist, serialize_track
from bot.views.page import Page, View, truncate_text
from bot.views.profile import format_coverage, format_means, serialize_profile

_PROFILE_METHODS = ("euclidean", "cosine")
OTHER_EDITION_RULE = "another edition of a song"


def create_picks_view(outcome: Outcome) -> View:
    page, source_name = Page(), outcome.taste.source_name
    if outcome.command == "similar":
        page.add_line(f"Songs like {source_name}", "bold")
    elif outcome.rankings:
        page.add_line(f"Taste: {format_coverage(source_name, outcome.profile)}", hang=2)
    for heading, items in outcome.sections:
        page.add_line().add_line(heading, "bold")
        for text, url in items:
            page.add_line(text, indent=2, hang=2)
            if url:
                page.add_line(url, "link", 4)
    if outcome.rankings:
        _add_summary(page, outcome)
        is_lineup = outcome.command == "add-artist" and len(outcome.rankings) > 1
        (_add_pick_table if is_lineup else _add_pick_list)(page, outcome)
        _add_exclusions(page, outcome)
    page.add_line()
    for note in outcome.notes:
        page.add_line(note)
    page.add_line(
        format_result(outcome), "good" if outcome.saved_ids and not outcome.error else "bold"
    )
    if url := _get_destination_url(outcome):
        page.add_line(url, "link")
    return View(page, _serialize_outcome(outcome), outcome.error.exit_code if outcome.error else 0)


def add_pick(page: Page, pick: Pick, prefix: str, labels: Sequence[str], with_artist: bool) -> None:
    """Add the title after `prefix`, then the origin, the reasons and the link."""
    page.add_line(f"{prefix:>3} {pick.track.title}{format_labels(labels)}", "bold", hang=4)
    if details := [*filter(None, [format_origin(pick.track, with_artist), pick.format_score()])]:
        page.add_line(" · ".join(details), indent=4)
    page.add_line("; ".join(pick.reasons), "dim", 4)
    if pick.track.url:
        page.add_line(pick.track.url, "link", 4)


def get_labels(outcome: Outcome, pick: Pick) -> list[str]:
    labels = [outcome.labels.get(pick.track.id), *pick.labels]
    if pick.method != outcome.method and len({other.method for other in outcome.picks}) > 1:
        labels.append(pick.method)
    if outcome.run_id and pick.track.id not in outcome.saved_ids:
        labels.append("not confirmed as saved")
    return list(filter(None, labels))


def format_labels(labels: Sequence[str]) -> str:
    return "".join(f" [{label}]" for label in labels)


def format_methods(outcome: Outcome) -> str:
    """Name the methods that scored the picks, which may differ from the requested one."""
    methods = dict.fromkeys(pick.method for pick in outcome.picks)
    return " and ".join(methods) or outcome.method


def format_origin(track: Track, with_artist: bool) -> str:
    parts = (track.credit if with_artist else "", track.album, str(track.year or ""))
    return " · ".join(filter(None, parts))


def group_exclusions(rankings: Sequence[Ranking]) -> dict[str, list[Track]]:
    """Return the excluded tracks by rule, the largest group first."""
    groups: dict[str, list[Track]] = defaultdict(list)
    for ranking in rankings:
        for song in ranking.group.songs:
            groups[OTHER_EDITION_RULE] += song.tracks[1:]
        for song, exclusion in ranking.exclusions:
            groups[exclusion.rule].append(song.track)
        groups["unscored"] += (song.track for song in ranking.unscored)
    by_size = sorted(groups.items(), key=lambda item: -len(item[1]))
    return {rule: tracks for rule, tracks in by_size if tracks}


def format_result(outcome: Outcome) -> str:
    """Return the sentence that says what was written."""
    songs = format_count(len(outcome.picks), "song")
    if not outcome.picks:
        is_exhausted = outcome.rankings and not outcome.error and not outcome.is_resumed
        return "No song is left to pick." if is_exhausted else "Nothing was saved."
    if not outcome.destination:
        return "Nothing was saved: this run only prints."
    name = outcome.destination.name
    if outcome.dry_run:
        return f"Dry run: nothing was written. A real run saves {songs} to {name}."
    if not (saved_count := sum(pick.track.id in outcome.saved_ids for pick in outcome.picks)):
        return "No save could be confirmed."
    amount = songs if saved_count == len(outcome.picks) else f"{saved_count} of {songs}"
    return f"Saved {amount} to {name}. To take that back: bot undo {outcome.run_id}"


def _get_single_artist(outcome: Outcome) -> Artist | None:
    artists = {ranking.group.artist for ranking in outcome.rankings}
    return artists.pop() if len(artists) == 1 else None


def _get_destination_url(outcome: Outcome) -> str | None:
    destination = outcome.destination
    if not destination or not is_spotify_id(destination.id):
        return None
    return f"https://open.spotify.com/playlist/{destination.id}"


def _add_summary(page: Page, outcome: Outcome) -> None:
    rankings, methods = outcome.rankings, format_methods(outcome)
    page.add_line()
    if artist := _get_single_artist(outcome):
        page.add_line(f"{artist.name}  {artist.url or ''}".rstrip(), "bold")
    tracks = format_count(sum(ranking.group.track_count for ranking in rankings), "track")
    songs = format_count(sum(len(ranking.ranked) for ranking in rankings), "song")
    page.add_line(f"Read {tracks} and ranked {songs}.")
    profiles = {r.profile.features: r.profile for r in rankings if r.profile}
    if len(profiles) == 1 and all(profiles) and methods in _PROFILE_METHODS:
        methods += f" on {format_means(*profiles.values())}"
    page.add_line(f"Method: {methods}", hang=2)
    for group in (ranking.group for ranking in rankings):
        if group.artist and group.only_live:
            page.add_line(
                f"{group.artist.name} has only live recordings, so the picks are live.", "warning"
            )


def _add_pick_list(page: Page, outcome: Outcome) -> None:
    for number, pick in enumerate(outcome.picks, 1):
        with_artist = not _get_single_artist(outcome) or len(pick.track.artists) > 1
        add_pick(page.add_line(), pick, f"{number}.", get_labels(outcome, pick), with_artist)


def _add_pick_table(page: Page, outcome: Outcome) -> None:
    """One row for each pick, within 80 columns."""
    rows: list[list[object]] = [["artist", "song", "year"]]
    for artist in filter(None, (ranking.group.artist for ranking in outcome.rankings)):
        name = truncate_text(artist.name, 24)
        picks = [pick for pick in outcome.picks if pick.artist == artist]
        for pick in picks:
            labels = format_labels(get_labels(outcome, pick))
            title = truncate_text(pick.track.title, max(46 - len(labels), 12)) + labels
            rows.append([name if pick is picks[0] else "", title, pick.track.year or ""])
        if not picks:
            rows.append([name, "(no song to pick)", ""])
    page.add_line().add_table(rows, "<<>", indent=0)


def _add_exclusions(page: Page, outcome: Outcome) -> None:
    lines = []
    for rule, tracks in group_exclusions(outcome.rankings).items():
        example = truncate_text(tracks[0].title, max(60 - len(rule), 20))
        if rule == OTHER_EDITION_RULE:  # an example would have the title of a ranked song
            lines.append((len(tracks), "duplicate editions: one edition stands for each song"))
        else:
            lines.append(
                (len(tracks), f"{rule}{', such as' if len(tracks) > 1 else ':'} {example}")
            )
    if count := sum(ranking.group.unread_release_count for ranking in outcome.rankings):
        lines.append((count, f"live, remix or karaoke release{'s' * (count > 1)}, not read"))
    if lines:
        hint = "" if outcome.command == "demo" else ' (`bot why "TITLE"` explains any song)'
        page.add_line().add_line(f"Left out{hint}:")
    for count, text in lines:
        page.add_line(f"{count:>5,}  {text}", hang=7)


def _serialize_outcome(outcome: Outcome) -> Json:
    return {
        "picks": [
            serialize_track(pick.track)
            | {"score": pick.score, "distance": pick.distance, "method": pick.method}
            | {"reasons": pick.reasons, "saved": pick.track.id in outcome.saved_ids}
            | {"labels": get_labels(outcome, pick)}
            for pick in outcome.picks
        ],
        "profile": serialize_profile(outcome.profile),
        "method": outcome.method,
        "artists": [
            serialize_artist(ranking.group.artist)
            | {"ranked": len(ranking.ranked), "features": list(ranking.profile.features)}
            for ranking in outcome.rankings
            if ranking.group.artist and ranking.profile
        ],
        "left_out": {rule: len(t) for rule, t in group_exclusions(outcome.rankings).items()},
        "dry_run": outcome.dry_run,
        "destination": outcome.destination.name if outcome.destination else None,
        "destination_url": _get_destination_url(outcome),
        "run": outcome.run_id,
        "notes": outcome.notes,
        **outcome.extra_fields,
    }
