"""Reading records on behalf of one viewer."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Executable, bindparam, select

from decisis.model.decisions import Decision
from decisis.model.entities import Entity
from decisis.model.errors import NotFound
from decisis.model.orgs import OrgSettings
from decisis.model.scopes import Caller
from decisis.model.trail.entries import Head
from decisis.model.vocabulary import SESSION, SUPERSEDES
from decisis.store.db.dialects import among
from decisis.store.db.rows import ORG, AnyRow, Rows
from decisis.store.read import mapping
from decisis.store.tables import orgs
from decisis.store.visibility import LINKS, RECORDS, holder_of, identify


class Stub(NamedTuple):
    """Enough of a record to refer to it, rank it, and say who may change it."""

    id: str
    type: str
    key: str | None
    audience: str
    status: str | None
    at: str
    author_id: str
    erased: bool


class Tie(NamedTuple):
    """Enough of a link to walk it."""

    source: str
    relation: str
    target: str
    audience: str


_ORG = select(orgs).where(orgs.c.org == ORG)
_ORG_LOCKED = _ORG.with_for_update()
_STUBS = select(*(RECORDS.c[name] for name in Stub._fields))
_STUBS_BY_ID = _STUBS.where(among(RECORDS.c.id, "ids"))
_STUBS_BY_KEY = _STUBS.where(among(RECORDS.c.key, "keys"))
_STUBS_BY_START = (
    _STUBS.where(RECORDS.c.id >= bindparam("low"), RECORDS.c.id < bindparam("high"))
    .order_by(RECORDS.c.id)
    .limit(5)
)
_OPEN_SESSIONS = (
    select(RECORDS.c.id, RECORDS.c.agent)
    .where(RECORDS.c.type == SESSION.name, RECORDS.c.status == "active")
    .where(RECORDS.c.author_id == bindparam("member"))
    .order_by(RECORDS.c.at.desc())
)
_WHOLE = select(RECORDS).where(among(RECORDS.c.id, "ids"))
_TIES = select(*(LINKS.c[name] for name in Tie._fields))
_OUTGOING = _TIES.where(among(LINKS.c.source, "ids"))
_INCOMING = _TIES.where(among(LINKS.c.target, "ids"), among(LINKS.c.relation, "relations"))


class Reader:
    """One snapshot of an org, as one viewer sees it. The store has no other way to be read."""

    def __init__(self, rows: Rows, caller: Caller, *, lock: bool = False) -> None:
        org = rows.run(_ORG_LOCKED).first() if lock else None
        holder = None if caller.token is None else holder_of(rows, caller.token)
        if not lock:
            org = holder if holder and holder.org == caller.org else rows.run(_ORG).first()
        if org is None and (caller.operator or caller.member):
            raise NotFound(f"there is no org {caller.org}; make it with: decisis admin org create")
        # To an outsider, an org that does not exist looks like one with nothing public.
        self.head = Head(org.seq, org.hash, org.ts) if org else Head()
        self.settings = OrgSettings.model_validate(org.settings if org else {})
        self.plugin_choices: dict[str, dict[str, Any]] = org.plugins if org else {}
        self.viewer = identify(rows, caller, holder, allow_public=self.settings.allow_public)
        self._rows = rows

    def fetch(self, statement: Executable, **parameters: Any) -> Sequence[AnyRow]:
        """Run a statement over `RECORDS`, `LINKS` or `ENTRIES`. For the store's own modules."""
        return self._rows.run(statement, the_audiences=self.viewer.audiences, **parameters).all()

    def fetch_plain(self, statement: Executable, **parameters: Any) -> list[Any]:
        """`fetch`, as the driver's own tuples: for very many rows of plain text and numbers."""
        with self._rows.run(statement, the_audiences=self.viewer.audiences, **parameters) as result:
            return list(result.cursor.fetchall())

    def stubs(self, ids: Collection[str]) -> dict[str, Stub]:
        return {row[0]: Stub(*row) for row in self.fetch(_STUBS_BY_ID, ids=ids)} if ids else {}

    def stubs_with_keys(self, keys: Collection[str]) -> list[Stub]:
        return [Stub(*row) for row in self.fetch(_STUBS_BY_KEY, keys=keys)] if keys else []

    def stubs_starting(self, start: str) -> list[Stub]:
        """The first few whose id starts so: enough to tell one from several."""
        return [Stub(*row) for row in self.fetch(_STUBS_BY_START, low=start, high=start + "~")]

    def open_session(self) -> str | None:
        """The latest session that this member, or this agent of theirs, has not ended."""
        sessions = self.fetch(_OPEN_SESSIONS, member=self.viewer.id)
        return next((row.id for row in sessions if row.agent == self.viewer.agent), None)

    def outgoing(self, ids: Collection[str]) -> list[Tie]:
        return sorted(Tie(*row) for row in self.fetch(_OUTGOING, ids=ids)) if ids else []

    def incoming(self, ids: Collection[str], relations: Sequence[str]) -> list[Tie]:
        rows = self.fetch(_INCOMING, ids=ids, relations=relations) if ids else []
        return sorted(Tie(*row) for row in rows)

    def decisions(self, ids: Sequence[str]) -> list[Decision]:
        """Those of `ids` that are visible decisions, in the order given."""
        return self.as_decisions([row for row in self._whole(ids) if row.is_decision])

    def entities(self, ids: Sequence[str]) -> list[Entity]:
        return [mapping.entity(row) for row in self._whole(ids) if not row.is_decision]

    def as_decisions(self, rows: Sequence[AnyRow]) -> list[Decision]:
        edges, successors = defaultdict(list), defaultdict(set)
        for tie in self.outgoing([row.id for row in rows]):
            edges[tie.source].append((tie.relation, tie.target))
        superseded = [row.id for row in rows if row.status == "superseded"]
        for tie in self.incoming(superseded, [SUPERSEDES]):
            successors[tie.target].add(tie.source)
        return [mapping.decision(row, edges[row.id], successors[row.id]) for row in rows]

    def _whole(self, ids: Sequence[str]) -> list[AnyRow]:
        found = {row.id: row for row in self.fetch(_WHOLE, ids=ids)} if ids else {}
        return [found[record_id] for record_id in ids if record_id in found]
