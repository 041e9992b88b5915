"""The decisions whose choice looks like an option that a decision in force turned down."""

from typing import Any

from sqlalchemy import Select, select

from decisis.model import labels
from decisis.store.db.dialects import among
from decisis.store.db.rows import ORG
from decisis.store.read.reader import Reader
from decisis.store.tables import options
from decisis.store.visibility import RECORDS

_LABELS = (
    select(options.c.label, options.c.chosen, RECORDS.c.status == "accepted")
    .distinct()
    .join_from(options, RECORDS, RECORDS.c.id == options.c.decision)
    .where(options.c.org == ORG)
)


def decisions(reader: Reader) -> Select[Any]:
    """Return a statement that selects their ids."""
    rows = reader.fetch(_LABELS)
    rejected = {label for label, chosen, in_force in rows if in_force and not chosen}
    choices = sorted({label for label, chosen, _ in rows if chosen}) if rejected else []
    contested = among(options.c.label, labels.resembling(choices, rejected))
    return select(options.c.decision).where(options.c.org == ORG, options.c.chosen, contested)
