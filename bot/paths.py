"""The paths of the bot's files, which do not depend on the working directory."""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from bot.errors import UsageError

APP_NAME = "library-bot"


class Paths(NamedTuple):
    config_directory: Path
    data_directory: Path
    cache_directory: Path

    @staticmethod
    def from_environment() -> Paths:
        if home := os.environ.get("BOT_HOME"):
            directory = Path(home).expanduser()
            if not directory.is_absolute():
                raise UsageError(
                    f"BOT_HOME must be an absolute path, such as {directory.absolute()}."
                )
            return Paths(directory, directory, directory)
        from platformdirs import PlatformDirs

        defaults = PlatformDirs(APP_NAME, appauthor=False)
        return Paths(defaults.user_config_path, defaults.user_data_path, defaults.user_cache_path)

    @property
    def config(self) -> Path:
        return self.config_directory / "config.toml"

    @property
    def env(self) -> Path:
        return self.config_directory / ".env"

    @property
    def token(self) -> Path:
        return self.data_directory / "token.json"

    @property
    def ledger(self) -> Path:
        return self.data_directory / "ledger.sqlite3"

    @property
    def lock(self) -> Path:
        return self.data_directory / "run.lock"

    @property
    def failures(self) -> Path:
        return self.data_directory / "failures.json"

    @property
    def log(self) -> Path:
        return self.data_directory / "bot.log"

    @property
    def cache(self) -> Path:
        return self.cache_directory / "cache.sqlite3"

    @property
    def corpora(self) -> Path:
        return self.cache_directory / "fitted-corpora"


def create_private_file(path: Path) -> Path:
    """Create `path` with mode 0600 if it does not exist, and return it."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    return path


def write_private_file(path: Path, data: bytes) -> None:
    """Replace `path` atomically with a file of mode 0600 that contains `data`."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, temporary_name = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        Path(temporary_name).replace(path)
    finally:
        Path(temporary_name).unlink(missing_ok=True)
