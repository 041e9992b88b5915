"""Keeping the `links` table in step with the records at its ends."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, exists

from decisis.model.trail.entries import Entry
from decisis.store.db.rows import ORG, Rows
from decisis.store.tables import links


def add(rows: Rows, entry: Entry, audience: str, edges: Iterable[tuple[str, str]]) -> None:
    """Link the entry's record by each (relation, target)."""
    actor = entry["actor"]
    link = {"source": entry["id"], "audience": audience, "recorded_at": entry["ts"]}
    link |= {"author_id": actor["id"] or "", "author": actor["name"]}
    for relation, target in dict.fromkeys(edges):
        rows.insert(links, {**link, "relation": relation, "target": target})


def remove(rows: Rows, source: str, audience: str, edges: Iterable[tuple[str, str]]) -> None:
    for relation, target in edges:
        same = (links.c.relation == relation, links.c.target == target)
        rows.run(links.delete().where(*_from(source), links.c.audience == audience, *same))


def keep_only(rows: Rows, source: str, relation: str, targets: list[str]) -> None:
    """Remove a record's links by `relation`, in every scope, except those to `targets`."""
    others = (links.c.relation == relation, links.c.target.not_in(targets))
    rows.run(links.delete().where(*_from(source), *others))


def remove_incoming(rows: Rows, target: str, relation: str, sources: list[str]) -> None:
    """Remove the links by `relation` from each of `sources` to `target`, in every scope."""
    incoming = (links.c.org == ORG, links.c.target == target, links.c.relation == relation)
    rows.run(links.delete().where(*incoming, links.c.source.in_(sources)))


def follow_move(rows: Rows, record_id: str, old: str, new: str) -> None:
    """Move a record's own links to its new audience, dropping any that is there already."""
    twin = links.alias()
    same = (twin.c[name] == links.c[name] for name in ("org", "source", "relation", "target"))
    own = (*_from(record_id), links.c.audience == old)
    rows.run(links.delete().where(*own, exists().where(*same, twin.c.audience == new)))
    rows.run(links.update().where(*own).values(audience=new))
    rows.run(links.update().where(*_from(record_id)).values(source_audience=new))
    incoming = (links.c.org == ORG, links.c.target == record_id)
    rows.run(links.update().where(*incoming).values(target_audience=new))


def _from(source: str) -> tuple[ColumnElement[bool], ...]:
    return links.c.org == ORG, links.c.source == source
