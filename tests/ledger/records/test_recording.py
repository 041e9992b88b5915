import pytest

import decisis
from decisis import Conflict, Forbidden, Invalid, TooLarge

PLAIN = {"question": "Which queue?", "because": "We need replay."}


def full_draft(ledger):
    ids = [ledger.create_entity(type="note", title=f"Note {n}").id for n in range(6)]
    earlier = ledger.record(question="Which broker?", because="It was there.")
    return {
        **PLAIN,
        "options": [
            {"label": "Kafka", "summary": "Heavy", "cons": ["Ops"], "evidence": [ids[1], ids[0]]},
            {"label": "NATS", "chosen": True, "pros": ["One binary"], "evidence": [ids[0]]},
        ],
        "body": "The *long* story.",
        "category": "exception",
        "type": "forecast",
        "scope": "team:red",
        "key": "orders/queue",
        "subject": ids[2],
        "evidence": [ids[3]],
        "outcomes": [{"target": ids[4], "relation": "triggers"}],
        "follows": [earlier.id],
        "decided_at": "2026-03-02T10:30:00Z",
        "confidence": "high",
        "approver": "The platform guild",
        "outcome_summary": "Shipped.",
        "inputs": {"degrees": 21.5},
        "inputs_version": "2",
        "policies": [{"policy": "one-broker", "triggered": False, "action": "None", "ref": ids[5]}],
        "conflicts": [{"conflict": "Cost or speed", "signals": {"cost": {"strength": "weak"}}}],
        "exception": {"kind": "waiver", "policy": ids[5], "expires_at": "2027-01-01T00:00:00Z"},
        "tags": ["Orders", "queues"],
        "paths": ["orders/**"],
        "metadata": {"ticket": 12, "nothing": None},
    }


def test_every_field_comes_back_as_it_was_sent(team):
    draft = full_draft(team.alice)
    recorded = team.alice.record(**draft)
    stored = team.ruth.decision(recorded.id)
    assert stored == recorded
    assert stored.model_dump(mode="json", include=set(draft), exclude_defaults=True) == draft
    assert (stored.chosen, stored.author, stored.status) == ("NATS", "alice", "accepted")


def test_references_become_links(team):
    draft = full_draft(team.alice)
    decision = team.alice.record(**draft)
    links = team.alice.links(source=decision.id).items
    assert sorted((link.relation, link.target) for link in links) == sorted(
        [
            ("about", draft["subject"]),
            *(("derived_from", id_) for id_ in draft["options"][0]["evidence"] + draft["evidence"]),
            ("triggers", draft["outcomes"][0]["target"]),
            ("follows_precedent", draft["follows"][0]),
            ("relates_to", draft["policies"][0]["ref"]),
            ("overrides_policy", draft["exception"]["policy"]),
        ]
    )
    assert {link.scope for link in links} == {"team:red"}


def test_a_decision_with_its_links_is_one_trail_entry(team):
    draft = full_draft(team.alice)
    before = team.trail().count("\n")
    team.alice.record(**draft)
    assert team.trail().count("\n") == before + 1


def test_what_is_not_given_is_null_or_empty(team):
    decision = team.alice.record(**PLAIN)
    assert (decision.key, decision.chosen, decision.approver, decision.exception) == (None,) * 4
    assert decision.options == decision.evidence == decision.policies == []
    assert (decision.scope, decision.category) == ("org", "architecture")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"chosen": "A", "rejected": ["B"]}, [("A", True), ("B", False)]),
        ({"chosen": "B", "options": [{"label": "A"}, {"label": "B"}]}, [("A", False), ("B", True)]),
        ({"rejected": ["A"], "options": [{"label": "A"}]}, [("A", False)]),
    ],
)
def test_labels_are_short_for_options(ledger, fields, expected):
    options = ledger.record(**PLAIN, **fields).options
    assert [(option.label, option.chosen) for option in options] == expected


def test_words_from_a_list_may_be_in_any_letter_case(ledger):
    decision = ledger.record(**PLAIN, category="Planning", confidence=" HIGH", scope="Private")
    assert (decision.category, decision.confidence, decision.scope) == (
        "planning",
        "high",
        "private",
    )


@pytest.mark.parametrize(
    "text", ["2026-03-02T12:00:00+02:00", "2026-03-02 10:00", "2026-03-02t10:00z"]
)
def test_times_are_given_back_in_utc(ledger, text):
    stored = ledger.record(**PLAIN, decided_at=text).model_dump(mode="json")
    assert stored["decided_at"] == "2026-03-02T10:00:00Z"


def test_a_web_address_becomes_one_reference_in_the_decisions_scope(team):
    url = "https://example.com/postmortem?at=1"
    first = team.alice.record(**PLAIN, scope="team:red", evidence=[url, url])
    second = team.ruth.record(**PLAIN, scope="team:red", evidence=[url])
    [reference] = team.alice.entities().items
    assert (reference.type, reference.title, reference.scope) == ("reference", url, "team:red")
    assert first.evidence == second.evidence == [reference.id]


def test_a_key_is_looked_up_in_the_own_scope_first_and_must_not_be_ambiguous(team):
    red = team.alice.create_entity(type="note", title="Red", key="k", scope="team:red")
    assert team.alice.record(**PLAIN, subject="note:k", scope="private").subject == red.id
    shared = team.alice.create_entity(type="note", title="Shared", key="k")
    assert team.alice.record(**PLAIN, subject="note:k").subject == shared.id
    with pytest.raises(Invalid, match=r"subject: 'note:k' is ambiguous.*team:red"):
        team.alice.record(**PLAIN, subject="note:k", scope="private")


def test_the_start_of_an_id_names_a_record_unless_it_is_ambiguous(team):
    ledger = team.alice
    ids = [ledger.record(**PLAIN).id for _ in range(33)]  # two must share their first letter
    assert ledger.decision(ids[0][:12]).id == ids[0]
    shared = next(id_[:5] for id_ in ids if sum(other[:5] == id_[:5] for other in ids) > 1)
    with pytest.raises(Invalid, match="is ambiguous; use one of dec-"):
        ledger.decision(shared)


def test_a_key_sent_again_returns_the_first_decision_and_writes_nothing(team):
    draft = full_draft(team.alice) | {"evidence": ["https://example.com/a"]}
    first, trail = team.alice.record(**draft), team.trail()
    assert team.alice.record(**draft) == first
    assert team.alice.decision("decision:orders/queue") == first
    assert team.trail() == trail


def test_a_key_matches_a_decision_as_it_was_and_as_it_is(team):
    first = team.alice.record(**PLAIN, key="k")
    team.alice.amend(first.id, because="Amended.")
    assert team.alice.record(**PLAIN, key="k").id == first.id
    assert team.alice.record(**PLAIN | {"because": "Amended."}, key="k").id == first.id


@pytest.mark.parametrize(
    "change",
    [
        {"because": "Else."},
        {"chosen": "A"},
        {"evidence": ["https://example.com"]},
        {"inputs": {"a": 1}},
    ],
)
def test_a_key_with_other_content_is_a_conflict(team, change):
    first = team.alice.record(**PLAIN, key="k")
    with pytest.raises(Conflict, match=f"the key 'k' is {first.id} in org, which differs in"):
        team.alice.record(**PLAIN | change, key="k")
    assert team.alice.entities().items == []


def test_a_key_clashes_only_within_one_scope(team):
    writes = [(team.alice, "private"), (team.bob, "private"), (team.bob, "org")]
    assert len({who.record(**PLAIN, key="k", scope=scope).id for who, scope in writes}) == 3


def test_an_agent_proposes(team):
    decision = team.agent.record(**PLAIN)
    assert (decision.status, decision.author, decision.agent) == ("proposed", "alice", "scout")
    assert decision.approval is None
    with pytest.raises(Forbidden, match="an agent cannot record a decision as accepted"):
        team.agent.record(**PLAIN, status="accepted")


def nested(levels):
    return {"a": nested(levels - 1)} if levels else 1


BAD = {
    "because: must not be empty": {"because": " \n"},
    "question: must not be empty": {"question": ""},
    "2 are chosen": {"chosen": "A", "options": [{"label": "B", "chosen": True}]},
    "both chosen and rejected": {"chosen": "A", "rejected": ["A"]},
    "becuase: unknown field; did you mean 'because'": {"becuase": "x"},
    r"options.0.lable: unknown field; did you mean 'label'": {"options": [{"lable": "x"}]},
    "follows: you can see no record 'dec-0000000000000000'": {"follows": ["dec-" + "0" * 16]},
    "evidence: you can see no record 'a hunch'": {"evidence": ["https://example.com", "a hunch"]},
    "follows: you can see no record 'https": {"follows": ["https://example.com"]},
    "no relation 'trigers'; did you mean 'triggers'": {
        "outcomes": [{"target": "https://example.com", "relation": "trigers"}]
    },
    "no decision type 'forcast'": {"type": "forcast"},
    "inputs: degrees: is required": {"type": "forecast", "inputs": {}},
    "because: holds a NUL": {"because": "a\0b"},
    "metadata: holds a NUL": {"metadata": {"a\0": 1}},
    "question: holds a lone surrogate": {"question": "\ud800"},
    "inputs: holds a lone surrogate": {"inputs": {"a": ["\udfff"]}},
    "inputs: holds nan": {"inputs": {"a": float("nan")}},
    "inputs: holds an integer beyond": {"inputs": {"a": 2**53}},
    "inputs: holds a set": {"inputs": {"a": {1}}},
    "limit of 32 levels": {"inputs": nested(33)},
    "limit of 256 KiB": {"inputs": {"a": "x" * (256 << 10)}},
    "at most 100000 characters": {"because": "x" * 100_001},
    "options: .*at most 100": {"rejected": [str(n) for n in range(101)]},
    "at most 1,000 references": {"evidence": ["note:a"] * 600, "follows": ["note:a"] * 401},
    "decided_at: must be a date such as": {"decided_at": "03/02/2026"},
    "scope: must be private, team:NAME": {"scope": "everyone"},
}


def test_bad_input_names_its_cause_and_writes_nothing(team):
    alice = team.alice
    trail = team.trail()
    for message, fields in BAD.items():
        with pytest.raises(Invalid, match=message):
            alice.record(**PLAIN | fields)
    assert team.trail() == trail


def test_input_at_the_limits_is_kept(team):
    fields = {"inputs": nested(32), "because": "é" * 100_000, "metadata": {"n": 2**53 - 1}}
    stored = team.alice.record(**PLAIN | fields, rejected=[str(n) for n in range(100)])
    assert stored.model_dump(include=set(fields)) == fields


def test_a_record_past_a_mebibyte_is_refused(team):
    options = [{"label": str(n), "summary": "x" * 100_000} for n in range(11)]
    with pytest.raises(TooLarge, match="at most 1 MiB"):
        team.alice.record(**PLAIN, options=options, evidence=["https://example.com"])
    assert list(decisis.every(team.alice.entities)) == []
