"""The settings: their schema (`settings`), value syntax (`parsers`) and storage (`files`)."""

from bot.config.files import (
    CLIENT_ID_VARIABLE,
    load_config,
    load_env,
    load_notification_urls,
    read_config_text,
    read_config_values,
    set_env_value,
)
from bot.config.parsers import WEEKDAYS, validate_choice
from bot.config.settings import (
    OFFLINE_CONFIG,
    Config,
    FilterSettings,
    ScheduleSettings,
    ServiceSettings,
    SongSettings,
    format_key_error,
    list_settings,
    parse_schedule_time,
)

__all__ = [
    "CLIENT_ID_VARIABLE",
    "OFFLINE_CONFIG",
    "WEEKDAYS",
    "Config",
    "FilterSettings",
    "ScheduleSettings",
    "ServiceSettings",
    "SongSettings",
    "format_key_error",
    "list_settings",
    "load_config",
    "load_env",
    "load_notification_urls",
    "parse_schedule_time",
    "read_config_text",
    "read_config_values",
    "set_env_value",
    "validate_choice",
]
