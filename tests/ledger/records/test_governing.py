"""Which decisions govern which files."""

from decisis.model.limits import LIST_ITEMS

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
    "c/[^a]*.[!c]": (["c/b.h", "c/^.h"], ["c/a.h", "c/b.c"]),
    "./!important": (["!important"], ["important"]),
    "c/*.[ch]": (["c/a.c", "c/a.h"], ["c/a.o"]),
    "{web,ui/kit}/**/*.{ts,tsx}": (["web/a.ts", "ui/kit/b/a.tsx"], ["ui/a.ts", "web/a.js"]),
    "win\\core\\*.cs": (["win/core/a.cs"], ["win/a.cs"]),
    "#notes/!a_%.md": (["#notes/!a_%.md"], ["#notes/!ab%.md"]),
    # Each of these would take a backtracking matcher, or a full expansion, longer than a lifetime.
    "*a" * 40 + "*b": (["a" * 200 + "b"], ["a" * 200]),
    "**/d/" * 40 + "e": (["d/" * 100 + "e"], ["d/" * 100 + "f"]),
    "e/" + "{a,b}" * 90: ([], ["e/c"]),
}


def record(ledger, *paths, **fields):
    return ledger.record(question="Which?", because="So.", paths=list(paths), **fields)


def test_which_paths_a_pattern_governs(team):
    ledger = team.alice
    for glob, (governed, others) in GOVERNS.items():
        decision = record(ledger, glob)
        found = [p for p in governed + others if ledger.decisions(path=p, ids=decision.id).items]
        assert found == governed, glob
        items = ledger.governing(governed + others).items
        files = [file for item in items if item.decision == decision for file in item.files]
        assert files == governed, glob


def test_amending_the_paths_moves_what_is_governed(team):
    decision = record(team.alice, "old/*.py")
    team.alice.amend(decision.id, paths=["new/*.py"])
    assert [len(team.alice.decisions(path=p).items) for p in ("old/a.py", "new/a.py")] == [0, 1]


def test_a_leading_exclamation_mark_excludes(team):
    ledger = team.alice
    governed, others = ["src/a.py", "src/", "src/doc/"], ["src/gen/a.py", "src/gen/", "!src/gen/a"]
    for exclusion in ("!src/gen", "!src/gen/**", "!**/gen", "!ge?"):
        decision = record(ledger, exclusion, "src/**")
        found = [p for p in governed + others if ledger.decisions(path=p, ids=decision.id).items]
        assert found == governed, exclusion
        [item] = ledger.governing(governed + others, limit=1).items
        assert (item.files, item.patterns) == (governed, ["src/**"])
    whole = record(ledger, "src/**", decided_at="2020-01-01")
    answer = ledger.governing(["src/gen/a.py"], limit=1)
    assert ([item.decision for item in answer.items], answer.truncated) == ([whole], False)


def test_any_number_of_paths_may_be_asked_about(team):
    ledger, paths = team.alice, [f"src/{n}.py" for n in range(LIST_ITEMS + 250)]
    last, every = record(ledger, paths[-1], "docs", "src/0.p?"), record(ledger, "src/*.py")
    record(ledger, "src", status="proposed")
    answer = ledger.governing(paths)
    assert [(item.decision, item.files, item.patterns) for item in answer.items] == [
        (every, paths, ["src/*.py"]),
        (last, [paths[0], paths[-1]], [paths[-1], "src/0.p?"]),
    ]
    assert not answer.truncated
    cut = ledger.governing(paths, limit=1)
    assert (cut.items, cut.truncated) == (answer.items[:1], True)
    assert ledger.governing([]).items == []
