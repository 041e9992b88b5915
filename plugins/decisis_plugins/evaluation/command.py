"""The command that measures the search."""

import click

from decisis.client.ledger import every
from decisis.client.settings import setting
from decisis.interfaces.cli.commands import command, ledger
from decisis.interfaces.cli.printing import answer, progress, say, table
from decisis.operator.evaluation import Evaluation, evaluate


@command("eval")
@click.option(
    "--queries",
    type=click.IntRange(min=1),
    default=500,
    show_default=True,
    help="The most decisions to ask about, spread evenly over time.",
)
def eval_(queries: int) -> None:
    """Measure how well the search finds the precedents that your decisions follow.

    Each decision is asked about as on the day it was made, with only earlier ones to find. Nothing
    is written to your store. Set DECISIS_SEARCH to compare backends.
    """
    decisions = progress(every(ledger().decisions), "Reading")
    search = setting("SEARCH") or "tantivy"
    answer(evaluate(decisions, search, queries, lambda asked: progress(asked, "Asking")), _show)


def _show(found: Evaluation) -> None:
    say(f"Asked about {found.queries:,} of {found.decisions:,} decisions, with {found.search}.")
    rows = {"the question": found.question, "that and its reason": found.question_and_reason}
    table(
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
