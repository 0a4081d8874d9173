"""Converts plain option values without pydantic.

Typer imports pydantic to convert any value, even None, which takes a third of a quick command's
time. This relies on Typer's `get_runtime_param`, so pyproject.toml bounds Typer's version.
"""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

_PLAIN_TYPES = (str, int, Path)


class _PlainConverter:
    """Leaves other types and invalid values to Typer, which words the error."""

    def __init__(self, parameter: Any) -> None:
        self._parameter = parameter

    def coerce(self, value: Any, **arguments: Any) -> Any:
        parameter = self._parameter
        if value is None or isinstance(value, bool):
            return value
        if (convert := parameter.type_descriptor.item_type) in _PLAIN_TYPES:
            with suppress(ValueError):
                is_list = parameter.type_descriptor.is_variadic
                return list(map(convert, value)) if is_list else convert(value)
        return type(parameter).get_runtime_param(parameter).coerce(value, **arguments)


def install_converters(command: Any, context: Any) -> None:
    """Apply to the parameters of `command` and of all its subcommands."""
    for parameter in command.get_params(context):
        parameter.get_runtime_param = partial(_PlainConverter, parameter)
    for subcommand in getattr(command, "commands", {}).values():
        install_converters(subcommand, context)
