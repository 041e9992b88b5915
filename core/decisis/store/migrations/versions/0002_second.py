"""Format 2. Each step is a function, and leaves the tables as replaying the trail would."""

from hashlib import sha256

import sqlalchemy as sa
from alembic import op
from pydantic_core import from_json, to_json

revision = "0002"
down_revision = "0001"

_TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    _add_token_details()
    _let_a_deleted_orgs_trail_go()
    _add_mirrors()
    _move_assessments_to_a_table()
    _add_plugin_state()
    _add_sign_ins()


def required(names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, _TEXT, nullable=False) for name in names.split()]


def owned_by(table: str, column: str) -> sa.ForeignKeyConstraint:
    parent = [f"{table}.org", f"{table}.id"]
    return sa.ForeignKeyConstraint(["org", column], parent, ondelete="CASCADE")


def _add_sign_ins() -> None:
    """Create the tables for browser sessions and single sign-on."""
    op.create_table(
        "browser_sessions",
        *required("org hash member_id expires_at"),
        sa.Column("token_id", _TEXT),
        sa.PrimaryKeyConstraint("org", "hash"),
        owned_by("members", "member_id"),
    )
    op.create_table(
        "identities",
        *required("org issuer subject member_id"),
        sa.PrimaryKeyConstraint("org", "issuer", "subject"),
        owned_by("members", "member_id"),
    )
    for table in ("browser_sessions", "identities"):
        op.create_index(f"{table}_member", table, ["org", "member_id"])


def _add_plugin_state() -> None:
    """Create the tables for secret settings, subscriptions and background work."""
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


def _move_assessments_to_a_table() -> None:
    """Give each assessment an id and a row. Its decision keeps the newest 20 and a count."""
    names = ("org", "decision", "at", "id", "author_id")
    table = op.create_table(
        "assessments",
        *(sa.Column(name, _TEXT, nullable=False) for name in names),
        sa.Column("content", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("org", "decision", "at"),
        sa.ForeignKeyConstraint(["org", "decision"], ["records.org", "records.id"]),
    )
    run = op.get_bind().execute
    assessed = "SELECT org, record FROM marks WHERE kind = 'has' AND value = 'assessments'"
    load = sa.text("SELECT life FROM records WHERE org = :org AND id = :decision")
    save = sa.text("UPDATE records SET life = :life WHERE org = :org AND id = :decision")
    history = sa.text("SELECT ts, actor FROM trail WHERE org = :org AND record = :decision")
    for org, decision in run(sa.text(assessed)).all():
        key = {"org": org, "decision": decision}
        life = from_json(run(load, key).scalar_one())
        authors = {ts: from_json(actor)["id"] or "" for ts, actor in run(history, key)}
        for item in life["assessments"]:
            item["id"] = f"asm-{sha256(item['at'].encode()).hexdigest()[:12]}"
            row = {"at": item["at"], "id": item["id"], "author_id": authors[item["at"]]}
            run(table.insert(), key | row | {"content": to_json(item).decode()})
        parts = list(life.items())  # the count follows the list, as it does in a replay
        at = list(life).index("assessments")
        count = len(life["assessments"])
        parts[at : at + 1] = ("assessments", life["assessments"][-20:]), ("assessment_count", count)
        run(save, key | {"life": to_json(dict(parts)).decode()})


def _add_mirrors() -> None:
    """Make room for decisions that follow files in a repository."""
    op.add_column("records", sa.Column("mirror", _TEXT))
    op.create_table(
        "checkouts",
        sa.Column("org", _TEXT, primary_key=True),
        *(sa.Column(name, _TEXT, nullable=False) for name in ("mirror", "fingerprint")),
        sa.Column("warnings", sa.Text, nullable=False),
    )
    op.create_table(
        "repeats",
        *(sa.Column(name, _TEXT, primary_key=True) for name in ("org", "record", "op")),
        sa.Column("seq", sa.BigInteger, nullable=False),
    )


def _add_token_details() -> None:
    """Make room for a token's scopes, its maker and its last use."""
    op.add_column("tokens", sa.Column("audiences", sa.Text))
    op.add_column("tokens", sa.Column("made_by", _TEXT))
    op.add_column("tokens", sa.Column("last_used_at", _TEXT))
    op.add_column("invitations", sa.Column("made_by", _TEXT))


def _let_a_deleted_orgs_trail_go() -> None:
    """Keep refusing to delete a trail's entries, except once their org's row has been deleted."""
    has_org = "EXISTS (SELECT 1 FROM orgs WHERE org = OLD.org)"
    refusal, guard = "'the trail is append-only'", "CREATE TRIGGER trail_no_delete BEFORE DELETE"
    if op.get_bind().dialect.name == "sqlite":
        op.execute("DROP TRIGGER IF EXISTS trail_no_delete")
        op.execute(f"{guard} ON trail WHEN {has_org} BEGIN SELECT RAISE(ABORT, {refusal}); END")
        return
    op.execute("DROP TRIGGER IF EXISTS trail_no_delete ON trail")
    op.execute(
        "CREATE FUNCTION trail_refuse_delete() RETURNS trigger LANGUAGE plpgsql AS"
        f" $$ BEGIN IF {has_org} THEN RAISE EXCEPTION {refusal}; END IF; RETURN OLD; END $$"
    )
    op.execute(f"{guard} ON trail FOR EACH ROW EXECUTE FUNCTION trail_refuse_delete()")
    op.execute(
        "CREATE TRIGGER trail_no_truncate BEFORE TRUNCATE ON trail EXECUTE FUNCTION trail_refuse()"
    )
