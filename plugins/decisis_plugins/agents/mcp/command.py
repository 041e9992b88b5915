"""Commands that an agent's client runs: the MCP server, and the brief at the start of work."""

import json
import os
from pathlib import Path

import click

from decisis.interfaces import brief
from decisis.interfaces.cli.commands import command, ledger
from decisis.interfaces.cli.printing import answer
from decisis.interfaces.mcp import AGENT


@command()
@click.option("--agent", default=AGENT, show_default=True, help="The name that its writes bear.")
@click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Run as if started in this folder.",
)
def mcp(agent: str, project: Path | None) -> None:
    """Serve an agent over standard input and output. `decisis setup` has its client run this."""
    import anyio

    from decisis.interfaces.mcp import server

    if project:
        os.chdir(project)
    anyio.run(server.over_stdio, ledger(agent=agent or AGENT))


@command()
@click.option(
    "--budget",
    type=click.IntRange(min=100),
    default=800,
    show_default=True,
    metavar="TOKENS",
    help="The most to print.",
)
@click.option(
    "--hook",
    type=click.Choice(["cursor", "vscode"]),
    help="Wrap it in the JSON that this client wants from a hook.",
)
def context(budget: int, hook: str | None) -> None:
    """Print a short brief for an agent that is starting work."""
    text = brief.write(ledger(), budget)
    if hook == "cursor":
        click.echo(json.dumps({"additional_context": text}))
    elif hook == "vscode":
        output = {"hookEventName": "SessionStart", "additionalContext": text}
        click.echo(json.dumps({"hookSpecificOutput": output}))
    else:
        answer({"context": text}, lambda _: click.echo(text, nl=False))
