"""Searching by a record: its words, the decisions about it, and those that share its evidence."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from decisis.model.vocabulary import ABOUT, DERIVED_FROM, RELATES_TO
from decisis.store.read.reader import Reader

_EVIDENCE_RELATIONS = (DERIVED_FROM, RELATES_TO, "validates", "debunks")


@dataclass
class Subject:
    words: str = ""
    type: str | None = None
    decided_by: set[str] = field(default_factory=set)
    """The decisions about it."""
    evidence: dict[str, list[str]] = field(default_factory=dict)
    """The records that rest on its evidence, and on which pieces."""

    def related(self) -> list[str]:
        """List the decisions about it, then the records that share the most evidence with it."""
        return sorted(
            self.decided_by | self.evidence.keys(),
            key=lambda id_: (id_ not in self.decided_by, -len(self.evidence.get(id_, ())), id_),
        )


def read(reader: Reader, id_: str) -> Subject:
    """Load a subject. For a decision that has a subject of its own, use the decisions on that."""
    words, about = "", id_
    for entity in reader.entities([id_]):
        words = "" if entity.erased else f"{entity.title}\n{entity.body or ''}"
    for decision in reader.decisions([id_]):
        words = "" if decision.erased else f"{decision.question}\n{decision.because}"
        about = decision.subject or id_
    pieces = {id_} | {edge.source for edge in reader.incoming([id_], _EVIDENCE_RELATIONS)}
    pieces |= {
        edge.target for edge in reader.outgoing([id_]) if edge.relation in _EVIDENCE_RELATIONS
    }
    evidence = defaultdict(set)
    for edge in reader.incoming(pieces, [DERIVED_FROM]):
        evidence[edge.source].add(edge.target)
    return Subject(
        words,
        next((summary.type for summary in reader.summaries([about]).values()), None),
        {edge.source for edge in reader.incoming([about], [ABOUT])},
        {source: sorted(shared) for source, shared in evidence.items()},
    )


def about_a(reader: Reader, type_: str | None, decisions: Collection[str]) -> set[str]:
    """Return those of `decisions` whose subject is of this type."""
    edges = [edge for edge in reader.outgoing(decisions) if edge.relation == ABOUT] if type_ else []
    subjects = reader.summaries({edge.target for edge in edges})
    return {edge.source for edge in edges if subjects[edge.target].type == type_}
