"""Whether two globs could govern the same file."""

import pytest

from decisis.plugin import globs_overlap


@pytest.mark.parametrize(
    ("one", "other", "overlap"),
    [
        ("src/auth/**", "src/auth/login.py", True),
        ("src/auth/**", "src", True),
        ("src/auth/**", "src/*/login.py", True),
        ("src/auth", "**/*.py", True),
        ("src/{auth,shop}/**", "./src/shop/", True),
        ("*.sql", "db/", True),
        ("*.sql", "db/v1/a.sql", True),
        ("db/0*.sql", "db/*_users.sql", True),
        ("src/auth/**", "src/authors/**", False),
        ("*.sql", "src/app.py", False),
        ("*.sql", "src/**/*.py", False),
        ("src/**/*.sql", "src/app.py", False),
        ("db/a*.sql", "db/b*.sql", False),
    ],
)
def test_globs_overlap_either_way_round(one, other, overlap):
    assert globs_overlap(one, other) == globs_overlap(other, one) == overlap
