"""Commands for a decision's life after it is recorded."""

from typing import IO, Any

import click

from decisis.interfaces.cli import inputs
from decisis.interfaces.cli.commands import command, given, ledger
from decisis.interfaces.cli.formatting import headline
from decisis.interfaces.cli.printing import answer

_id = click.argument("reference", metavar="ID")
_note = click.option("--note", metavar="TEXT", help="Why, for the history.")
version = click.option(
    "--version", metavar="VERSION", help="Refuse if it has changed since `show` gave this version."
)
clear = click.option("--clear", metavar="FIELD", multiple=True, help="Clear this field.")


@command()
@_id
@_note
@version
def accept(reference: str, note: str | None, version: str | None) -> None:
    """Accept a proposal. Whatever it supersedes turns superseded."""
    answer(ledger().accept(reference, note, version=version), headline)


@command()
@_id
@_note
@version
def reject(reference: str, note: str | None, version: str | None) -> None:
    """Reject a proposal. It stays findable, marked as rejected."""
    answer(ledger().reject(reference, note, version=version), headline)


@command()
@_id
@_note
@version
def deprecate(reference: str, note: str | None, version: str | None) -> None:
    """Say that an accepted decision no longer holds, though nothing replaces it."""
    answer(ledger().deprecate(reference, note, version=version), headline)


@command()
@_id
@click.option("--because", metavar="TEXT", help="The corrected reason.")
@click.option("--confidence", help="high, medium or low.")
@click.option("--outcome-summary", metavar="TEXT", help="What came of it.")
@click.option("--approver", metavar="NAME", help="Who is said to have decided.")
@click.option("--path", "paths", metavar="GLOB", multiple=True, help="Files that it governs.")
@inputs.tags
@clear
@inputs.file
def amend(reference: str, clear: tuple[str, ...], file: IO[bytes] | None, **options: Any) -> None:
    """Correct a decision; tags and paths replace the old. To change the ruling, supersede it."""
    changes = inputs.json_object(file) | cleared(clear) | given(**options)
    if not changes:
        raise click.UsageError("say what to change, such as --because TEXT")
    answer(ledger().amend(reference, **changes), headline)


@command()
@_id
@click.argument("rating", metavar="good|mixed|bad")
@click.option("--note", metavar="TEXT", help="What happened.")
def assess(reference: str, rating: str, note: str | None) -> None:
    """Say how a decision turned out."""
    answer(ledger().assess(reference, rating, note), headline)


@command()
@_id
@click.argument("scope")
def move(reference: str, scope: str) -> None:
    """Move a record, with its history, to SCOPE: private, team:NAME, org or public."""
    answer(ledger().move(reference, scope), headline)


def cleared(names: tuple[str, ...]) -> dict[str, Any]:
    return dict.fromkeys(name.replace("-", "_") for name in names)
