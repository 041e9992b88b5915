"""`decisis why`: the decisions in force on some files."""

from collections.abc import Sequence
from itertools import islice

import click

from decisis import Decision
from decisis.model import globs
from decisis.plugin import CommandLine, short_id
from decisis_plugins.agents import bearing

_FILES_NAMED = 3


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, type=click.Path())
@click.option("--diff", is_flag=True, help="Take the files that git says have changed.")
@click.option("--base", metavar="REF", help="As --diff, since this branch left REF.")
@click.option("--as-of", metavar="DATE", help="Show what was in force at the end of that day.")
@click.option("--limit", type=click.IntRange(1, 200), default=10, help="How many to show; 10.")
@click.pass_obj
def why(
    cli: CommandLine,
    paths: tuple[str, ...],
    diff: bool,
    base: str | None,
    as_of: str | None,
    limit: int,
) -> None:
    """Show the decisions in force on these files or folders, and the options already rejected."""
    if not (paths or diff or base):
        raise click.UsageError("name a file or a folder, or give --diff")
    files = [
        *map(cli.project.relative, paths),
        *(cli.project.changed_files(base) if diff or base else ()),
    ]
    found, has_more = bearing.governing(cli.ledger(), files, limit, as_of)
    cli.answer(found, lambda _: _show(cli, found, files))
    if has_more:
        cli.warn("There are older ones: raise --limit.")


def _show(cli: CommandLine, decisions: Sequence[Decision], files: list[str]) -> None:
    if not files:
        cli.warn("No file has changed.")
    elif not decisions:
        cli.warn("No decision in force governs that. Say what one governs with --path GLOB.")
    for n, decision in enumerate(decisions):
        if n:
            cli.say()
        cli.say(cli.one_line(decision.question), bold=True)
        for notice in decision.notices:
            cli.say(notice.upper(), indent="  ", fg="yellow")
        for option in sorted(decision.options, key=lambda option: not option.chosen):
            text = f"{option.label}: {option.summary}" if option.summary else option.label
            mark, colour = ("  chose: ", "green") if option.chosen else ("  rejected: ", None)
            cli.say(cli.one_line(text), indent=mark, hang="    ", fg=colour)
        cli.say(cli.one_line(decision.because, 400), indent="  because: ", hang="    ")
        cli.say(_governed(cli, decision, files), indent="  governs: ", hang="    ", dim=True)
        by = f"{decision.agent} for {decision.author}" if decision.agent else decision.author
        facts = [short_id(decision.id), decision.decided_on, by]
        cli.say(" · ".join([*facts, decision.scope]), indent="  ", dim=True)


def _governed(cli: CommandLine, decision: Decision, files: list[str]) -> str:
    """Its patterns that apply and, among several files, those that they apply to."""
    applying = [glob for glob in decision.paths if any(globs.governs(glob, f) for f in files)]
    text = cli.one_line(", ".join(applying))
    if len(files) == 1:
        return text
    governed = (file for file in files if any(globs.governs(glob, file) for glob in applying))
    named = list(islice(governed, _FILES_NAMED + 1))
    return f"{text} ({cli.one_line(', '.join(named[:_FILES_NAMED]))}{', …' * (len(named) > _FILES_NAMED)})"
