"""Reads config.toml, and reads and writes .env."""

import io
import os
import re
import tomllib
from pathlib import Path

from bot.config.settings import Config, merge_values
from bot.errors import InputError
from bot.model import Json
from bot.paths import Paths, write_private_file
from bot.text import decode_text

CLIENT_ID_VARIABLE = "SPOTIPY_CLIENT_ID"
NOTIFY_URLS_VARIABLE = "BOT_NOTIFY_URLS"
MAX_CONFIG_BYTES = 1_000_000


def load_config(paths: Paths) -> Config:
    config, errors = merge_values(Config(), read_config_values(paths))
    if errors:
        details = "".join(f"\n  {error}" for error in errors)
        raise InputError(f"Correct {paths.config} and run this again:{details}")
    if not config.corpus:
        return config
    return config.apply_overrides(
        corpus=str(paths.config_directory / Path(config.corpus).expanduser())
    )


def load_env(paths: Paths, with_environment: bool = True) -> dict[str, str]:
    """Return the variables of .env and, if `with_environment`, of the environment, which win."""
    from dotenv import dotenv_values

    stored = dotenv_values(stream=io.StringIO(read_config_text(paths.env)), interpolate=False)
    inherited = os.environ.items() if with_environment else ()
    return {name: value.strip() for name, value in [*stored.items(), *inherited] if value}


def set_env_value(paths: Paths, name: str, value: str | None) -> None:
    """Set or remove one line of .env, and keep the others."""
    assignment = re.compile(rf"\s*(?:export\s+)?{name}\s*=")
    lines = [
        line for line in read_config_text(paths.env).splitlines() if not assignment.match(line)
    ]
    if lines := lines + ([f"{name}={value}"] if value else []):
        write_private_file(paths.env, "".join(f"{line}\n" for line in lines).encode())
    else:
        paths.env.unlink(missing_ok=True)


def load_notification_urls(paths: Paths, with_environment: bool = True) -> list[str]:
    """Ignore errors in other settings, so that those errors can be notified."""
    try:
        urls = merge_values(Config(), read_config_values(paths))[0].notify.urls
    except InputError:
        urls = _scan_notification_urls(read_config_text(paths.config))
    environment_urls = load_env(paths, with_environment).get(NOTIFY_URLS_VARIABLE, "").split()
    return list(dict.fromkeys([*urls, *environment_urls]))


def _scan_notification_urls(text: str) -> tuple[str, ...]:
    """Return the quoted URLs after the key `urls` in `text`, which is not valid TOML."""
    key = re.search(r"(?m)^[ \t]*(?:notify\.)?urls\b", text)
    value = re.split(r"\n[ \t]*(?:\[|[\w.]+ *=)", text[key.end() :])[0] if key else ""
    # The first alternative consumes comments.
    return tuple(filter(None, re.findall(r"""#.*|["'“‘]([\w+]+://[^\s"'”’]+)""", value)))


def read_config_text(path: Path) -> str:
    if not path.exists():
        return ""
    if path.stat().st_size > MAX_CONFIG_BYTES:
        raise InputError(f"{path} is over 1 MB, too large for settings. Check what it holds.")
    return decode_text(path.read_bytes(), str(path))


def read_config_values(paths: Paths) -> Json:
    path = paths.config
    try:
        return tomllib.loads(read_config_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Correct that line: text goes in straight quotes, "
            "and a Windows path in single ones."
        ) from None
