"""A source's name is the same in every clone, however its remote is spelled."""

import pytest

from decisis.plugin import Source
from support.git import Clone

REMOTES = {
    "acme/shop": ["git@example.com:Acme/shop.git", "https://ann@example.com/acme/shop/"],
    "acme/pay/shop": [
        "https://dev.azure.com/acme/Pay/_git/shop",
        "https://acme@dev.azure.com/acme/pay/_git/shop",
        "git@ssh.dev.azure.com:v3/acme/pay/shop",
        "ssh://git@ssh.dev.azure.com:22/v3/acme/pay/shop",
        "https://acme.visualstudio.com/pay/_git/shop",
        "https://acme.visualstudio.com/DefaultCollection/pay/_git/shop",
        "acme@vs-ssh.visualstudio.com:v3/acme/pay/shop",
    ],
    "my-acme/pay/shop": ["https://my-acme.visualstudio.com/pay/_git/shop"],
    "pay/shop": [
        "https://example.com/scm/PAY/shop.git",
        "https://ann@example.com/bitbucket/scm/pay/shop.git",
        "ssh://git@example.com:7999/pay/shop.git",
    ],
}


@pytest.fixture
def ann(tmp_path):
    return Clone.new(tmp_path / "ann")


@pytest.mark.parametrize("name", REMOTES)
def test_every_spelling_of_a_remote_gives_one_name(ann, name):
    for remote in REMOTES[name]:
        ann.git("config", "remote.origin.url", remote)
        assert Source(ann.folder).name == name, remote


def test_a_name_that_the_store_has_keys_under_is_kept(ann, ledger):
    ann.git("config", "remote.origin.url", "git@ssh.dev.azure.com:v3/acme/pay/shop")
    assert Source(ann.folder, ledger=ledger).name == "acme/pay/shop"
    ledger.record(question="Q?", because="B.", key="acme/pay/_git/shop/docs/0001-q.md")
    assert Source(ann.folder, ledger=ledger).name == "acme/pay/_git/shop"
