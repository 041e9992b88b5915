import httpx
import pytest

from decisis.model import limits


def plans(first, last):
    return [
        {"question": "Which plan?", "because": "Weekly.", "key": f"c{n}"}
        | {"supersedes": [f"decision:c{n - 1}"] * (n > 0)}
        for n in range(first, last)
    ]


def test_a_long_chain_is_whole(team):
    ids = [decision.id for decision in team.alice.batch(decisions=plans(0, 210)).decisions]
    for start in (ids[0], ids[100], ids[-1]):
        assert [decision.id for decision in team.alice.chain(start)] == ids
        assert [decision.id for decision in team.alice.latest(start)] == ids[-1:]


def test_a_proposal_has_replaced_nothing_yet(ledger):
    old, new = ledger.batch(decisions=plans(0, 2)).decisions
    proposal = ledger.supersede(new.id, because="Perhaps.", status="proposed")
    assert [decision.id for decision in ledger.chain(old.id)] == [old.id, new.id]
    assert [decision.id for decision in ledger.latest(old.id)] == [new.id]
    assert [decision.id for decision in ledger.chain(proposal.id)] == [old.id, new.id, proposal.id]


@pytest.mark.parametrize("shared_site", ["http"], indirect=True)
def test_a_chain_longer_than_a_page_says_so_and_names_the_ruling_in_force(team):
    size = limits.CHAIN_ITEMS
    first = team.alice.batch(decisions=plans(0, size)).decisions[0]
    [last] = team.alice.batch(decisions=plans(size, size + 1)).decisions
    assert [d.key for d in team.alice.chain(first.id)] == [f"c{n}" for n in range(size + 1)]

    url = f"{team.site.url}/v1/orgs/{team.org}/decisions/{first.id}/chain"
    headers = {"Authorization": f"Bearer {team.token('alice')}"}
    page = httpx.get(url, params={"limit": 2}, headers=headers).json()
    assert (len(page["items"]), page["latest"]) == (2, [last.id])
    assert page["next_cursor"]
    assert httpx.get(url, params={"cursor": "other"}, headers=headers).status_code == 422
