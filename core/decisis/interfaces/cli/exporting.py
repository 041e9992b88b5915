"""`decisis export`."""

from pathlib import Path
from typing import Any

import click

from decisis.client.ledger import every
from decisis.interfaces.cli import inputs
from decisis.interfaces.cli.commands import command, given, ledger
from decisis.interfaces.cli.printing import answer, progress, say
from decisis.model.errors import Invalid
from decisis.plugin.host import Host
from decisis.plugin.importers import Importer


@command()
@click.argument("format_", metavar="adr|jsonl")
@click.argument("path", type=click.Path(path_type=Path, allow_dash=True), required=False)
@inputs.decision_filters
def export(format_: str, path: Path | None, **filters: Any) -> None:
    """Write the decisions that you can see: as MADR files in a folder, or as JSON Lines.

    JSON Lines go to standard output unless PATH is given. `decisis import` reads either back.
    """
    importer: Importer = Host().find(Importer, format_.lower(), "format")
    if importer.write is None:
        raise Invalid(f"{importer.name} can only be imported; export adr or jsonl")
    opened, target = ledger(), None if str(path) == "-" else path
    decisions = progress(every(opened.decisions, **given(**filters)), "Exporting")
    count = importer.write(
        opened, (decision for decision in decisions if not decision.erased), target
    )
    if target:
        done = f"Wrote {count:,} decision{'s' * (count != 1)} to {target}"
        answer({"decisions": count, "path": str(target)}, lambda _: say(done))
