import pytest

from decisis import Conflict, Invalid

PLAIN = {"question": "Which queue?", "because": "We need replay."}


def test_a_successor_of_several_takes_the_widest_scope_and_all_their_paths(ledger):
    mine = ledger.record(**PLAIN, scope="private", paths=["a/**", "b/**"], tags=["a"])
    shared = ledger.record(**PLAIN, paths=["b/**", "c/**"])
    new = ledger.record(**PLAIN, supersedes=[mine.id, shared.id], tags=[])
    assert (new.scope, new.paths, new.tags) == ("org", ["a/**", "b/**", "c/**"], [])


def test_two_teams_decisions_are_not_widened_unasked(site):
    site.run("admin", "org", "create", "acme")
    site.run("admin", "member", "add", "acme", "ann", "--team", "red", "--team", "blue")
    ann = site.open(org="acme", member="ann")
    both = [ann.record(**PLAIN, scope=f"team:{name}").id for name in ("red", "blue")]
    with pytest.raises(Invalid, match="too narrow"):
        ann.record(**PLAIN, supersedes=both)
    assert ann.record(**PLAIN, supersedes=both, scope="org").supersedes == both


def test_a_key_matches_a_successor_that_was_stored_without_inheriting(ledger):
    """Release 1 stored it so, when only `supersedes` was sent."""
    old = ledger.record(**PLAIN, scope="private", paths=["src/**"], tags=["a"], category="planning")
    sent = PLAIN | {"key": "k", "supersedes": [old.id]}
    stored = ledger.record(**sent, scope="org", paths=[], tags=[], category="architecture")
    assert ledger.record(**sent) == stored
    with pytest.raises(Conflict, match="differs in paths"):
        ledger.record(**sent, scope="org", paths=["lib/**"])


def test_a_key_matches_though_the_predecessor_has_changed_since(ledger):
    old = ledger.record(**PLAIN, tags=["a"])
    new = ledger.supersede(old.id, because="Again.", key="k")
    ledger.amend(old.id, tags=["b"])
    assert ledger.supersede(old.id, because="Again.", key="k") == new


def test_distinguishing_is_a_link_between_decisions(ledger):
    precedent, note = ledger.record(**PLAIN), ledger.create_entity(type="note", title="A note")
    assert ledger.record(**PLAIN, distinguishes=[precedent.id]).distinguishes == [precedent.id]
    later = ledger.record(**PLAIN)
    ledger.link(later.id, "distinguishes", precedent.id)
    assert ledger.decision(later.id).distinguishes == [precedent.id]
    with pytest.raises(Invalid, match="must be a decision"):
        ledger.record(**PLAIN, distinguishes=[note.id])
