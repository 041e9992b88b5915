"""The graph that an algorithm is given: visible, sorted and bounded."""

from itertools import pairwise

import pytest

from decisis import Invalid


def notes(ledger, count, scope="org"):
    return [ledger.create_entity(type="note", title="A note", scope=scope).id for _ in range(count)]


def chain(ledger, length):
    ids = notes(ledger, length)
    for source, target in pairwise(ids):
        ledger.link(source, "relates_to", target)
    return ids


def load(ledger, **query):
    answer = ledger.graph("neighborhood", **query)
    assert answer.truncated == (answer.truncation_reason is not None)
    nodes = [node["id"] for node in answer.result["nodes"]]
    edges = [(edge["source"], edge["target"]) for edge in answer.result["edges"]]
    assert {end for edge in edges for end in edge} <= set(nodes)
    return nodes, edges, answer.truncation_reason


@pytest.mark.parametrize(("bound", "whole"), [("max_nodes", 5), ("max_edges", 4), ("max_depth", 4)])
def test_each_bound_cuts_off_the_farthest_and_says_so(team, bound, whole):
    ids = chain(team.alice, 5)
    everything = (sorted(ids), sorted(pairwise(ids)), None)
    assert load(team.alice, root=ids[0], **{bound: whole}) == everything
    nearest = (sorted(ids[1:]), sorted(pairwise(ids[1:])), bound)
    assert load(team.alice, root=ids[-1], **{bound: whole - 1}) == nearest


def test_without_a_root_it_is_the_links_and_their_ends_within_bounds(team):
    ids = chain(team.alice, 5)
    notes(team.alice, 1)
    assert load(team.alice, max_nodes=5, max_edges=4) == (sorted(ids), sorted(pairwise(ids)), None)
    assert load(team.alice, max_edges=3)[1:] == (sorted(pairwise(ids))[:3], "max_edges")
    nodes, _, reason = load(team.alice, max_nodes=2)
    assert (len(nodes), reason) == (2, "max_nodes")


def test_links_between_the_last_nodes_are_kept(ledger):
    root, left, right = chain(ledger, 3)
    ledger.link(root, "relates_to", right)
    assert load(ledger, root=root, max_depth=1)[1:] == (
        sorted([(root, left), (root, right), (left, right)]),
        None,
    )
    assert load(ledger, root=root, max_depth=0) == ([root], [], "max_depth")


def test_a_link_that_is_in_several_scopes_counts_once(team):
    ids = chain(team.alice, 4)
    for source, target in pairwise(ids):
        for scope in ("private", "team:red"):
            team.alice.link(source, "relates_to", target, scope=scope)
    assert load(team.alice, max_edges=3)[1:] == (sorted(pairwise(ids)), None)
    assert load(team.alice, max_edges=2)[1:] == (sorted(pairwise(ids))[:2], "max_edges")


def test_a_decisions_derivations_are_told_from_those_of_other_types(ledger):
    study = ledger.create_entity(type="study", title="A trial").id
    finding = ledger.create_entity(type="finding", title="It works").id
    insight = ledger.create_entity(type="insight", title="Try things").id
    decision = ledger.record(question="Use it?", because="It works.", evidence=[finding]).id
    ledger.link(finding, "derived_from", study)
    ledger.link(insight, "derived_from", finding)

    def related(listing, record, **filters):
        return [r.id for r in listing(linked=record, relation="derived_from", **filters).items]

    assert related(ledger.decisions, finding) == [decision]
    assert related(ledger.entities, finding, type="insight") == [insight]
    assert related(ledger.decisions, study) == []
    assert ledger.decision(decision).evidence == [finding]


def test_a_session_ties_decisions_together_only_when_asked(ledger):
    session = ledger.start_session("Monday").id
    decision = ledger.record(question="Which?", because="So.").id
    assert load(ledger, root=decision) == ([decision], [], None)
    assert load(ledger, relations="during")[1] == [(decision, session)]


def test_a_misspelt_relation_is_not_an_empty_graph(ledger):
    with pytest.raises(Invalid, match="did you mean 'depends_on'"):
        load(ledger, relations=["depend_on"])


def test_the_links_of_a_plugin_that_is_off_are_still_walked(team):
    source, target = notes(team.alice, 2)
    team.alice.link(source, "annotates", target)
    team.carol.configure_plugin("notes", enabled=False)
    assert load(team.alice, relations="annotates")[1] == [(source, target)]


def test_hidden_records_neither_join_a_graph_nor_use_up_its_bounds(team):
    left, right = chain(team.alice, 2), chain(team.alice, 2)
    queries = [{"max_nodes": 4, "max_edges": 2}, {"root": left[0], "max_edges": 1, "max_depth": 1}]
    before = [load(team.alice, **query) for query in queries]
    for bridge in notes(team.bob, 3, "team:blue"):
        team.bob.link(left[0], "relates_to", bridge)
        team.bob.link(bridge, "relates_to", right[0], scope="org")
    assert [load(team.alice, **query) for query in queries] == before
    assert [reason for _, _, reason in before] == [None, None]
    assert len(team.bob.graph("clusters").result["clusters"]) == 1
    with pytest.raises(Invalid, match="root: you can see no record"):
        load(team.alice, root=bridge)


def test_a_teammate_sees_no_private_decision(team):
    (shared,) = notes(team.alice, 1, "team:red")
    ours, mine = (
        team.alice.record(question="Which?", because="So.", evidence=[shared], scope=scope).id
        for scope in ("team:red", "private")
    )
    assert load(team.ruth, root=shared) == ([ours, shared], [(ours, shared)], None)
    assert mine in load(team.alice, root=shared)[0]


def test_the_public_sees_no_team_or_private_link_between_public_records(team):
    first, *others = notes(team.alice, 5, "public")
    for other, scope in zip(others, ("public", "org", "team:red", "private"), strict=True):
        team.alice.link(first, "relates_to", other, scope=scope)
    assert load(team.outsider)[1] == load(team.outsider, root=first)[1] == [(first, others[0])]
    assert len(load(team.alice)[1]) == 4


def test_a_graph_past_the_limit_is_refused(ledger):
    with pytest.raises(Invalid, match=r"max_nodes.*50000"):
        load(ledger, max_nodes=50_001)
