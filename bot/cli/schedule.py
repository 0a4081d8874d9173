"""The `schedule` commands, which run the refresh unattended."""

import shlex
import sys
from typing import Annotated

import typer
from typer import Option

from bot.cli.invocation import Invocation, define_command
from bot.paths import Paths
from bot.views.page import Page, View, create_message_view

app = typer.Typer(help="Run the refresh weekly, or pause it.", no_args_is_help=True)


@app.command("run")
@define_command()
def run_scheduler(invocation: Invocation) -> None:
    """Stay in the foreground, and refresh when it is due."""
    from bot.commands.schedule import RefreshTrigger
    from bot.config import load_config
    from bot.runtime import Runtime
    from bot.system.scheduler import ForegroundScheduler

    paths, scheduler = Paths.from_environment(), ForegroundScheduler()
    schedule = load_config(paths).schedule
    trigger = RefreshTrigger(
        lambda: Runtime(paths, load_config(paths), invocation.clock, invocation.console),
        invocation.clock,
        scheduler.run_refresh,
    )
    text = (
        f"Refreshing each {schedule.day.title()} at {schedule.time} ({schedule.zone}). "
        f"Ctrl-C stops."
    )
    scheduler.run_until_signal(
        trigger.poll_schedule,
        lambda: invocation.console.write_page(Page().add_line(text), sys.stdout),
    )
    invocation.show_result(create_message_view("Stopped."))


@app.command("install")
@define_command("dry_run")
def run_install(invocation: Invocation) -> None:
    """Have the system's timer run the refresh."""
    from bot.config import load_notification_urls
    from bot.system import timers

    runtime = invocation.open_runtime()
    timer, page, schedule = timers.create_timer(runtime.paths), Page(), runtime.config.schedule
    files = {str(path): text for path, text in timer.files.items()}
    commands = [shlex.join(command) for command in timer.enable_commands]
    if invocation.options.dry_run:
        for path, text in files.items():
            page.add_line(f"# {path}", "bold").add_paragraphs(text)
        page.add_line("Dry run: nothing was written. A real run writes these, and then runs:")
        for command in commands:
            page.add_line(command, indent=2)
    else:
        timer.install()
        page.add_line(
            f"Installed. It refreshes each {schedule.day.title()}, in the hour from "
            f"{schedule.time}."
        )
        page.add_line(
            "If this machine is off or you are logged out of it, it catches up afterwards."
        )
    if not load_notification_urls(runtime.paths, with_environment=False):
        runtime.warn("To be notified of picks and failures, set notify.urls in the config.")
    invocation.show_result(
        View(page, {"files": files, "commands": commands, "dry_run": invocation.options.dry_run})
    )


@app.command("remove")
@define_command("dry_run")
def run_remove(invocation: Invocation) -> None:
    """Remove the system's timer."""
    from bot.system import timers

    timer = timers.create_timer(Paths.from_environment())
    files = [str(path) for path in timer.files if path.exists()]
    if not invocation.options.dry_run:
        timer.remove()
    verb = "Dry run: a real run removes" if invocation.options.dry_run else "Removed"
    text = "\n".join(f"{verb} {file}" for file in files) or "No timer is installed."
    invocation.show_result(
        create_message_view(text, files=files, dry_run=invocation.options.dry_run)
    )


@app.command("pause")
@define_command("dry_run")
def run_pause(
    invocation: Invocation,
    until: Annotated[
        str | None, Option("--until", metavar="DATE", help="Resume on this day, as YYYY-MM-DD.")
    ] = None,
) -> None:
    """Suspend the scheduled refresh."""
    from bot.commands.schedule import pause_schedule
    from bot.views.schedule import format_pause, serialize_pause

    dry_run = invocation.options.dry_run
    pause_end = pause_schedule(invocation.open_runtime(), until, dry_run)
    prefix = "Dry run: after a real run, the refresh is" if dry_run else "The refresh is"
    text = f"{prefix} {format_pause(pause_end)}."
    invocation.show_result(create_message_view(text, dry_run=dry_run, **serialize_pause(pause_end)))


@app.command("resume")
@define_command("dry_run")
def run_resume(invocation: Invocation) -> None:
    """End a pause."""
    from bot.commands.schedule import resume_schedule

    dry_run = invocation.options.dry_run
    text = "The refresh is not paused."
    if was_paused := resume_schedule(invocation.open_runtime(), dry_run):
        text = "Resumed. If a refresh was missed, the next scheduled call runs one."
        if dry_run:
            text = "Dry run: a real run ends the pause."
    invocation.show_result(create_message_view(text, was_paused=was_paused, dry_run=dry_run))
