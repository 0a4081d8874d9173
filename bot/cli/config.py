"""The `config` commands."""

import json
from typing import Annotated

import typer
from typer import Argument

from bot.cli.invocation import Invocation, define_command
from bot.errors import InputError
from bot.paths import Paths
from bot.views.page import Page, View

app = typer.Typer(help="Show or change settings: get, set or path.", no_args_is_help=True)


@app.command("get")
@define_command()
def run_get(
    invocation: Invocation,
    key: Annotated[str | None, Argument(metavar="KEY", help="Such as schedule.day.")] = None,
) -> None:
    """Print the value of one setting, or list all of them."""
    from bot.commands.config import get_settings

    settings, page = get_settings(Paths.from_environment(), key), Page(wraps=False)
    if (
        key
        and len(settings) == 1
        and key not in (name.partition(".")[0] for name in settings if "." in name)
    ):
        [(name, value)] = settings.items()
        page.add_line(value if isinstance(value, str) else _format_value(value))
        invocation.show_result(View(page, {"key": name, "value": value}))
        return
    for name, value in settings.items():
        page.add_line(f"{name} = {_format_value(value)}")
    invocation.show_result(View(page, {"settings": settings}))


@app.command("set", context_settings={"ignore_unknown_options": True})  # for the value -1979
@define_command()
def run_set(
    invocation: Invocation,
    key: Annotated[str, Argument(metavar="KEY", help="Such as method or filters.years.")],
    values: Annotated[list[str], Argument(metavar="VALUE", help="One for each item of a list.")],
) -> None:
    """Validate and store a setting. The file's comments stay."""
    from bot.commands.config import set_setting
    from bot.config import load_config

    paths = Paths.from_environment()
    key, value = set_setting(paths, key, values)
    try:
        load_config(paths)
    except InputError as error:
        invocation.console.warn(str(error))
    page = Page().add_line(f"{key} = {_format_value(value)}")
    invocation.show_result(View(page, {"key": key, "value": value}))


@app.command("path")
@define_command()
def run_path(invocation: Invocation) -> None:
    """Print the path of config.toml."""
    path = str(Paths.from_environment().config)
    invocation.show_result(View(Page(wraps=False).add_line(path), {"path": path}))


def _format_value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
