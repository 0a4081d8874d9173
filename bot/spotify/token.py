"""The token file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bot.clock import HALF_YEAR
from bot.paths import write_private_file


@dataclass(frozen=True)
class Token:
    access_token: str = field(repr=False)
    refresh_token: str = field(repr=False)
    expires_at: float
    client_id: str
    consented_at: float
    account: str = ""
    user_id: str = ""
    name: str = ""
    ended: bool = False  # Spotify rejected the refresh token
    scope: str = ""  # the granted scopes, separated by spaces; empty in a format-1 file

    @property
    def ends_at(self) -> float:
        """Spotify ends a login six months after consent, however often it is refreshed."""
        return self.consented_at + HALF_YEAR

    def save(self, path: Path) -> None:
        write_private_file(path, json.dumps(asdict(self)).encode())

    @staticmethod
    def load(path: Path) -> Token | None:
        """Return the token at `path`, or None if the file is missing or corrupt."""
        try:
            return Token(**json.loads(path.read_bytes()))
        except FileNotFoundError, ValueError, TypeError:
            return None
