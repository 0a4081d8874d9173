"""The state of the schedule, as the commands that depend on it report it."""

from math import inf

from bot.clock import format_timestamp
from bot.model import Json
from bot.text import format_count
from bot.views.fields import serialize_timestamp
from bot.views.page import View, create_message_view


def format_pause(pause_end: float) -> str:
    end = "`bot schedule resume`" if pause_end == inf else format_timestamp(pause_end)
    return f"paused until {end}"


def serialize_pause(pause_end: float | None) -> Json:
    """`pause_end` is None if there is no pause, and infinity if it has no end date."""
    end = serialize_timestamp(None if pause_end == inf else pause_end)
    return {"paused": pause_end is not None, "paused_until": end}


def create_not_due_view(next_time: float, pause_end: float | None, checked_count: int) -> View:
    if pause_end:
        text = f"The refresh is {format_pause(pause_end)}."
    else:
        text = f"This week's refresh is done. The next is due {format_timestamp(next_time)}."
    if checked_count:
        text += f" Checked {format_count(checked_count, 'artist')} for new releases."
    return create_message_view(
        text,
        due=False,
        picks=[],
        new_releases=[],
        checked=checked_count,
        **serialize_pause(pause_end),
    )
