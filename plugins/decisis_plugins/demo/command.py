"""`decisis demo`."""

import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import click

from decisis.client.service import Service
from decisis.interfaces.cli import formatting
from decisis.interfaces.cli.printing import say
from decisis.interfaces.demo import Demo, load
from decisis.model.scopes import Caller

_TRY_NEXT = (
    'precedents "queue for invoices"',
    "show decision:queue-nats",
    "whats-next",
    "list --as {other}",
    'record "Tabs or spaces?" --because "The formatter decides." --chose Spaces',
    "serve",
)


@click.command()
@click.option("--serve", is_flag=True, help="Serve the team's pages, and print a sign-in link.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="With --serve.")
def demo(serve: bool, port: int) -> None:
    """Load an invented team's decisions into a scratch store, and ask it for a precedent."""
    service = Service(Path(tempfile.mkdtemp(prefix="decisis-demo-")))
    click.get_current_context().call_on_close(service.close)
    story = load(service)
    if serve:
        _serve(service, story, port)
        return
    say("Fernway is an invented company. Two of its people ask the same question:")
    for name in story.askers:
        ledger = service.ledger(Caller(story.org, member=name))
        teams = ", ".join(scope for scope in ledger.me().scopes if scope.startswith("team:"))
        say(f"\n{name} ({teams}) asks: {story.question}\n", bold=True, fg="cyan")
        formatting.hits(ledger.precedents(story.question, limit=2))
    say("\nEach gets the rulings in force from the records that they may see, and no others.")
    _suggest(service, story)


def _serve(service: Service, story: Demo, port: int) -> None:
    from decisis.interfaces.server import node
    from decisis.interfaces.web.signin import one_time_link

    def announce(url: str) -> None:
        say("Fernway is an invented company. Open a link to be one of its people; each works once.")
        for name in story.askers:
            click.echo(f"\n{name}: {one_time_link(service, url, story.org, name)}")
        say(f"\nThen ask: {story.question}")

    try:
        node.serve(service, port=port, announce=announce)
    finally:
        service.close()
        shutil.rmtree(service.home)


def _suggest(service: Service, story: Demo) -> None:
    program = shlex.quote(sys.argv[0]) if sys.argv[0].startswith(".") else "decisis"
    say("\nTry next:\n", bold=True)
    home, member = shlex.quote(str(service.home)), story.askers[0]
    click.echo(f"  export DECISIS_HOME={home} DECISIS_ORG={story.org} DECISIS_MEMBER={member}")
    for command in _TRY_NEXT:
        click.echo(f"  {program} {command.format(other=story.askers[1])}")
    say("\nFor your own decisions, open a new shell and run: decisis import adr FOLDER")
