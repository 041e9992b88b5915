"""On SQLite, a batch is checked and sealed before it takes the lock that all orgs share."""

from types import SimpleNamespace

import httpx
import pytest

import decisis
from decisis import Conflict, Unauthorized
from decisis.plugin import Rule, hookimpl
from decisis.store.accounts import receipts
from decisis.store.db import engine

WORDS = {"question": "Which queue?", "because": "We need replay."}
BATCH = [WORDS | {"key": f"k{n}", "evidence": [f"https://example.com/{n}"]} for n in range(3)]


@pytest.fixture(params=["embedded", "served"])
def sending(request, site, monkeypatch):
    """Sends BATCH as a member of `org`, and calls `meanwhile` when its last decision is checked."""
    monkeypatch.setattr(engine, "BUSY_SECONDS", 1)
    to_do, checked = [], []

    def check(ledger, act):
        if act.entity == "decision" and act.data.get("key") == "k2":
            checked.append(act.id)
            if to_do:
                to_do.pop()()
            ledger.decisions()

    site.plugins = {"guard": SimpleNamespace(register_rules=hookimpl(lambda: [Rule("r", check)]))}
    org = site.org()
    site.run("admin", "member", "add", org, "alice")
    token = site.token(org, "alice")
    ledger = site.open(token=token)
    if request.param == "served":
        ledger = site.enter_context(decisis.connect(site.url, token=token))

    def send(meanwhile):
        to_do.append(meanwhile)
        return ledger.batch(decisions=BATCH).decisions

    return SimpleNamespace(send=send, org=org, token=token, checked=checked)


def test_another_org_writes_while_it_is_checked(site, sending):
    other = site.open()
    assert len(sending.send(lambda: other.record(**WORDS))) == 3
    assert (len(other.decisions().items), len(sending.checked)) == (1, 1)


def test_it_is_run_again_if_its_own_org_was_written_to(site, sending):
    same, first = site.open(token=sending.token), []
    written = sending.send(lambda: first.append(same.record(**BATCH[0])))
    assert written[0] == first[0]
    assert (len(same.decisions().items), len(sending.checked)) == (3, 2)
    site.run("trail", "verify", "--org", sending.org)


def test_a_key_that_was_taken_meanwhile_refuses_it_whole(site, sending):
    same = site.open(token=sending.token)
    with pytest.raises(Conflict, match=r"decisions\.1"):
        sending.send(lambda: same.record(**WORDS, key="k1"))
    assert len(same.decisions().items) == 1


def test_a_token_that_was_revoked_meanwhile_writes_nothing(site, sending):
    [token] = site.open(token=sending.token).admin.tokens()
    same = site.open(token=site.token(sending.org, "alice"))
    with pytest.raises(Unauthorized):
        sending.send(lambda: same.admin.revoke_token(token.id))
    assert same.decisions().items == []


def test_of_two_requests_with_one_key_the_second_is_answered_as_the_first(site):
    """Neither writes a record, so only the receipt shows that the other has been."""
    to_do = []
    org = site.org()
    site.run("admin", "member", "add", org, "alice")
    headers = {"Authorization": f"Bearer {site.token(org, 'alice')}"}

    def post(key):
        url, keyed = f"{site.url}/v1/orgs/{org}/batch", headers | {"Idempotency-Key": key}
        return httpx.post(url, json={"decisions": BATCH}, headers=keyed).raise_for_status()

    post("first")

    def keep(writer, keep=receipts.keep, **receipt):
        if to_do:
            to_do.pop()()
        keep(writer, **receipt)

    to_do.append(lambda: post("again"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(receipts, "keep", keep)
        assert post("again").headers["Idempotent-Replayed"] == "true"
