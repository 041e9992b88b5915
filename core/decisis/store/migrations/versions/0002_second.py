"""Format 2. Each step is a function, and leaves the tables as replaying the trail would."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    _add_plugin_state()


def _add_plugin_state() -> None:
    """Create the tables for secret settings, subscriptions and background work."""

    def required(names: str) -> list[sa.Column[str]]:
        return [sa.Column(name, _TEXT, nullable=False) for name in names.split()]

    def owned_by(table: str, column: str) -> sa.ForeignKeyConstraint:
        parent = [f"{table}.org", f"{table}.id"]
        return sa.ForeignKeyConstraint(["org", column], parent, ondelete="CASCADE")

    op.create_table(
        "plugin_secrets",
        *required("org plugin name encrypted"),
        sa.PrimaryKeyConstraint("org", "plugin", "name"),
    )
    op.create_table(
        "subscriptions",
        *required("org id plugin member_id created_at encrypted"),
        sa.PrimaryKeyConstraint("org", "id"),
        owned_by("members", "member_id"),
    )
    op.create_index("subscriptions_member", "subscriptions", ["org", "member_id"])
    op.create_table(
        "cursors",
        *required("org id plugin name position due_at"),
        sa.Column("subscription", _TEXT),
        sa.Column("follows_trail", sa.Boolean, nullable=False),
        sa.Column("lease", _TEXT),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("error", sa.Text),
        sa.PrimaryKeyConstraint("org", "id"),
        owned_by("subscriptions", "subscription"),
    )
    op.create_index("cursors_subscription", "cursors", ["org", "subscription"])
