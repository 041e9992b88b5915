import pytest

from support.adr import CENTS, NYGARD
from support.git import Clone


@pytest.fixture
def ann(tmp_path):
    """A repository with one ADR in MADR's layout, which Decisis has adopted."""
    return adopted(tmp_path, {"docs/adr/0001-cents.md": CENTS})


@pytest.fixture
def nygard(tmp_path):
    return adopted(tmp_path, {"doc/adr/ADR-007_use_postgres.md": NYGARD})


def adopted(tmp_path, files):
    clone = Clone.new(tmp_path / "ann", files | {"src/money/sum.py": ""})
    clone.run("init")
    clone.commit()
    return clone
