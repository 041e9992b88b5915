"""`decisis eval`."""

import os

import click

from decisis import every
from decisis.plugin import CommandLine
from decisis_plugins.evaluation.measure import Evaluation, evaluate


@click.command("eval")
@click.option(
    "--queries",
    type=click.IntRange(min=1),
    default=500,
    show_default=True,
    help="The most decisions to ask about, spread evenly over time.",
)
@click.pass_obj
def eval_(cli: CommandLine, queries: int) -> None:
    """Measure how well the search finds the precedents that your decisions follow.

    Each decision is asked about as on the day it was made, with only earlier ones to find. Nothing
    is written to your store. Set DECISIS_SEARCH to compare backends.
    """
    decisions = cli.progress(every(cli.ledger().decisions), "Reading")
    scratch = cli.scratch_org("evaluation", os.environ.get("DECISIS_SEARCH", "").strip())
    found = evaluate(decisions, scratch, queries, lambda asked: cli.progress(asked, "Asking"))
    cli.answer(found, lambda _: _show(cli, found))


def _show(cli: CommandLine, found: Evaluation) -> None:
    cli.say(f"Asked about {found.queries:,} of {found.decisions:,} decisions, with {found.search}.")
    rows = {"the question": found.question, "that and its reason": found.question_and_reason}
    cli.table(
        ("asked with", "nDCG@10", "found in the top five", "reciprocal rank"),
        (
            (
                name,
                f"{row.ndcg_at_10:.3f}",
                f"{row.found_in_top_5:.0%}",
                f"{row.reciprocal_rank:.3f}",
            )
            for name, row in rows.items()
        ),
    )
