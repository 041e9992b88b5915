"""The command that starts a day."""

import click

from decisis.interfaces.cli.actions import run_report
from decisis.interfaces.cli.commands import command, given


@command("whats-next")
@click.option("--limit", type=int, help="The most items in each section; 10 unless given.")
def whats_next(limit: int | None) -> None:
    """Say where things stand: open work with its precedents, and decisions that need a look."""
    run_report("whats-next", given(limit=limit))
