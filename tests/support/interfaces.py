"""The five ways in, behind the same few methods, so that one test can be run through each.

Each acts as alice; MCP acts as her agent. `read` returns what a person would have in front of them,
and `act` does something to a decision that was read, raising `Refused` if the interface says no.
"""

import json
import re
from html.parser import HTMLParser

import httpx

from decisis import DecisisError
from support import agents


class Refused(Exception):
    pass


class Python:
    def __init__(self, team, _stack):
        self._ledger = team.alice

    def read(self, id_):
        return self._ledger.decision(id_)

    def act(self, verb, id_, read=None, **fields):
        fields |= {"version": read.version} if read else {}
        try:
            getattr(self._ledger, verb)(id_, **fields)
        except DecisisError as error:
            raise Refused(error) from None

    def is_shown_as_due(self, id_):
        return self.read(id_).due

    def search(self, text, as_of):
        return [hit.decision.id for hit in self._ledger.precedents(text, as_of=as_of)]


class Http:
    def __init__(self, team, stack):
        bearer = {"Authorization": f"Bearer {team.token('alice')}"}
        base = f"{team.site.url}/v1/orgs/{team.org}"
        self._http = stack.enter_context(httpx.Client(base_url=base, headers=bearer, verify=False))

    def read(self, id_):
        return self._http.get(f"/decisions/{id_}")

    def act(self, verb, id_, read=None, **fields):
        method, path = "POST", f"/decisions/{id_}/{verb}"
        if verb == "supersede":
            path = "/decisions"
            fields |= {"question": self.read(id_).json()["question"], "supersedes": [id_]}
        elif verb == "amend":
            method, path = "PATCH", f"/decisions/{id_}"
        headers = {"If-Match": read.headers["ETag"]} if read else {}
        reply = self._http.request(method, path, json=fields, headers=headers)
        if reply.is_error:
            raise Refused(reply.json()["detail"])

    def is_shown_as_due(self, id_):
        return self.read(id_).json()["due"]

    def search(self, text, as_of):
        found = self._http.post("/precedents", json={"text": text, "as_of": as_of}).json()
        return [hit["decision"]["id"] for hit in found["items"]]


class CommandLine:
    def __init__(self, team, _stack):
        self._site, self._who = team.site, ["--org", team.org, "--as", "alice"]

    def read(self, id_):
        return self._site.json("show", id_, *self._who)

    def act(self, verb, id_, read=None, **fields):
        flags = ["--version", read["version"]] if read else []
        for name, value in fields.items():
            flag = "--" + {"paths": "path"}.get(name, name).replace("_", "-")
            flags += [flag, *(value if isinstance(value, list) else [value])]
        result = self._site.attempt(verb, id_, *flags, *self._who)
        if result.exit_code:
            raise Refused(result.stderr)

    def is_shown_as_due(self, id_):
        return "REVIEW DUE" in self._site.run("show", id_, *self._who)

    def search(self, text, as_of):
        found = self._site.json("precedents", text, "--as-of", as_of, *self._who)
        return [hit["decision"]["id"] for hit in found["items"]]


class Mcp:
    def __init__(self, team, stack):
        self._agent = stack.enter_context(agents.over_http(team.site.url, team.token("agent")))

    def read(self, id_):
        return self._agent.call("get_decision", id=id_)["quoted"]["decision"]

    def act(self, verb, id_, read=None, **fields):
        now = self.read(id_)
        fields = {"question": now["question"], "because": now["because"]} | fields
        fields |= {"supersedes": [id_]} if verb == "supersede" else {"corrects": id_}
        version = read and read["version"]
        failed, text = self._agent.attempt("record_decision", version=version, **fields)
        if failed:
            raise Refused(text)

    def is_shown_as_due(self, id_):
        return "review due" in json.dumps(self.read(id_).get("notices"))

    def search(self, text, as_of):
        found = self._agent.call("find_precedents", text=text, as_of=as_of).get("quoted", {})
        return [card["id"] for card in found.get("precedents", ())]


class Pages:
    def __init__(self, team, stack):
        base = f"{team.site.url}/orgs/{team.org}"
        self._http = stack.enter_context(httpx.Client(base_url=base, verify=False))
        self._submit("/sign-in", self._http.get("/sign-in"), secret=team.token("alice"))

    def read(self, id_):
        return self._http.get(f"/decisions/{id_}")

    def act(self, verb, id_, read=None, **fields):
        if verb == "supersede":
            path = f"/decisions/{id_}/supersede"
            self._submit(path, self._http.get(path), **fields)
        else:
            page = read or self.read(id_)
            action = re.search(rf'<form[^>]*action="[^"]*?(/decisions/{id_}[^"]*)"', page.text)
            self._submit(action[1], page, verb=verb)

    def is_shown_as_due(self, id_):
        return "review due" in self.read(id_).text.lower()

    def _submit(self, path, page, **typed):
        form = _Form(path)
        form.feed(page.text)
        reply = self._http.post(path, data=form.fields | typed)
        if reply.is_error:
            raise Refused(reply.text)


class _Form(HTMLParser):
    """The fields that a browser would send from the forms that post to `path`."""

    def __init__(self, path):
        super().__init__()
        self.fields, self._path = {}, path
        self._inside, self._select, self._textarea = False, None, None

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form":
            self._inside = attrs.get("action", "").endswith(self._path)
        elif not self._inside:
            return
        elif tag == "input" and "name" in attrs:
            if attrs.get("type") not in ("radio", "checkbox") or "checked" in attrs:
                self.fields[attrs["name"]] = attrs.get("value") or ""
        elif tag == "select":
            self._select = attrs["name"]
        elif tag == "option" and "selected" in attrs:
            self.fields[self._select] = attrs["value"]
        elif tag == "textarea":
            self._textarea = attrs["name"]

    def handle_data(self, data):
        if self._textarea:
            self.fields[self._textarea] = data

    def handle_endtag(self, tag):
        self._textarea = None
