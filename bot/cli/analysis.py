"""The commands that analyze the taste."""

from typing import Annotated

from typer import Option

from bot.cli.invocation import Invocation, define_command
from bot.cli.options import RANKING_OPTIONS


@define_command("features", "taste", "report")
def run_profile(invocation: Invocation) -> None:
    """Show your taste profile."""
    from bot.commands.profile import compute_profile
    from bot.views.profile import create_profile_view

    result = compute_profile(invocation.open_runtime(), invocation.create_request())
    invocation.show_result(create_profile_view(result), subject=result)


@define_command(*RANKING_OPTIONS, "taste", "catalog", "report")
def run_evaluate(
    invocation: Invocation,
    apply: Annotated[bool, Option("--apply", help="Store the winner as the method.")] = False,
) -> None:
    """Measure which method best finds the songs you like.

    --method names the method to beat, by default the one in use. lyrics is measured only if it
    is that method.
    """
    from bot.commands.config import set_setting
    from bot.commands.evaluate import evaluate_methods
    from bot.views.evaluation import create_evaluation_view

    runtime = invocation.open_runtime()
    evaluation = evaluate_methods(runtime, invocation.create_request())
    if apply and evaluation.winner:
        if corpus := invocation.options.corpus:  # the winner was measured with it
            set_setting(runtime.paths, "corpus", [str(corpus)])
        set_setting(runtime.paths, "method", [evaluation.winner])
        evaluation = evaluation._replace(is_applied=True)
    invocation.show_result(create_evaluation_view(evaluation), subject=evaluation)
