"""`/mcp` keeps to the protocol's rules for HTTP."""

import httpx
import pytest


@pytest.fixture
def post(site):
    org = site.org()
    site.run("admin", "member", "add", org, "ann")
    sent = {
        "Authorization": f"Bearer {site.token(org, 'ann')}",
        "Accept": "application/json, text/event-stream",
    }
    with httpx.Client(base_url=site.url, headers=sent, verify=False) as http:  # no TLS to load
        yield lambda method, params, **headers: http.post(
            "/mcp",
            json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params},
            headers=headers,
        )


def test_only_the_servers_own_origin_and_the_listed_ones_may_call(site, post, monkeypatch):
    monkeypatch.setenv("DECISIS_CORS_ORIGINS", "https://a.example, https://App.example/")
    assert post("ping", {}).status_code == 200
    for origin in (site.url, "https://app.example"):
        assert post("ping", {}, Origin=origin).status_code == 200
    for origin in ("https://other.example", "http://app.example", f"{site.url}.example", "null"):
        assert post("ping", {}, Origin=origin).status_code == 403


def test_an_unknown_tool_is_a_protocol_error(post):
    error = post("tools/call", {"name": "find_precedent", "arguments": {}}).json()["error"]
    assert error["code"] == -32602
    assert "did you mean 'find_precedents'" in error["message"]
