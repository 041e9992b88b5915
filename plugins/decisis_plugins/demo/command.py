"""`decisis demo`."""

import shlex
import sys
from collections.abc import Mapping
from functools import partial

import click

from decisis.plugin import CommandLine, ScratchOrg
from decisis_plugins.demo.story import Story, load, read

_TRY_NEXT = (
    'precedents "queue for invoices"',
    'precedents "should we run on Kubernetes?"',
    "show decision:queue-nats",
    "whats-next",
    "list --as {other}",
    'record "Tabs or spaces?" --because "The formatter decides." --chose Spaces',
    "serve",
)


@click.command()
@click.option("--serve", is_flag=True, help="Serve the team's pages, and print a sign-in link.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="With --serve.")
@click.pass_obj
def demo(cli: CommandLine, serve: bool, port: int) -> None:
    """Load an invented team's decisions into a scratch store, and ask it for a precedent."""
    story = read()
    org = cli.scratch_org(story.org, keep=not serve)
    load(story, org)
    if serve:
        org.serve(port, partial(_announce, cli, story))
    else:
        where = {"home": str(org.home), "org": story.org, "members": list(story.members)}
        cli.answer(where, lambda _: _tour(cli, story, org))


def _announce(cli: CommandLine, story: Story, links: Mapping[str, str]) -> None:
    cli.say("Fernway is an invented company. Open a link to be one of its people; each works once.")
    for name in story.askers:
        cli.echo(f"\n{name}: {links[name]}")
    cli.say(f"\nThen ask: {story.question}")


def _tour(cli: CommandLine, story: Story, org: ScratchOrg) -> None:
    cli.say("Fernway is an invented company. Two of its people ask the same question:")
    for name in story.askers:
        ledger = org.ledger(name)
        teams = ", ".join(scope for scope in ledger.me().scopes if scope.startswith("team:"))
        cli.say(f"\n{name} ({teams}) asks: {story.question}\n", bold=True, fg="cyan")
        cli.show_hits(ledger.precedents(story.question, limit=2))
    cli.say("\nEach gets the rulings in force from the records that they may see, and no others.")
    program = shlex.quote(sys.argv[0]) if sys.argv[0].startswith(".") else "decisis"
    cli.say("\nTry next:\n", bold=True)
    home, member = shlex.quote(str(org.home)), story.askers[0]
    cli.echo(f"  export DECISIS_HOME={home} DECISIS_ORG={story.org} DECISIS_MEMBER={member}")
    for command in _TRY_NEXT:
        cli.echo(f"  {program} {command.format(other=story.askers[1])}")
    cli.say("\nFor your own decisions, run `decisis init` in your repository, in a new shell.")
