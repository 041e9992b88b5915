import pytest

from decisis import Conflict

PLAIN = {"question": "Where is customer data kept?", "because": "None of it leaves the EU."}


def test_a_proposal_that_changed_after_it_was_read_is_not_ruled_on(team):
    rule, proposal = team.alice.record(**PLAIN), team.agent.record(**PLAIN)
    changes = {
        "because": lambda: team.agent.amend(proposal.id, because="It is copied to the US."),
        "paths": lambda: team.agent.amend(proposal.id, paths=["**"]),
        "other fields": lambda: team.agent.amend(proposal.id, tags=["eu"]),
        "links": lambda: team.agent.link(proposal.id, "supersedes", rule.id),
    }
    for part, change in changes.items():
        read = team.bob.decision(proposal.id)
        change()
        for rule_on in (team.bob.accept, team.bob.reject):
            with pytest.raises(Conflict, match=rf"changed since you read it \({part}\)"):
                rule_on(proposal.id, version=read.version)
    assert team.bob.decision(rule.id) == rule
    read = team.bob.decision(proposal.id)
    assert team.bob.accept(proposal.id, version=read.version).status == "accepted"


def test_what_a_viewer_cannot_see_does_not_change_their_version(team):
    proposal = team.agent.record(**PLAIN)
    note = team.alice.create_entity(type="note", title="Mine", scope="private")
    team.alice.link(proposal.id, "derived_from", note.id)
    team.alice.assess(proposal.id, "good")
    assert team.bob.decision(proposal.id).version == proposal.version
    assert team.alice.decision(proposal.id).version != proposal.version


def test_every_write_to_a_record_refuses_a_stale_version(ledger):
    decision, note = ledger.record(**PLAIN), ledger.create_entity(type="note", title="First")
    ledger.link(decision.id, "relates_to", note.id)
    ledger.link(note.id, "relates_to", decision.id)
    before = ledger.trail()
    for write in (
        lambda **stale: ledger.amend(decision.id, because="Later.", **stale),
        lambda **stale: ledger.deprecate(decision.id, **stale),
        lambda **stale: ledger.assess(decision.id, "good", **stale),
        lambda **stale: ledger.move(decision.id, "private", **stale),
        lambda **stale: ledger.erase(decision.id, **stale),
        lambda **stale: ledger.link(decision.id, "blocks", note.id, **stale),
        lambda **stale: ledger.unlink(decision.id, "relates_to", note.id, **stale),
    ):
        with pytest.raises(Conflict, match=r"\(links\)"):
            write(version=decision.version)
    with pytest.raises(Conflict, match=r"\(links\)"):
        ledger.edit_entity(note.id, title="Second", version=note.version)
    with pytest.raises(Conflict, match="that is no version of"):
        ledger.edit_entity(note.id, title="Second", version="7")
    assert ledger.trail() == before
