"""`decisis review`: a person rules on the waiting proposals, with a key for each."""

import sys
from collections import Counter

import click

from decisis.client.ledger import Ledger, every
from decisis.interfaces import bearing
from decisis.interfaces.cli import formatting
from decisis.interfaces.cli.commands import command, given, ledger
from decisis.interfaces.cli.printing import answer, flag, one_line, say, warn
from decisis.model.decisions import Decision
from decisis.model.errors import Conflict, Invalid, NotFound
from decisis.model.ids import short

_PROMPT = "[a]ccept  [r]eject  [s]kip  [q]uit: "


@command()
@click.option("--author", help="Only this member's, or this agent's.")
@click.option("--scope", help="Only those in this scope.")
def review(**filters: str | None) -> None:
    """Go through the waiting proposals, oldest first. With --json, only list them."""
    opened = ledger()
    waiting = list(every(opened.decisions, status="proposed", **given(**filters)))[::-1]
    if flag("json") or not waiting:
        answer(waiting, lambda _: warn("No proposals are waiting."))
        return
    ruled = Counter[str]()
    for n, proposal in enumerate(waiting, 1):
        say(f"── {n} of {len(waiting)} " + "─" * 40, dim=True)
        status = _rule_on(opened, proposal.id)
        if status is None:
            break
        ruled[status] += 1
        say()
    left = len(waiting) - ruled.total() + ruled["proposed"]
    warn(f"{ruled['accepted']} accepted, {ruled['rejected']} rejected, {left} still waiting.")


def _rule_on(opened: Ledger, id_: str) -> str | None:
    """The proposal's status afterwards; None to stop."""
    shown = opened.decision(id_)
    if shown.status != "proposed":
        warn(f"{short(id_)} was {shown.status} meanwhile.")
        return "ruled on by another"
    _show(opened, shown)
    key = _key()
    if key in "sq":
        return "proposed" if key == "s" else None
    note = _line("Why? (Enter to give no reason): ") if key == "r" else None
    if opened.decision(id_) != shown:  # its agent may amend it while it is being read
        warn("It has changed since it was shown.")
        return _rule_on(opened, id_)
    try:
        ruled = opened.accept(id_) if key == "a" else opened.reject(id_, note or None)
    except (Conflict, Invalid, NotFound) as error:
        warn(f"Left waiting: {error}")
        return "proposed"
    formatting.headline(ruled)
    return ruled.status


def _show(opened: Ledger, proposal: Decision) -> None:
    formatting.story(opened, proposal)
    if close := bearing.close_to(opened, proposal):
        say()
        say("May repeat or replace", bold=True)
    for other in close:
        ruling = one_line(other.question + (f" → {other.chosen}" if other.chosen else ""))
        say(f"{ruling} ({short(other.id)}, {other.status})", indent="  ", hang="    ")
    say()


def _key() -> str:
    """One key from a terminal; from anything else, a line. The end of the input is `q`."""
    while True:
        click.echo(_PROMPT, nl=False, err=True)
        typed = click.getchar() if sys.stdin.isatty() else sys.stdin.readline() or "q"
        word = typed.strip().lower()
        warn(one_line(word))
        if word in ("a", "r", "s", "q", "accept", "reject", "skip", "quit"):
            return word[0]


def _line(prompt: str) -> str:
    click.echo(prompt, nl=False, err=True)
    return sys.stdin.readline().strip()
