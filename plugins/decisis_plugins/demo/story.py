"""An invented team's year of decisions, to try Decisis on."""

from importlib.resources import files
from typing import Any, NamedTuple

import yaml

from decisis.client.service import Service
from decisis.ledger.accounts import members
from decisis.model.scopes import Caller
from decisis.operator import orgs


class Demo(NamedTuple):
    org: str
    question: str
    askers: list[str]
    """Members who get different answers to the question. The first is an admin."""


def load(service: Service) -> Demo:
    # The story uses the types of the built-in plugins, so it is kept with them.
    story = yaml.safe_load((files("decisis_plugins") / "demo.yaml").read_bytes())
    org = story["org"]
    orgs.create_org(service, org)
    for name, member in story["members"].items():
        with service.work(Caller(org, operator=True), "writes") as work:
            members.add_member(work, members.AddMember(name=name, **member))
    for step in story["steps"]:
        caller = Caller(org, member=step.pop("by"), agent=step.pop("agent", None))
        [(method, given)] = step.items()
        arguments: list[Any] = given if isinstance(given, list) else [given]
        fields = arguments.pop() if isinstance(arguments[-1], dict) else {}
        getattr(service.ledger(caller), method)(*arguments, **fields)
    return Demo(org, story["question"], story["askers"])
