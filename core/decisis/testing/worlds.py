"""A scratch org, with a ledger for each kind of viewer."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Self

import pytest

from decisis.client.ledger import Ledger
from decisis.client.service import Service
from decisis.ledger.accounts import members
from decisis.model.scopes import Caller
from decisis.operator import orgs

ORG = "example"
MEMBERS = {
    "alice": members.AddMember(name="alice", teams=["red"]),
    "bob": members.AddMember(name="bob", teams=["blue"]),
    "admin": members.AddMember(name="admin", role="admin"),
    "reader": members.AddMember(name="reader", role="reader"),
}


class World:
    """An org that allows public records, in a new SQLite store in `folder`.

    `alice` is in the team red and `bob` in blue. `agent` acts for alice, `reader` cannot write, and
    `public` has no token. `plugins` are modules to load by name, beside the installed ones.
    """

    def __init__(
        self, folder: Path, plugins: Mapping[str, object] | None = None, search: str = "tantivy"
    ) -> None:
        self._service = Service(folder, None, search, plugins)
        orgs.create_org(self._service, ORG, allow_public=True)
        with self._service.work(Caller(ORG, operator=True), "writes") as work:
            for member in MEMBERS.values():
                members.add_member(work, member)
        self.alice, self.bob, self.admin, self.reader = (
            self._service.ledger(Caller(ORG, member=name)) for name in MEMBERS
        )
        self.agent = self._service.ledger(Caller(ORG, member="alice", agent="agent"))
        self.public = self._service.ledger(Caller(ORG))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._service.close()


@pytest.fixture
def world(tmp_path: Path) -> Iterator[World]:
    """A scratch org with the installed plugins."""
    with World(tmp_path / "world") as made:
        yield made


@pytest.fixture
def ledger(tmp_path: Path) -> Iterator[Ledger]:
    """A member's ledger on a scratch org with the installed plugins."""
    with World(tmp_path / "ledger") as made:
        yield made.alice
