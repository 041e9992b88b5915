"""A follower waits for the next entry, and learns what has left its sight and nothing more."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor


def test_reconciling_tells_a_hidden_record_from_an_unknown_one_in_no_way(team):
    kept, moved, edited = (team.alice.record(question=f"{q}?", because="So.") for q in "ABC")
    hidden = team.alice.record(question="D?", because="So.", scope="private")
    copy = {decision.id: decision.version for decision in team.bob.decisions().items}
    team.alice.move(moved.id, "private")
    team.alice.amend(edited.id, tags=["new"])
    unknown = "dec-" + "0" * 16
    answer = team.bob.reconcile(copy | {hidden.id: hidden.version, unknown: kept.version})
    assert (answer.gone, answer.changed) == ([moved.id, hidden.id, unknown], [edited.id])


def test_only_a_visible_entry_ends_the_wait(team):
    alice, bob = team.alice, team.bob
    cursor = bob.follow(limit=200).next_cursor
    with ThreadPoolExecutor() as pool:
        start, quiet = time.monotonic(), pool.submit(bob.follow, cursor, wait=0.7)
        alice.record(question="Hidden?", because="So.", scope="private")
        assert (quiet.result().items, quiet.result().next_cursor) == ([], cursor)
        assert time.monotonic() - start >= 0.7
        waiting = pool.submit(bob.follow, cursor, wait=25)
        writer = threading.Timer(0.3, lambda: alice.record(question="Shown?", because="So."))
        writer.start()
        assert [entry.data["question"] for entry in waiting.result(10).items] == ["Shown?"]
        writer.join()
