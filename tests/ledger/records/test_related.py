"""The decisions on the same matter as a draft."""

import pytest

from support.search import record_short

NATS = {
    "question": "Which broker carries shipment events?",
    "because": "We need replay.",
    "chosen": "NATS JetStream",
    "options": [{"label": "Rabbit MQ", "cons": ["It cannot replay."]}, {"label": "Postgres"}],
}
AGAIN = {"question": "What broker do shipment events go through?"}


def stances(related):
    return [(item.decision.id, item.stance) for item in related]


def test_a_ruling_on_the_same_matter_is_given_with_its_stance(searching):
    record_short(searching)
    nats = searching.record(**NATS)
    for chosen, stance in {
        "RabbitMQ": "rejected_your_choice",
        "PostgreSQL (hosted)": "rejected_your_choice",
        "nats": "same_choice",
        "Not NATS": "other_choice",
        "Pulsar": "other_choice",
        None: "other_choice",
    }.items():
        assert stances(searching.related(**AGAIN, chosen=chosen))[0] == (nats.id, stance), chosen
    assert searching.related(**AGAIN, chosen="RabbitMQ")[0].rejected.reason == "It cannot replay"


def test_the_same_option_on_another_matter_is_not_given(searching):
    searching.record(**NATS)
    assert searching.related(question="Where do we keep staff birthdays?", chosen="Postgres") == []


def test_it_writes_nothing_and_gives_at_most_three_in_force_first(team):
    proposals = [team.agent.record(**NATS | {"because": f"Reason {n}."}).id for n in range(3)]
    accepted = team.alice.record(**NATS)
    team.alice.deprecate(team.alice.record(**NATS).id)
    before = team.bob.trail()
    first, *others = (item.decision.id for item in team.bob.related(**AGAIN))
    assert (first, len(others), set(others) < set(proposals)) == (accepted.id, 2, True)
    assert team.bob.trail() == before


@pytest.mark.parametrize("field", ["follows", "supersedes", "distinguishes", "exclude"])
def test_what_the_draft_already_cites_is_left_out(ledger, field):
    nats = ledger.record(**NATS)
    assert ledger.related(**AGAIN, **{field: [nats.id]}) == []


def test_shared_files_tie_two_questions_that_are_worded_apart(ledger):
    nats = ledger.record(**NATS, paths=["services/shipping/**"])
    draft = {"question": "Transport for updates to couriers", "chosen": "Postgres"}
    near, far = (ledger.related(**draft, paths=[p]) for p in ("services/shipping/a/*.py", "web/"))
    assert (stances(near), far) == ([(nats.id, "rejected_your_choice")], [])
