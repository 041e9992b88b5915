"""The decisions that govern some files."""

from collections.abc import Sequence

from decisis import Decision, Ledger, Page


def governing(
    ledger: Ledger, paths: Sequence[str], limit: int, as_of: str | None = None
) -> tuple[list[Decision], bool]:
    """The newest decisions in force on any of `paths`, and whether there are more."""
    pages: list[Page[Decision]] = [
        ledger.decisions(path=paths[at : at + 200], status="accepted", limit=limit, as_of=as_of)
        for at in range(0, len(paths), 200)
    ]
    found = {decision.id: decision for page in pages for decision in page.items}
    newest = sorted(found.values(), key=lambda d: (d.decided_at, d.recorded_at), reverse=True)
    return newest[:limit], len(newest) > limit or any(page.next_cursor for page in pages)
