"""Every setting, with its parser and its default."""

import re
from collections.abc import Mapping
from datetime import time, tzinfo
from functools import partial
from typing import Annotated, Any, get_type_hints

import msgspec

from bot.config import parsers
from bot.errors import UsageError
from bot.model import FEATURES, Json
from bot.ranking.methods import METHODS
from bot.songs.names import format_suggestions
from bot.songs.versions import VERSION_TYPES

_parse_method = partial(parsers.validate_choice, choices=METHODS, noun="method")
_parse_feature = partial(parsers.validate_choice, choices=FEATURES, noun="feature")
_parse_version_type = partial(parsers.validate_choice, choices=VERSION_TYPES, noun="version type")

Text = Annotated[str, parsers.parse_text]
TextList = Annotated[tuple[str, ...], parsers.create_list_parser(parsers.parse_text)]
Boolean = Annotated[bool, parsers.parse_boolean]
Count = Annotated[int, parsers.parse_count]
Url = Annotated[str, parsers.parse_service_url]


class Section(msgspec.Struct, frozen=True):
    def to_dict(self) -> Json:
        return msgspec.structs.asdict(self)


class TasteSettings(Section, frozen=True):
    exclude_artists: TextList = ()


class SongSettings(Section, frozen=True):
    allow: Annotated[tuple[str, ...], parsers.create_list_parser(_parse_version_type)] = ()
    shortest_seconds: Count = 30
    longest_minutes: Count = 25


class FilterSettings(Section, frozen=True):
    years: Annotated[str, parsers.validate_years] = ""
    album: Annotated[
        tuple[str, ...], parsers.create_list_parser(parsers.parse_text, accepts_single_item=True)
    ] = ()
    no_explicit: Boolean = False
    deep_cuts: Boolean = False
    feature_range: Annotated[
        tuple[str, ...],
        parsers.create_list_parser(parsers.validate_feature_range, accepts_single_item=True),
    ] = ()
    max_per_album: Count = parsers.MAX_PICK_COUNT


class RefreshSettings(Section, frozen=True):
    artists: TextList = ()
    followed: Boolean = False


class ScheduleSettings(Section, frozen=True):
    day: Annotated[str, parsers.parse_weekday] = "friday"
    time: Annotated[str, parsers.parse_time] = "09:00"
    timezone: Annotated[str, parsers.parse_timezone] = ""

    @property
    def zone(self) -> tzinfo:
        from zoneinfo import ZoneInfo

        from tzlocal import get_localzone

        return ZoneInfo(self.timezone) if self.timezone else get_localzone()


class NotifySettings(Section, frozen=True):
    urls: TextList = ()

    def __repr__(self) -> str:
        return "NotifySettings(...)"  # the URLs are secrets


class LoginSettings(Section, frozen=True):
    redirect_uri: Annotated[str, parsers.parse_redirect_uri] = "http://127.0.0.1:8888/callback"


class QuotaSettings(Section, frozen=True):
    artist_albums: Count = 75
    albums: Count = 400
    tracks: Count = 300
    search: Count = 300
    artists: Count = 300


class SourceSettings(Section, frozen=True):
    reccobeats: Boolean = True
    deezer: Boolean = True
    lrclib: Boolean = True
    musicbrainz: Boolean = True
    listenbrainz: Boolean = True


class ServiceSettings(Section, frozen=True):
    pace: Annotated[float, parsers.parse_pace] = 1
    contact: Annotated[str, parsers.parse_contact] = ""
    spotify_api: Url = "https://api.spotify.com/v1"
    spotify_accounts: Url = "https://accounts.spotify.com"
    reccobeats: Url = "https://api.reccobeats.com/v1"
    deezer: Url = "https://api.deezer.com"
    lrclib: Url = "https://lrclib.net/api"
    musicbrainz: Url = "https://musicbrainz.org/ws/2"
    listenbrainz: Url = "https://api.listenbrainz.org/1"
    listenbrainz_labs: Url = "https://labs.api.listenbrainz.org"


class Config(Section, frozen=True):
    method: Annotated[str, _parse_method] = "euclidean"
    count: Annotated[int, parsers.parse_pick_count] = 5
    features: Annotated[tuple[str, ...], parsers.create_list_parser(_parse_feature)] = ()
    playlist: Text = ""
    corpus: Text = ""
    taste: TasteSettings = TasteSettings()
    songs: SongSettings = SongSettings()
    filters: FilterSettings = FilterSettings()
    refresh: RefreshSettings = RefreshSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    notify: NotifySettings = NotifySettings()
    login: LoginSettings = LoginSettings()
    quota: QuotaSettings = QuotaSettings()
    sources: SourceSettings = SourceSettings()
    services: ServiceSettings = ServiceSettings()

    def apply_overrides(self, *, as_options: bool = True, **overrides: Any) -> Config:
        """Return a copy with `overrides`. A section's override is merged key by key.

        With `as_options`, an error names the command-line option instead of the key.
        """
        config, errors = merge_values(self, overrides)
        if errors:
            prefix = re.compile(r"^(?:filters\.)?(\w+):")
            options = (
                prefix.sub(lambda match: f"--{match[1].replace('_', '-')}:", e) for e in errors
            )
            raise UsageError("\n".join(options if as_options else errors))
        return config


OFFLINE_CONFIG = Config(sources=SourceSettings(**dict.fromkeys(SourceSettings().to_dict(), False)))


def merge_values[T: Section](
    section: T, values: Mapping[str, object], prefix: str = ""
) -> tuple[T, list[str]]:
    """Return `section` with the valid `values`, and a message for each invalid one."""
    changes, errors = {}, []
    hints = get_type_hints(type(section), include_extras=True) if values else {}
    for name, value in values.items():
        key = prefix + name
        if name not in hints:
            errors.append(format_key_error(key))
        elif not isinstance(subsection := getattr(section, name), Section):
            [parse] = hints[name].__metadata__
            try:
                changes[name] = parse(value)
            except ValueError as error:
                errors.append(f"{key}: {error}")
        elif isinstance(value, dict):
            changes[name], subsection_errors = merge_values(subsection, value, f"{key}.")
            errors += subsection_errors
        else:
            errors.append(f"{key}: must be a section that starts with [{key}]")
    return msgspec.structs.replace(section, **changes), errors


def list_settings(section: Section, prefix: str = "") -> Json:
    """Return every value in `section` by its dotted key."""
    settings: Json = {}
    for name, value in section.to_dict().items():
        if isinstance(value, Section):
            settings |= list_settings(value, f"{prefix}{name}.")
        else:
            settings[prefix + name] = list(value) if isinstance(value, tuple) else value
    return settings


def format_key_error(key: str) -> str:
    # A key can be a pasted notification URL, which is a secret.
    name = key if re.fullmatch(r"[\w. -]+", key) else "That key"
    return f"{name} is not a setting.{format_suggestions(key, list_settings(Config()))}"


def parse_schedule_time(schedule: ScheduleSettings) -> time:
    return time.fromisoformat(schedule.time)
