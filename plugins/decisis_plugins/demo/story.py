"""Loads story.yaml, an invented team's year of decisions, into an org."""

from importlib.resources import files
from typing import Any, NamedTuple

import yaml

from decisis.plugin import ScratchOrg


class Story(NamedTuple):
    org: str
    members: dict[str, dict[str, Any]]
    question: str
    askers: list[str]
    """Members who get different answers to the question. The first is an admin."""
    steps: list[dict[str, Any]]


def read() -> Story:
    return Story(**yaml.safe_load((files(__package__) / "story.yaml").read_bytes()))


def load(story: Story, org: ScratchOrg) -> None:
    """Add the members, then make each step's call to the ledger as the member that it names."""
    for name, member in story.members.items():
        org.add_member(name, **member)
    for step in story.steps:
        ledger = org.ledger(step["by"], step.get("agent"))
        [method] = step.keys() - {"by", "agent"}
        *arguments, last = step[method] if isinstance(step[method], list) else [step[method]]
        if isinstance(last, dict):
            getattr(ledger, method)(*arguments, **last)
        else:
            getattr(ledger, method)(*arguments, last)
