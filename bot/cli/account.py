"""The `login` and `logout` commands."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from bot.cli.invocation import Invocation, define_command
from bot.clock import format_date
from bot.errors import AuthenticationError
from bot.views.page import Page, create_message_view

if TYPE_CHECKING:
    from bot.runtime import Runtime

APP_INSTRUCTIONS = """\
Spotify only serves apps whose owner has Premium. Without it, stop here: add-artist also works \
on your own exports, with --taste.

With Premium, make an app of your own. It is free and takes two minutes:
  1. Open https://developer.spotify.com/dashboard and choose Create app.
  2. Give it any name, and this redirect URI: {redirect_uri}
  3. Tick Web API, and save.
  4. Copy the Client ID from its settings. The secret is not needed.
"""
METHOD_QUESTION = """\
Which songs should it pick?
  1. The closest in sound to your top tracks (euclidean, the default)
  2. The most likely to be kept, by what people play with your songs (blend)"""
METHOD_CHOICES = {"": "euclidean", "1": "euclidean", "2": "blend"}


@define_command()
def run_login(
    invocation: Invocation,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Print the URL, and read the one that it redirects to.")
    ] = False,
) -> None:
    """Log in to Spotify. A login lasts six months."""
    import webbrowser

    from bot.commands.login import finish_login
    from bot.spotify.auth import AuthorizationFlow
    from bot.spotify.callback import wait_for_redirect

    runtime = invocation.open_runtime()
    is_first_login = not runtime.load_token()
    flow = AuthorizationFlow(_get_client_id(invocation, runtime), runtime.config, runtime.clock)
    _write_text(invocation, f"Open this URL, and choose Agree:\n{flow.authorization_url}")
    if no_browser:
        _write_text(invocation, "The page that it leads to will not load. That is expected.")
        redirect_url = invocation.console.read_answer("Paste that page's URL:") or ""
    else:
        _write_text(invocation, "Waiting. With no browser here, use --no-browser.")
        redirect_url = wait_for_redirect(
            runtime.config.login.redirect_uri,
            flow.is_expected_redirect,
            lambda: webbrowser.open(flow.authorization_url),
        )
    token = finish_login(runtime, flow, redirect_url)
    text = f"Logged in as {token.name} until {format_date(token.ends_at)}."
    if is_first_login and invocation.console.is_interactive() and not invocation.options.as_json:
        _prompt_for_method(invocation, runtime)
    text += '\nNext: bot add-artist "NAME" --dry-run'
    invocation.show_result(create_message_view(text, account=token.name))


@define_command()
def run_logout(
    invocation: Invocation,
    purge: Annotated[
        bool, Option("--purge", help="Also delete the history, blocks, cache, log and timer.")
    ] = False,
) -> None:
    """Forget the login. Your Spotify library stays as it is."""
    from bot.commands import login

    # With default settings, so that a broken config cannot keep anyone logged in.
    runtime = invocation.open_runtime(read_config=False)
    if purge:
        login.purge_data(runtime)
        text = "Logged out, and deleted all that the bot stored. Settings that you wrote stay."
    elif login.log_out(runtime):
        text = "Logged out. The history and blocks stay; `bot logout --purge` deletes them too."
    else:
        text = "You were not logged in."
    text += "\nTo withdraw the app's access: https://www.spotify.com/account/apps/"
    invocation.show_result(create_message_view(text, purged=purge))


def _get_client_id(invocation: Invocation, runtime: Runtime) -> str:
    """Return the stored client id, or else prompt for one and store it."""
    from bot.commands.login import validate_client_id
    from bot.config import CLIENT_ID_VARIABLE, load_env, set_env_value

    token = runtime.load_token()
    if stored_id := load_env(runtime.paths).get(CLIENT_ID_VARIABLE) or (token and token.client_id):
        return validate_client_id(stored_id)
    _write_text(invocation, APP_INSTRUCTIONS.format(redirect_uri=runtime.config.login.redirect_uri))
    if not (answer := invocation.console.read_answer("Client ID:")):
        raise AuthenticationError(
            f"No client id was given. Run `bot login` again, or set {CLIENT_ID_VARIABLE}."
        )
    set_env_value(runtime.paths, CLIENT_ID_VARIABLE, client_id := validate_client_id(answer))
    _write_text(invocation, f"Stored in {runtime.paths.env}, where you can change it.")
    return client_id


def _prompt_for_method(invocation: Invocation, runtime: Runtime) -> None:
    """Either answer is stored, so the question is asked only once."""
    from bot.commands.config import set_setting
    from bot.config import read_config_values

    if "method" in read_config_values(runtime.paths):
        return
    _write_text(invocation, METHOD_QUESTION)
    while (answer := invocation.console.read_answer("Type 1 or 2 [1]:")) is not None:
        if method := METHOD_CHOICES.get(answer):
            set_setting(runtime.paths, "method", [method])
            _write_text(invocation, f"Using {method}. To change it: bot config set method NAME")
            return


def _write_text(invocation: Invocation, text: str) -> None:
    stream = sys.stderr if invocation.options.as_json else sys.stdout
    invocation.console.write_page(Page().add_paragraphs(text), stream)
