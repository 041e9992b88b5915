"""`decisis check`, and the GitHub Action that runs it."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from decisis.testing import MirrorContract
from support.adr import CENTS
from support.git import Clone

FILE = "docs/adr/0001-cents.md"
INTEGRATIONS = Path(__file__).parents[3] / "integrations"
FLOATS = CENTS.replace('"Whole cents", because', '"Floats", because')


class TestMirror(MirrorContract):
    plugin = "repository"
    settings = {"folder": "decisions"}


@pytest.fixture
def branch(ann):
    ann.git("switch", "-c", "change")
    return ann


def kinds(clone):
    found = clone.json("check", "--base", "main")["problems"]
    return [(problem["kind"], problem["file"]) for problem in found]


def test_it_shows_the_ruling_what_was_rejected_and_where(branch):
    branch.commit({"src/money/sum.py": "0.1\n", "README.md": ""})
    assert branch.run("check", "--base", "main", "--fail-on", "any").splitlines() == [
        "1 decision governs the changed files.",
        "",
        "How do we store money?",
        "  chose: Whole cents",
        "  rejected: Floats",
        "  because: floats lose pennies when they are added up.",
        "  governs: src/money/sum.py",
        f"  see: {FILE}",
    ]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({FILE: FLOATS}, [("rewritten", FILE)]),
        ({FILE: CENTS.replace("pennies\n", "pennies ") + "\n## Notes\n\nMore.\n"}, []),
        (
            {FILE: CENTS.replace("accepted", "superseded by ADR-0042")},
            [("missing-reference", FILE)],
        ),
        ({FILE: CENTS + "\n## Notes\n\nSee [it](0042-gone.md).\n"}, [("missing-reference", FILE)]),
        ({"docs/adr/0002-floats.md": FLOATS}, [("conflict", "docs/adr/0002-floats.md")]),
        ({"docs/adr/0002-f.md": FLOATS.replace("date:", "distinguishes: ADR-1\ndate:")}, []),
        ({FILE: CENTS.replace("src/money", "src/cash")}, [("unmatched-path", FILE)]),
        ({FILE: "<<<<<<< a\n=======\n>>>>>>> b\n"}, [("unreadable", FILE)]),
        ({FILE: CENTS.replace("date:", "review-by: soon\ndate:")}, [("unreadable", FILE)]),
        (
            {FILE: CENTS.replace("date:", "review-by: 2025-06-01\ndate:"), "src/money/sum.py": "1"},
            [("overdue", FILE)],
        ),
    ],
)
def test_each_kind_of_problem_informs_and_fails_only_when_asked(branch, files, expected):
    branch.commit(files)
    assert kinds(branch) == expected
    for kind, _ in expected:
        assert branch.attempt("check", "--base", "main", "--fail-on", kind).exit_code == 1


def test_moving_a_ruling_is_no_rewrite_and_deleting_one_is(branch):
    branch.git("mv", FILE, "docs/adr/0003-money.md")
    branch.commit()
    assert kinds(branch) == []
    branch.git("rm", "docs/adr/0003-money.md")
    assert kinds(branch) == [("rewritten", FILE)]


def test_it_fails_when_it_cannot_look(tmp_path, ann):
    assert "nothing to check against" in Clone.new(tmp_path / "bare").attempt("check").stderr
    assert ann.attempt("check", "--base", "nowhere").exit_code == 1
    ann.commit({"decisis.toml": '[repository]\nfolder = "typo"\n'})
    assert "typo is missing" in ann.clone("bo").attempt("check").stderr


def test_users_text_stays_text(branch):
    text = "@all [x](http://a.example) <img src=x> #1 100%\n::error::no ![y](z)"
    branch.record(text, "--chose", text, "--path", "src/**")
    branch.commit({"src/a,b.py": ""})
    comment = branch.run("check", "--base", "main", "--format", "markdown")
    forge = MarkdownIt("gfm-like")
    forge.linkify.set({"fuzzy_link": False})  # GitHub links a bare host name only after "www."
    html = forge.render(comment)
    assert (html.count("<a "), "<img" in html, "@all" in html, "#1" in html) == (1, *[False] * 3)
    _, annotation = branch.run("check", "--base", "main", "--format", "github").splitlines()
    assert annotation.startswith("::notice file=src/a%2Cb.py,title=@all")
    assert "100%25 %3A%3Aerror" in annotation


@pytest.fixture
def github():
    """A mock of the API for a pull request's comments, where a person has quoted the marker."""
    person = {"login": "eve", "type": "User"}
    comments = [{"id": 0, "user": person, "body": "<!-- decisis-check --> mine"}]

    class Api(BaseHTTPRequestHandler):
        def reply(self, status, body):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def sent(self):
            return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

        def do_GET(self):
            self.reply(*((403, {}) if self.path == "/user" else (200, comments)))

        def do_POST(self):
            bot = {"login": "github-actions[bot]", "type": "Bot"}
            comments.append({"id": len(comments), "user": bot} | self.sent())
            self.reply(201, {})

        def do_PATCH(self):
            comments[int(self.path.rpartition("/")[2])] |= self.sent()
            self.reply(200, {})

    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}", comments
        server.shutdown()


def test_the_action_keeps_one_comment_up_to_date(branch, github):
    url, comments = github
    env = {"GITHUB_API_URL": url, "GITHUB_TOKEN": "t", "GITHUB_REPOSITORY": "acme/shop"}
    env |= {"GITHUB_SERVER_URL": "https://forge.example", "GITHUB_SHA": "abc", "PULL_REQUEST": "7"}

    def run(base):
        command = [sys.executable, INTEGRATIONS / "github-action/run.py"]
        settings = os.environ | branch.env | env | {"BASE": base, "GITHUB_STEP_SUMMARY": ""}
        return subprocess.run(command, cwd=branch.folder, env=settings).returncode

    branch.commit({"src/money/sum.py": "0.1\n"})
    assert run("main") == 0
    assert f"(https://forge.example/acme/shop/blob/abc/{FILE})" in comments[1]["body"]
    assert run("nowhere") == 1
    assert [c["body"].split()[3:6] for c in comments] == [["mine"], ["Decisis", "could", "not"]]


def test_the_workflow_and_the_action_pass_actionlint(tmp_path, program):
    project = Clone.new(tmp_path / "shop")
    shutil.copytree(INTEGRATIONS / "github-action", project.folder / "action")
    workflow = (INTEGRATIONS / "github-workflow.yml").read_text()
    local = workflow.replace("OWNER/decisis/integrations/github-action@main", "./action")
    project.write({".github/workflows/a.yml": workflow, ".github/workflows/b.yml": local})
    subprocess.run([program("actionlint")], cwd=project.folder, check=True)
