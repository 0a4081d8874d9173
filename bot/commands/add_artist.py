"""`add-artist`: each artist's best songs for this user."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from bot.commands.common.names import require_quoted_name, resolve_names
from bot.commands.common.releases import ReleaseWatcher
from bot.commands.common.request import Outcome, Request
from bot.commands.common.session import PickSession, needs_account, open_provider
from bot.config import load_config
from bot.errors import QuotaExhaustedError, UsageError
from bot.model import Artist
from bot.pipeline.candidates import load_groups
from bot.pipeline.results import Allocation, CandidateGroup
from bot.pipeline.taste import read_taste, require_minimum_size
from bot.ranking.methods import require_corpus
from bot.runtime import Runtime
from bot.songs.names import fold_text
from bot.sync.resume import ArtistProgress, get_artist_progress
from bot.system.timers import create_timer
from bot.text import format_count

WATCHED_SETTINGS = ("method", "features", "filters")  # stored with the artist for its refreshes


class ArtistOptions(NamedTuple):
    names: Sequence[str]  # from the arguments
    lineup: Sequence[str] = ()  # from --from
    more: bool = False
    watch: bool | None = None  # by default, only if the destination is the configured one
    skip_unknown: bool = False
    include_liked: bool = False


def add_artists(runtime: Runtime, request: Request, options: ArtistOptions) -> Outcome:
    config, has_account = runtime.config, needs_account(runtime, request)
    _validate_options(runtime, options, has_account)
    with runtime.open_account_if(has_account) as account:
        provider = open_provider(runtime, request, account)

        @cache  # deferred, so that a mistyped name is reported before a long library is read
        def get_session() -> PickSession:
            taste = read_taste(request.taste_path or account, config, runtime.warn)
            return PickSession(
                runtime,
                request,
                account,
                require_minimum_size(taste),
                account.resolve_destination(config.playlist, runtime.warn) if account else None,
                include_liked=options.include_liked,
                exclude_all_saves=options.more,
            )

        require_quoted_name(provider, options.names)
        artists, deferred, skipped_names = resolve_names(
            runtime,
            provider,
            list(dict.fromkeys([*options.names, *options.lineup])),
            lambda: get_session().played_tracks,
            options.skip_unknown,
        )
        session = get_session()
        resumed_run, pick_counts = ArtistProgress(None, dict.fromkeys(artists, config.count))
        if destination := session.destination:
            resumed_run, pick_counts = get_artist_progress(
                runtime.ledger, destination.id, artists, config.count, options.more
            )
        allocations = []
        for artist, result in load_groups(provider, pick_counts, config.songs):
            if isinstance(result, CandidateGroup):
                allocations.append(Allocation(result, pick_counts[artist], config))
            elif isinstance(result, QuotaExhaustedError):
                deferred[artist.name] = result
            else:
                raise result

        outcome = session.recommend("add-artist", allocations)
        outcome.extra_fields["skipped"] = skipped_names
        if added_names := [artist.name for artist in artists if artist not in pick_counts]:
            outcome.notes.append(
                f"Already added: {', '.join(added_names)}. For more songs, add --more."
            )
        if resumed_run:
            outcome.notes.append(f"This resumes run {resumed_run.id}, which did not finish.")
        if deferred:
            outcome.error = next(reversed(deferred.values()))
            outcome.notes.append(
                f"{format_count(len(deferred), 'artist')} waiting: {', '.join(deferred)}."
            )
        if destination and artists:
            outcome.notes += _update_watch_list(runtime, request, session, artists, options.watch)
        return session.save(outcome, resumed_run, list(pick_counts))


def _validate_options(runtime: Runtime, options: ArtistOptions, has_account: bool) -> None:
    config = runtime.config
    require_corpus(config.method, bool(config.corpus))
    if not (options.names or options.lineup):
        raise UsageError('Give an artist: `bot add-artist "NAME"`, or a list with --from FILE.')
    if options.include_liked and has_account and not config.playlist:
        raise UsageError("--include-liked needs --playlist NAME: a like is never saved again.")
    if options.more and not has_account:
        raise UsageError(
            "--more continues after the songs that were saved, and this run only prints. For the "
            f"next songs, raise --count, for example to {min(2 * config.count, 100)}."
        )
    if options.watch and not has_account:
        raise UsageError("--watch needs a run that saves to Spotify, and this one only prints.")


def _update_watch_list(
    runtime: Runtime,
    request: Request,
    session: PickSession,
    artists: Sequence[Artist],
    watch: bool | None,
) -> list[str]:
    """Watch `artists` as `watch` says, unless this is a dry run. Return notes for the output."""
    configured_playlist = load_config(runtime.paths).playlist
    is_configured = _is_destination(session, configured_playlist, runtime.config.playlist)
    configured_name = configured_playlist or "Liked Songs"
    if not (is_configured if watch is None else watch):
        watched = set(runtime.ledger.get_watched_artists())
        if watch is not None or watched.issuperset(artists):
            return []
        names = _format_names([artist for artist in artists if artist not in watched])
        return [
            f"Not watching {names}: the refresh saves to {configured_name}. To watch, add --watch."
        ]

    settings = {key: request.overrides[key] for key in WATCHED_SETTINGS if key in request.overrides}
    if session.will_save:
        runtime.ledger.watch_artists(artists, settings or None)
        if session.account:
            ReleaseWatcher(runtime, session.account).record_baselines(artists)
    verb = "Watching" if session.will_save else "A real run watches"
    details = "" if is_configured else f", which saves to {configured_name}"
    details += ", with these options" if settings else ""
    notes = [f"{verb} {_format_names(artists)} for the weekly refresh{details}."]
    is_scheduled = (
        runtime.ledger.get_last_refresh_time() or create_timer(runtime.paths).is_installed()
    )
    if session.will_save and not is_scheduled:
        notes.append("No refresh is scheduled yet. To start it: bot schedule install")
    if "corpus" in request.overrides:
        notes.append(
            "The refresh uses only the corpus in the config: `bot config set corpus PATH`."
        )
    return notes


def _is_destination(session: PickSession, configured_playlist: str, playlist: str) -> bool:
    """Whether the two names or links mean one destination. An empty one is Liked Songs."""
    if fold_text(configured_playlist) == fold_text(playlist):
        return True
    if not (configured_playlist and session.account and session.destination):
        return False
    destination_id = session.destination.id
    return (
        bool(destination_id)
        and session.account.find_playlist(configured_playlist).id == destination_id
    )


def _format_names(artists: Sequence[Artist]) -> str:
    return artists[0].name if len(artists) == 1 else format_count(len(artists), "artist")
