import shutil
from pathlib import Path

import pytest

from decisis import Forbidden, NotFound, every

PLAIN = {"question": "Which queue?", "because": "Replay."}


def notes(assessments):
    return [int(assessment.note) for assessment in assessments]


def test_a_decision_carries_its_newest_twenty_and_the_rest_are_paged(team):
    ledger, id_ = team.alice, team.alice.record(**PLAIN).id
    for n in range(23):
        decision = ledger.assess(id_, "good", str(n))
    assert (notes(decision.assessments), decision.assessment_count) == ([*range(3, 23)], 23)
    assert notes(every(team.rita.assessments, id_, limit=10)) == [*range(22, -1, -1)]

    decision = ledger.unassess(id_, decision.assessments[-1].id)
    assert (notes(decision.assessments), decision.assessment_count) == ([*range(2, 22)], 22)
    assert ledger.history(id_)[-1].op == "decision_unassess"
    team.site.run("trail", "verify", "--org", team.org)

    assert ledger.erase(id_).assessment_count == 0
    assert ledger.assessments(id_).items == []
    team.site.run("trail", "verify", "--org", team.org)


def test_only_its_author_or_an_admin_removes_an_assessment(team):
    id_ = team.alice.record(**PLAIN).id
    by = {
        n: getattr(team, n).assess(id_, "bad").assessments[-1].id for n in ("alice", "bob", "agent")
    }
    for remover, author in (("alice", "bob"), ("agent", "alice"), ("rita", "bob")):
        with pytest.raises(Forbidden):
            getattr(team, remover).unassess(id_, by[author])
    for remover, author in (("carol", "bob"), ("agent", "agent"), ("alice", "alice")):
        getattr(team, remover).unassess(id_, by[author])
    assert team.alice.decisions(has="assessments").items == []
    with pytest.raises(NotFound, match="has no assessment"):
        team.carol.unassess(id_, by["bob"])


def test_a_hidden_decision_has_no_assessments_to_list_or_remove(team):
    id_ = team.alice.record(**PLAIN, scope="private").id
    [assessment] = team.alice.assess(id_, "bad").assessments
    for call in (
        lambda: team.carol.assessments(id_),
        lambda: team.carol.unassess(id_, assessment.id),
    ):
        with pytest.raises(NotFound, match="you can see no record"):
            call()


def test_an_assessment_of_format_1_can_be_removed_by_its_author(site):
    site.home.mkdir()
    shutil.copy(Path(__file__).parents[3] / "fixtures/format-1/decisis.db", site.home)
    decision = site.open(org="fernway", member="maya").decisions(has="assessments").items[0]
    assessment = decision.assessments[0]
    author = site.open(org="fernway", member=assessment.by, agent=assessment.agent)
    assert author.unassess(decision.id, assessment.id).assessments == decision.assessments[1:]
    site.run("trail", "verify", "--org", "fernway")


def test_the_command_line_lists_and_removes_them(site, ledger):
    id_ = ledger.record(**PLAIN).id
    for n in range(21):
        ledger.assess(id_, "good", str(n))
    assert "the newest 20 of 21" in site.run("show", id_)
    newest = site.run("assessments", id_, "--limit", 1).splitlines()[1].split()[0]
    site.run("unassess", id_, newest)
    assert [int(a["note"]) for a in site.json("assessments", id_)["items"]] == [*range(19, -1, -1)]
