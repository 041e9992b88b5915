import pytest

from decisis import Forbidden

PLAIN = {"question": "Is review required?", "because": "Two pairs of eyes."}
DONE = {"question": "Done?", "because": "Yes.", "category": "completion", "key": "done"}


@pytest.fixture
def agent(site, ledger):
    ledger.admin.configure(auto_accept=["completion"])
    return site.open(agent="scout")


@pytest.mark.parametrize("status", [None, "accepted"])
def test_an_auto_accepted_category_supersedes_nothing_without_a_person(ledger, agent, status):
    rule = ledger.record(**PLAIN)
    first, again = (agent.record(**DONE, status=status, supersedes=[rule.id]) for _ in range(2))
    assert (first.status, again) == ("proposed", first)
    assert ledger.decision(rule.id) == rule


def test_nor_by_a_link_in_the_same_batch(ledger, agent):
    link = {
        "source": "decision:done",
        "relation": "supersedes",
        "target": ledger.record(**PLAIN).id,
    }
    with pytest.raises(Forbidden, match="an agent cannot supersede"):
        agent.batch(decisions=[DONE], links=[link])


def test_only_its_author_or_an_admin_makes_a_decision_supersede_another(team):
    old, new = team.alice.record(**PLAIN), team.alice.record(**PLAIN)
    with pytest.raises(Forbidden, match="only its author or an admin"):
        team.bob.link(new.id, "supersedes", old.id)
    team.carol.link(new.id, "supersedes", old.id)


def test_a_move_names_the_followers_that_it_would_cut_off(team):
    precedent = team.alice.record(**PLAIN)
    shared, red, _own = (
        team.alice.record(**PLAIN, follows=[precedent.id], scope=scope)
        for scope in ("org", "team:red", "private")
    )
    team.bob.record(**PLAIN, follows=[precedent.id], scope="team:blue")
    cut_off = {
        scope: {follower.id for follower in team.alice.preview_move(precedent.id, scope)}
        for scope in ("public", "team:red", "private")
    }
    assert cut_off == {"public": set(), "team:red": {shared.id}, "private": {shared.id, red.id}}
