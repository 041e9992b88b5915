import pytest

from decisis import Conflict, Forbidden, Invalid, NotFound

PLAIN = {"question": "Which queue?", "because": "We need replay."}


def test_an_entity_takes_its_prefix_first_status_and_fields_from_its_type(team):
    note = team.alice.create_entity(type="Note", title="Plan", fields={"pages": "3"}, tags=["a"])
    assert note.id.startswith("note-")
    assert (note.status, note.fields, note.tags) == ("draft", {"pages": 3}, ["a"])
    assert team.bob.entity(note.id) == team.bob.get(note.id) == note


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"type": "notte"}, "no entity type 'notte'; did you mean 'note'"),
        ({"type": "decision"}, "a decision is not an entity; record it"),
        ({"status": "lost"}, "a note is one of: draft, final, dropped"),
        ({"fields": {"page": 1}}, "fields: page: unknown field; did you mean 'pages'"),
    ],
)
def test_what_its_type_does_not_allow_is_refused(ledger, fields, message):
    with pytest.raises(Invalid, match=message):
        ledger.create_entity(**{"type": "note", "title": "Plan"} | fields)


def test_a_key_is_unique_per_type_and_repeats_harmlessly(team):
    note = team.alice.create_entity(type="note", title="Plan", key="k")
    assert team.alice.create_entity(type="reference", title="Plan", key="k").id != note.id
    team.alice.edit_entity(note.id, title="Later", status="final")
    for title in ("Plan", "Later"):
        assert team.bob.create_entity(type="note", title=title, key="k").id == note.id
    with pytest.raises(Conflict, match="differs in title"):
        team.bob.create_entity(type="note", title="Other", key="k")


def test_an_edit_merges_fields_clears_with_null_and_is_kept_in_history(team):
    fields = {"pages": 3, "weight": "light"}
    note = team.alice.create_entity(type="note", title="Plan", body="Long.", fields=fields)
    edited = team.alice.edit_entity(note.id, body=None, fields={"weight": None}, note="Tidied.")
    assert (edited.title, edited.body, edited.fields) == ("Plan", None, {"pages": 3})
    changes = {"body": None, "fields": {"weight": None}, "note": "Tidied."}
    assert team.alice.history(note.id)[-1].data == changes
    team.alice.edit_entity(note.id, title="Plan", fields={"pages": 3})
    assert len(team.alice.history(note.id)) == 2


def test_an_illegal_move_names_the_legal_ones(team):
    note = team.alice.create_entity(type="note", title="Plan", status="final")
    with pytest.raises(
        Conflict, match=r"cannot become dropped: it is final, and can become: draft$"
    ):
        team.alice.edit_entity(note.id, status="dropped")


def test_anyone_in_scope_changes_a_status_but_the_words_are_the_authors(team):
    note = team.alice.create_entity(type="note", title="Plan")
    assert team.bob.edit_entity(note.id, status="final").status == "final"
    with pytest.raises(Forbidden, match="only its author or an admin"):
        team.bob.edit_entity(note.id, title="Mine")
    assert team.carol.edit_entity(note.id, title="Ours").title == "Ours"


def test_a_decision_is_not_an_entity(ledger):
    decision, note = ledger.record(**PLAIN), ledger.create_entity(type="note", title="Plan")
    for attempt in (
        lambda: ledger.entity(decision.id),
        lambda: ledger.edit_entity(decision.id, title="Else?"),
        lambda: ledger.decision(note.id),
    ):
        with pytest.raises(NotFound, match=" is a "):
            attempt()


def test_a_session_groups_its_own_authors_work_until_it_ends(team):
    session = team.alice.start_session("Queues")
    during = team.alice.record(**PLAIN)
    others = [team.bob.record(**PLAIN), team.agent.record(**PLAIN)]
    with pytest.raises(Forbidden):
        team.bob.end_session(reference=session.id)
    ended = team.alice.end_session("Chose NATS.")
    others.append(team.alice.record(**PLAIN))
    assert (ended.id, ended.status, ended.body) == (session.id, "ended", "Chose NATS.")
    assert [decision.session for decision in (during, *others)] == [session.id, None, None, None]
    assert team.bob.decisions(session=session.id).items == [during]
    assert team.bob.history(during.id)[0].ses == session.id
    with pytest.raises(NotFound, match="no open session"):
        team.alice.end_session()


def test_links_made_later_show_on_the_decision_and_can_be_removed(team):
    earlier, decision = team.alice.record(**PLAIN), team.alice.record(**PLAIN)
    link = team.bob.link(decision.id, "follows_precedent", earlier.id)
    assert team.alice.link(decision.id, "follows_precedent", earlier.id) == link
    cited = team.bob.link(decision.id, "derived_from", "https://example.com")
    stored = team.alice.decision(decision.id)
    assert (stored.follows, stored.evidence) == ([earlier.id], [cited.target])
    with pytest.raises(Forbidden, match="only its author or an admin"):
        team.alice.unlink(decision.id, "follows_precedent", earlier.id)
    team.bob.unlink(decision.id, "follows_precedent", earlier.id)
    assert team.alice.decision(decision.id).follows == []
    with pytest.raises(NotFound, match="there is no link"):
        team.bob.unlink(decision.id, "follows_precedent", earlier.id)


def test_an_agent_cannot_change_the_evidence_of_an_accepted_decision(team):
    decision = team.alice.record(**PLAIN, evidence=["https://example.com"])
    with pytest.raises(Forbidden, match="an agent cannot remove a link"):
        team.agent.unlink(decision.id, "derived_from", "https://example.com")
    with pytest.raises(Forbidden, match="an agent cannot add a link"):
        team.agent.link(decision.id, "derived_from", "https://example.com/more")


def test_an_agent_links_a_decision_that_is_accepted_automatically_as_it_records_it(team):
    team.carol.admin.configure(auto_accept=["architecture"])
    link = {"source": "decision:k", "relation": "relates_to", "target": "https://example.com"}
    assert team.agent.batch(decisions=[PLAIN | {"key": "k"}], links=[link]).links
    with pytest.raises(Forbidden):
        team.agent.batch(decisions=[PLAIN | {"key": "k"}], links=[link | {"relation": "about"}])


def test_precedent_runs_between_decisions_only(ledger):
    decision, note = ledger.record(**PLAIN), ledger.create_entity(type="note", title="Plan")
    for source, target in ((decision, note), (note, decision)):
        with pytest.raises(Invalid, match="is a note, and must be a decision"):
            ledger.link(source.id, "follows_precedent", target.id)
