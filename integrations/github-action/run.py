"""Run `decisis check` on a pull request: annotate its files, and keep one comment up to date."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx

MARKER = "<!-- decisis-check -->"


def main() -> int:
    if not os.environ.get("BASE"):
        print("::error::Run the Decisis check on the pull_request event.")
        return 1
    check = [sys.executable, "-I", "-m", "decisis", "check", f"--base={os.environ['BASE']}"]
    summary = subprocess.run(
        [*check, "--format=markdown"], stdout=subprocess.PIPE, encoding="utf-8", check=False
    )
    # An earlier comment must not go on saying that all is well.
    text = "Decisis could not check this pull request; see the job's log."
    text = text if summary.returncode else summary.stdout
    if file := os.environ.get("GITHUB_STEP_SUMMARY"):
        Path(file).write_text(text, encoding="utf-8")
    if os.environ.get("COMMENT", "true").lower() == "true":
        try:
            update_comment(f"{MARKER}\n{text}")
        except httpx.HTTPError as error:  # a fork's token cannot write
            print(f"::warning::No comment was made: {' '.join(str(error).split())}", flush=True)
    kinds = os.environ.get("FAIL_ON", "").replace(",", " ").split()
    annotate = [*check, "--format=github", *(f"--fail-on={kind}" for kind in kinds)]
    return summary.returncode or subprocess.run(annotate, check=False).returncode


def update_comment(body: str) -> None:
    headers = {"Authorization": f"Bearer {os.environ['GITHUB_TOKEN']}"}
    with httpx.Client(base_url=os.environ["GITHUB_API_URL"], headers=headers, timeout=30) as api:
        issues = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
        comments = f"{issues}/{os.environ['PULL_REQUEST']}/comments"
        own = next(own_comments(api, comments), None)
        if own is None:
            api.post(comments, json={"body": body}).raise_for_status()
        elif own["body"].strip() != body.strip():
            api.patch(f"{issues}/comments/{own['id']}", json={"body": body}).raise_for_status()


def own_comments(api: httpx.Client, url: str) -> Iterator[dict[str, Any]]:
    """Yield this action's earlier comments. A person's is never one, even if it has the marker."""
    user = api.get("/user")  # refused to a workflow's own token, which comments as a bot
    login = user.json()["login"] if user.is_success else None
    page: str | None = f"{url}?per_page=100"
    while page:
        reply = api.get(page).raise_for_status()
        for comment in reply.json():
            author = comment["user"]
            is_own = author["login"] == login if login else author["type"] == "Bot"
            if is_own and comment["body"].startswith(MARKER):
                yield comment
        page = reply.links.get("next", {}).get("url")


if __name__ == "__main__":
    sys.exit(main())
