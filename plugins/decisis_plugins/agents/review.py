"""`decisis review`: a person rules on the waiting proposals, with a key for each."""

import sys
from collections import Counter

import click

from decisis import Conflict, Decision, Forbidden, Invalid, Ledger, NotFound, every
from decisis.plugin import CommandLine, short_id
from decisis_plugins.agents import bearing

_PROMPT = "[a]ccept  [r]eject  [s]kip  [q]uit: "


@click.command()
@click.option("--author", help="Only this member's, or this agent's.")
@click.option("--scope", help="Only those in this scope.")
@click.pass_obj
def review(cli: CommandLine, author: str | None, scope: str | None) -> None:
    """Go through the waiting proposals, oldest first. With --json, only list them."""
    ledger = cli.ledger()
    waiting = list(every(ledger.decisions, status="proposed", author=author, scope=scope))[::-1]
    if cli.json or not waiting:
        cli.answer(waiting, lambda _: cli.warn("No proposals are waiting."))
        return
    ruled = Counter[str]()
    for n, proposal in enumerate(waiting, 1):
        cli.say(f"── {n} of {len(waiting)} " + "─" * 40, dim=True)
        status = _rule_on(cli, ledger, proposal.id)
        if status is None:
            break
        ruled[status] += 1
        cli.say()
    left = len(waiting) - ruled.total() + ruled["proposed"]
    cli.warn(f"{ruled['accepted']} accepted, {ruled['rejected']} rejected, {left} still waiting.")


def _rule_on(cli: CommandLine, ledger: Ledger, id_: str) -> str | None:
    """The proposal's status afterwards; None to stop."""
    shown = ledger.decision(id_)
    if shown.status != "proposed":
        cli.warn(f"{short_id(id_)} was {shown.status} meanwhile.")
        return "ruled on by another"
    _show(cli, ledger, shown)
    key = _key(cli)
    if key in "sq":
        return "proposed" if key == "s" else None
    note = _line("Why? (Enter to give no reason): ") if key == "r" else None
    rule = ledger.accept if key == "a" else ledger.reject
    try:
        ruled = rule(id_, note or None, version=shown.version)
    except (Conflict, Forbidden, Invalid, NotFound) as error:
        if isinstance(error, Conflict) and ledger.decision(id_).version != shown.version:
            cli.warn("It has changed since it was shown.")
            return _rule_on(cli, ledger, id_)
        me = ledger.me()
        if me.agent or not me.writable_scopes:  # no other proposal would fare better
            raise
        cli.warn(f"Left waiting: {error}")
        return "proposed"
    cli.show_record(ruled, brief=True)
    for panel in ledger.panels(id_) if ruled.status == "proposed" else ():
        if panel.tone == "waiting":
            cli.warn(panel.text)
    return ruled.status


def _show(cli: CommandLine, ledger: Ledger, proposal: Decision) -> None:
    cli.show_record(proposal)
    if close := bearing.close_to(ledger, proposal):
        cli.say()
        cli.say("May repeat or replace", bold=True)
    for other in close:
        ruling = cli.one_line(other.question + (f" → {other.chosen}" if other.chosen else ""))
        cli.say(f"{ruling} ({short_id(other.id)}, {other.status})", indent="  ", hang="    ")
    cli.say()


def _key(cli: CommandLine) -> str:
    """One key from a terminal; from anything else, a line. The end of the input is `q`."""
    while True:
        click.echo(_PROMPT, nl=False, err=True)
        typed = click.getchar() if sys.stdin.isatty() else sys.stdin.readline() or "q"
        word = typed.strip().lower()
        cli.warn(cli.one_line(word))
        if word in ("a", "r", "s", "q", "accept", "reject", "skip", "quit"):
            return word[0]


def _line(prompt: str) -> str:
    click.echo(prompt, nl=False, err=True)
    return sys.stdin.readline().strip()
