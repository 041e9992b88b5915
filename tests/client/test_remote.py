"""The client, behind a proxy that loses replies and refuses requests as it is told to."""

import socket
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import httpx
import pytest

import decisis
from decisis.client import remote
from support.sites import Site

DRAFT = {"question": "Which queue?", "because": "We need replay."}
LOSE = "pass the request on, and lose the reply"


class Relay(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.paths.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault in (None, LOSE):
            headers = dict(self.headers)
            real = self.server.upstream.request(
                self.command, self.path, headers=headers, content=body
            )
        if fault != LOSE:
            status, headers, text = (
                (*fault, b"<html>") if fault else (real.status_code, {}, real.content)
            )
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text)

    do_GET = do_POST = do_DELETE = relay

    def log_message(self, *_):
        """Keep quiet."""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("client") / "home") as site:
        yield site


@pytest.fixture
def proxy(served):
    org = served.org()
    served.run("admin", "member", "add", org, "alice")
    with (
        HTTPServer(("127.0.0.1", 0), Relay) as proxy,
        httpx.Client(base_url=served.url) as upstream,
    ):
        proxy.upstream, proxy.faults, proxy.paths = upstream, [], []
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        url, token = f"http://127.0.0.1:{proxy.server_port}", served.token(org, "alice")
        with decisis.connect(url, token=token) as proxy.ledger:
            yield proxy
        proxy.shutdown()


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(remote, "time", SimpleNamespace(sleep=taken.append))
    return taken


def test_a_write_whose_reply_is_lost_is_made_once(proxy):
    proxy.faults += [LOSE, (502, {}), LOSE, (504, {})]
    first = proxy.ledger.record(**DRAFT)
    assert proxy.ledger.decisions().items == [first]
    assert proxy.ledger.record(**DRAFT).id != first.id


def test_pauses_grow_until_it_gives_up_and_says_that_the_write_is_in_doubt(proxy, pauses):
    proxy.faults += [LOSE] * 6
    with pytest.raises(decisis.Unavailable, match="may have been made"):
        proxy.ledger.record(**DRAFT)
    assert len(pauses) == 5
    assert all(2**n / 8 <= pause <= 2**n / 4 for n, pause in enumerate(pauses))
    assert len(proxy.ledger.decisions().items) == 1


def test_it_waits_as_long_as_it_is_told_to(proxy, pauses):
    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=50), usegmt=True)
    proxy.faults += [(429, {"Retry-After": text}) for text in ("7", soon, "soon")]
    assert proxy.ledger.me().name == "alice"
    assert pauses[0] == 7
    assert pauses[2] <= 1 < pauses[1] <= 50


def test_a_long_wait_is_left_to_the_caller(proxy, pauses):
    proxy.faults.append((429, {"Retry-After": "3600"}))
    with pytest.raises(decisis.RateLimited) as refused:
        proxy.ledger.record(**DRAFT)
    assert (refused.value.retry_after, pauses) == (3600, [])


@pytest.mark.parametrize(
    ("fault", "error", "said"),
    [
        ((500, {}), decisis.DecisisError, "answered 500"),
        ((404, {}), decisis.NotFound, "answered 404"),
        ((200, {}), decisis.Unavailable, "does not answer as Decisis"),
        ((308, {"Location": "/moved"}), decisis.DecisisError, "pointing to '/moved'"),
    ],
)
def test_an_answer_that_is_not_the_servers_is_explained_and_not_retried(proxy, fault, error, said):
    proxy.faults.append(fault)
    with pytest.raises(error, match=said):
        proxy.ledger.me()
    assert len(proxy.paths) == 1


def test_a_server_that_is_not_there_has_written_nothing(pauses):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        with decisis.connect(url, retries=2) as ledger, pytest.raises(decisis.Unavailable) as lost:
            ledger.record(**DRAFT)
    assert "cannot be reached" in str(lost.value)
    assert "may have been made" not in str(lost.value)
    assert len(pauses) == 2


def test_what_is_too_large_is_not_sent(proxy):
    with pytest.raises(decisis.TooLarge, match="1 MiB"):
        proxy.ledger.record(**DRAFT, rejected=[f"{n}{'x' * 99_000}" for n in range(11)])
    with pytest.raises(decisis.TooLarge, match="filters"):
        proxy.ledger.decisions(option="x" * 99_000)
    assert proxy.paths == []


def test_a_name_cannot_lead_to_another_route(proxy):
    with pytest.raises(decisis.NotFound):
        proxy.ledger.admin.revoke_token("..")
    assert proxy.paths[0].partition("?")[0].endswith("/tokens/%2E%2E")


@pytest.mark.parametrize(
    "url", ["localhost:8000", "", "ftp://host", "http://me:pw@host", "http://h?x"]
)
def test_an_address_must_be_one(url):
    with pytest.raises(decisis.Invalid, match="must look like"):
        decisis.connect(url)


def test_only_a_token_is_sent_as_one(served):
    with pytest.raises(decisis.Unauthorized):
        decisis.connect(served.url, org="acme", token="hunter2\r\nX: y")
