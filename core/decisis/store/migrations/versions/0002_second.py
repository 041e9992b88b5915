"""Format 2. Each step is a function, and leaves the tables as replaying the trail would."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    pass
