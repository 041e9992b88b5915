"""Reading the assessments of a visible decision."""

from typing import Any

from sqlalchemy import Select, select

from decisis.model.decisions import Assessment
from decisis.model.queries import Page, Paged
from decisis.store.db.rows import ORG
from decisis.store.read.paging import page
from decisis.store.read.reader import Reader
from decisis.store.tables import assessments
from decisis.store.visibility import RECORDS


def newest_first(reader: Reader, decision_id: str, query: Paged) -> Page[Assessment]:
    rows, cursor = page(reader, _of(decision_id), [assessments.c.at], query)
    items = [Assessment.model_validate(row.content) for row in rows]
    return Page[Assessment](items=items, next_cursor=cursor)


def find(reader: Reader, decision_id: str, assessment_id: str) -> tuple[Assessment, str] | None:
    """Return one assessment, and the id of the member who made it."""
    rows = reader.fetch(_of(decision_id).where(assessments.c.id == assessment_id))
    return (Assessment.model_validate(rows[0].content), rows[0].author_id) if rows else None


def _of(decision_id: str) -> Select[*tuple[Any, ...]]:
    is_visible = select(RECORDS.c.id).where(RECORDS.c.id == decision_id).exists()
    own = (assessments.c.org == ORG, assessments.c.decision == decision_id)
    return select(assessments).where(*own, is_visible)
