"""`config`: reads and edits config.toml."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bot.config import (
    Config,
    format_key_error,
    list_settings,
    load_config,
    read_config_text,
    read_config_values,
)
from bot.errors import UsageError
from bot.model import Json
from bot.paths import Paths, write_private_file

SECRET_KEY = "notify.urls"
_WORD_LIST_KEYS = ("features", "songs.allow")  # their items never contain a comma


def get_settings(paths: Paths, key: str | None = None) -> Json:
    """Return the effective value of `key`, or of all keys. Notification URLs are masked."""
    settings = list_settings(load_config(paths))
    settings[SECRET_KEY] = ["(hidden)"] * len(settings[SECRET_KEY])
    if key is None:
        return settings
    if section := {name: value for name, value in settings.items() if name.startswith(f"{key}.")}:
        return section
    return {(key := _validate_key(key)): settings[key]}


def set_setting(paths: Paths, key: str, arguments: Sequence[str]) -> tuple[str, Any]:
    """Validate and store one setting, and keep the file's other lines and comments.

    A list setting takes one item from each of `arguments`, or a TOML array. Returns the key and
    the value to show.
    """
    import tomlkit

    *section, name = (key := _validate_key(key)).split(".")
    override = {name: _parse_value(key, arguments)}
    config = Config().apply_overrides(
        **({section[0]: override} if section else override), as_options=False
    )
    value = list_settings(config)[key]

    stored_section = read_config_values(paths).get(section[0], {}) if section else {}
    if not isinstance(stored_section, dict):
        raise UsageError(f"{section[0]} in {paths.config} must be a [section]. Correct that line.")
    document = tomlkit.parse(read_config_text(paths.config))
    table = document.setdefault(section[0], tomlkit.table()) if section else document
    table[name] = value
    write_private_file(paths.config.resolve(), tomlkit.dumps(document).encode())
    return key, ["(hidden)"] * len(value) if key == SECRET_KEY else value


def _validate_key(key: str) -> str:
    if (name := key.strip().lower().replace("-", "_")) not in list_settings(Config()):
        raise UsageError(f"{format_key_error(name)} `bot config get` lists them.")
    return name


def _parse_value(key: str, arguments: Sequence[str]) -> object:
    if not isinstance(list_settings(Config())[key], list):
        if len(arguments) > 1:
            raise UsageError(f"{key} takes one value. Put a value with spaces in quotes.")
        is_path = key == "corpus" and arguments[0]
        if is_path and not (path := Path(arguments[0]).expanduser().absolute()).exists():
            raise UsageError(f"corpus: {path} does not exist. Check the path.")
        return str(path) if is_path else arguments[0]
    if len(arguments) == 1 and arguments[0].strip().startswith("["):
        try:
            return tomllib.loads(f"value = {arguments[0].strip()}")["value"]
        except tomllib.TOMLDecodeError:
            raise UsageError(
                f"{key}: the value is not a valid array. Give each item as its own argument."
            ) from None
    if key in _WORD_LIST_KEYS:
        return " ".join(arguments).replace(",", " ").split()
    return [argument for argument in arguments if argument.strip()]
