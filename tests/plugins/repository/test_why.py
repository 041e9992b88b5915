"""Which decisions govern which files, and `decisis why`."""

import subprocess
from pathlib import Path

import pytest

GOVERNS = {
    "src/api": (["src/api", "src/api/v1/a.py", "src/", "./"], ["src/apiary.py", "src/ap/"]),
    "./docs/": (["docs/a.md"], ["src/docs/a.md"]),
    "Makefile": (["Makefile"], ["lib/Makefile", "makefile"]),
    "*.sql": (["a.sql", "db/old/a.sql"], ["a.sqlx"]),
    "/*.toml": (["a.toml"], ["lib/a.toml"]),
    "lib/*.py": (["lib/a.py", "lib/.a.py", "lib/"], ["lib/b/a.py", "x/lib/a.py", "lib/b/"]),
    "lib/**/test_?.c": (["lib/test_a.c", "lib/a/b/test_a.c", "lib/b/"], ["lib/test_ab.c"]),
    "**/migrations/**": (["a/migrations/1.py", "migrations/1.py"], ["a/migrations.py"]),
    "app/[id]/page.tsx": (["app/[id]/page.tsx", "app/"], ["app/id/page.tsx"]),
    "app/[...slug]/(x)/*.ts": (["app/[...slug]/(x)/a.ts"], ["app/[...slug]/x/a.ts"]),
    "app/[z-a]/[": (["app/[z-a]/["], ["app/b/["]),
    "c/*.[ch]": (["c/a.c", "c/a.h"], ["c/a.o"]),
    "{web,ui/kit}/**/*.{ts,tsx}": (["web/a.ts", "ui/kit/b/a.tsx"], ["ui/a.ts", "web/a.js"]),
    "win\\core\\*.cs": (["win/core/a.cs"], ["win/a.cs"]),
    "#notes/!a_%.md": (["#notes/!a_%.md"], ["#notes/!ab%.md"]),
    # Each of these would take a backtracking matcher, or a full expansion, longer than a lifetime.
    "*a" * 40 + "*b": (["a" * 200 + "b"], ["a" * 200]),
    "**/d/" * 40 + "e": (["d/" * 100 + "e"], ["d/" * 100 + "f"]),
    "e/" + "{a,b}" * 90: ([], ["e/c"]),
}


def test_which_paths_a_pattern_governs(team):
    ledger = team.alice
    for glob, (governed, others) in GOVERNS.items():
        decision = ledger.record(question="Which?", because="So.", paths=[glob])
        found = [p for p in governed + others if ledger.decisions(path=p, ids=decision.id).items]
        assert found == governed, glob


def test_amending_the_paths_moves_what_is_governed(team):
    decision = team.alice.record(question="Which?", because="So.", paths=["old/*.py"])
    team.alice.amend(decision.id, paths=["new/*.py"])
    assert [len(team.alice.decisions(path=p).items) for p in ("old/a.py", "new/a.py")] == [0, 1]


def git(*arguments):
    who = ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *who, *arguments], check=True, capture_output=True)


@pytest.fixture
def project(tmp_path, monkeypatch):
    (root := tmp_path / "project/src/orders").mkdir(parents=True)
    monkeypatch.chdir(root.parent.parent)
    git("init", "--initial-branch=main")
    return root.parent.parent


def questions(site, *arguments):
    return [decision["question"] for decision in site.json("why", *arguments)["items"]]


def test_only_decisions_in_force_are_shown_with_what_they_rejected(site, ledger, project):
    draft = {"because": "Replay.", "paths": ["src/orders/**", "docs"]}
    old = ledger.record(question="Old?", **draft)
    lost = [{"label": "Kafka", "summary": "Too much to run\x1b[2J"}]
    ledger.record(question="Queue?", chosen="NATS", options=lost, supersedes=[old.id], **draft)
    ledger.record(question="Proposed?", status="proposed", **draft)
    assert site.run("why", "src/orders/new.py").splitlines()[:5] == [
        "Queue?",
        "  chose: NATS",
        "  rejected: Kafka: Too much to run\ufffd[2J",
        "  because: Replay.",
        "  governs: src/orders/**",
    ]
    assert questions(site, "src/orders/new.py") == ["Queue?"]
    assert "No decision" in site.attempt("why", "README.md").stderr


def test_paths_are_read_from_where_the_command_is_run(site, ledger, project, monkeypatch):
    ledger.record(question="Queue?", because="So.", paths=["src/orders/*.py"])
    (project.parent / "link").symlink_to(project)
    monkeypatch.chdir("src")
    linked = project.parent / "link/src/orders/a.py"
    for path in ("orders/a.py", "../src/orders/a.py", "orders", ".", "..", linked):
        assert questions(site, path) == ["Queue?"], path
    assert questions(site, "src/orders/a.py") == []
    assert "outside the project" in site.attempt("why", "../..").stderr


def test_diff_takes_the_files_from_git(site, ledger, project, monkeypatch):
    names = ["same", "edited", "moved", "moved to", "new é", "committed"]
    for name in names:
        ledger.record(question=name, because="So.", paths=[name])
    for name in names[:3]:
        Path(name).write_text(name)
    assert questions(site, "--diff") == ["moved", "edited", "same"]  # before any commit
    git("add", ".")
    git("commit", "-m", "first")
    git("switch", "-c", "work")
    Path("committed").write_text("a")
    git("add", ".")
    git("commit", "-m", "second")
    assert "No file has changed" in site.attempt("why", "--diff").stderr
    git("mv", "moved", "moved to")
    for name in ("edited", "new é", *(f"{n}.txt" for n in range(250))):
        Path(name).write_text("b")
    monkeypatch.chdir("src")
    assert questions(site, "--diff") == names[4:0:-1]
    assert questions(site, "--base", "main") == names[:0:-1]
    assert "raise --limit" in site.attempt("why", "--diff", "--limit", 2).stderr
    assert "git cannot tell" in site.attempt("why", "--base=--output=x").stderr


def test_diff_outside_a_repository_says_so(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = site.attempt("why", "--diff", GIT_CEILING_DIRECTORIES=str(tmp_path.parent))
    assert result.exit_code == 1
    assert "git cannot tell what has changed" in result.stderr
    assert site.attempt("why").exit_code == 2
