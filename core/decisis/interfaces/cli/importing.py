"""`decisis import`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from decisis.interfaces.cli import inputs
from decisis.interfaces.cli.commands import command, ledger
from decisis.interfaces.cli.printing import answer, one_line, say
from decisis.model.errors import Invalid
from decisis.model.imports import ImportReport
from decisis.plugin.host import Host
from decisis.plugin.importers import Importer
from decisis.plugin.sources import Source

_RESULTS = {
    "created": "green",
    "updated": "cyan",
    "unchanged": None,
    "skipped": None,
    "failed": "red",
}
_LINES = 100


@command("import")
@click.argument("format_", metavar="adr|git|jsonl|zenith")
@click.argument("path", type=click.Path(path_type=Path, allow_dash=True))
@click.option("--dry-run", is_flag=True, help="Say what would happen, and write nothing.")
@inputs.scope
@click.option("--name", help="What keys begin with; by default, the repository and the folder.")
def import_(format_: str, path: Path, dry_run: bool, scope: str | None, name: str | None) -> None:
    """Bring in an ADR folder, a git history, JSON Lines or Zenith trails.

    Run it as often as you like: what is there already is left alone, or follows its source's edits.
    What cannot be read is named, does not stop the rest, and makes the exit status 1.
    """
    importer: Importer = Host().find(Importer, format_.lower(), "importer")
    if str(path) != "-" and not path.exists():
        raise Invalid(f"there is no file or folder {path}")
    with _bar(f"Importing {one_line(path.name, 40)}") as progress:
        opened = ledger()
        findings = importer.read(Source(path, name, progress, opened))
        report = opened.import_records(
            findings, scope=scope, dry_run=dry_run, importer=importer.name
        )
    answer(report, _show)
    if report.failed:
        raise SystemExit(1)


@contextmanager
def _bar(doing: str) -> Iterator[Callable[[float, float | None], None]]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda done, total: None
        return
    with Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(doing), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _show(report: ImportReport) -> None:
    for result, colour in _RESULTS.items():
        notes = [note for note in report.items if note.result == result and note.reason]
        for note in notes[:_LINES]:
            _line(result, note.origin, note.reason or "", colour)
        if notes[_LINES:]:
            say(f"{result:9} and more, which --json lists", dim=True)
    warnings = [(note.origin, warning) for note in report.items for warning in note.warnings]
    for origin, warning in warnings[:_LINES]:
        _line("warning", origin, warning, "yellow")
    counts = [f"{getattr(report, result):,} {result}" for result in _RESULTS]
    if report.warnings:
        counts.append(f"{report.warnings:,} warning{'s' * (report.warnings > 1)}")
    say(
        ", ".join(counts) + (". This was a dry run: nothing was written." * report.dry_run),
        bold=True,
    )


def _line(label: str, origin: str, text: str, colour: str | None) -> None:
    click.echo(
        f"{click.style(f'{label:9}', fg=colour)} {one_line(origin, 500)}: {one_line(text, 1000)}"
    )
