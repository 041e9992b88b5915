"""Walking a chain of supersession, in one statement for each direction."""

from collections import defaultdict
from functools import cache
from typing import Any, Literal

from sqlalchemy import Select, bindparam, literal_column, select, true

from decisis.model.vocabulary import SUPERSEDES
from decisis.store.db.dialects import among
from decisis.store.read.reader import Reader
from decisis.store.visibility import LINKS, RECORDS

Steps = defaultdict[str, set[str]]
_LIVES = select(RECORDS.c.id, RECORDS.c.life).where(among(RECORDS.c.id, "ids"))


def predecessors(reader: Reader, decision_id: str) -> Steps:
    """Map this decision, and each one before it, to those that it supersedes."""
    return _reachable(reader, decision_id, "source")


def successors(reader: Reader, decision_id: str) -> Steps:
    """Map this decision, and each one after it, to those that have replaced it."""
    linked = _reachable(reader, decision_id, "target")
    for id_, life in reader.fetch(_LIVES, ids=list(linked)) if linked else ():
        linked[id_].intersection_update(life.get("superseded_by", ()))  # a proposal has not yet
    return linked


def _reachable(reader: Reader, start: str, near: Literal["source", "target"]) -> Steps:
    steps: Steps = defaultdict(set)
    for here, there in reader.fetch(_links_from(near, lateral=reader.is_postgresql), start=start):
        steps[here].add(there)
    return steps


@cache
def _links_from(near: str, *, lateral: bool) -> Select[*tuple[Any, ...]]:
    far = "target" if near == "source" else "source"
    step = select(LINKS.c[near], LINKS.c[far]).where(LINKS.c.relation == SUPERSEDES)
    walk = step.where(LINKS.c[near] == bindparam("start")).cte(recursive=True)
    onward = step.where(LINKS.c[near] == walk.c[far])
    if lateral:  # without statistics, PostgreSQL would scan all of the org's links at each step
        fenced = onward.correlate(walk).offset(literal_column("0")).lateral()
        onward = select(fenced).select_from(walk.join(fenced, true()))
    return select(walk.union(onward))
