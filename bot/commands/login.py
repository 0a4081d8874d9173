"""`login` and `logout`."""

import re
import shutil
from contextlib import suppress
from dataclasses import replace

from bot.config import CLIENT_ID_VARIABLE, set_env_value
from bot.errors import BotError, UsageError
from bot.paths import APP_NAME, Paths
from bot.runtime import Runtime
from bot.spotify.auth import AuthorizationFlow
from bot.spotify.token import Token
from bot.store.cache import delete_database
from bot.store.schema import open_ledger
from bot.system import timers


def validate_client_id(text: str) -> str:
    client_id = text.strip().strip("\"'")
    if not re.fullmatch(r"[0-9A-Za-z]{32}", client_id):
        raise UsageError(
            "A client id is 32 letters and digits. Copy it from your app's settings at "
            f"https://developer.spotify.com/dashboard, and check {CLIENT_ID_VARIABLE} "
            f"if you have set it."
        )
    return client_id


def finish_login(runtime: Runtime, flow: AuthorizationFlow, redirect_url: str) -> Token:
    """Exchange the code in `redirect_url`, and store the token once its account is known."""
    with runtime.acquire_lock():
        token, previous_token = flow.exchange_code(redirect_url), runtime.load_token()
        if previous_token and not runtime.paths.ledger.exists():
            open_ledger(runtime.paths.ledger).close()
            runtime.warn(
                f"The ledger {runtime.paths.ledger} was missing, so the bot starts anew. To keep "
                "its records of your removals, replace that file with a backup before the next run."
            )
        account = runtime.create_account(token, None)
        profile = account.client.get_profile()
        token = replace(
            account.credentials.token,
            account=str(profile.get("account_id") or profile["id"]),
            user_id=profile["id"],
            name=profile.get("display_name") or profile["id"],
        )
        if previous_token and previous_token.account != token.account:
            runtime.cache.clear()
        token.save(runtime.paths.token)
        runtime.ledger.make_current()
    return token


def log_out(runtime: Runtime) -> bool:
    """Delete the token and the cache, and return whether a token existed. The ledger stays."""
    with runtime.acquire_lock():
        was_logged_in = runtime.paths.token.exists()
        runtime.paths.token.unlink(missing_ok=True)
        if runtime.paths.ledger.exists():
            with suppress(BotError):  # a corrupt ledger must not prevent the logout
                # A format-1 ledger first takes the Liked Songs snapshot from the cache.
                open_ledger(runtime.paths.ledger, runtime.paths.cache).close()
        runtime.cache.clear()
    return was_logged_in


def purge_data(runtime: Runtime) -> None:
    """Delete everything that the bot stored. The user's own settings stay."""
    paths = runtime.paths
    with runtime.acquire_lock():
        timers.create_timer(paths).remove()
        for file in (paths.token, paths.log, paths.failures):
            for path in [file, *file.parent.glob(f"{file.name}.*")]:
                path.unlink(missing_ok=True)
        delete_database(paths.ledger)
        delete_database(paths.cache)
        if paths.corpora.exists():
            shutil.rmtree(paths.corpora)
        set_env_value(paths, CLIENT_ID_VARIABLE, None)
    paths.lock.unlink(missing_ok=True)
    _remove_empty_directories(paths)


def _remove_empty_directories(paths: Paths) -> None:
    for directory in set(paths):
        if directory.name == APP_NAME and directory.is_dir() and not any(directory.iterdir()):
            directory.rmdir()
