"""The two promises of a release: programs keep working, and what was stored opens whole."""

import inspect
import json
import os
import re
import shutil
from pathlib import Path

import click
import pytest
from pydantic import BaseModel

import decisis
import decisis.plugin
import decisis.testing
from decisis import every
from decisis.client.service import Service
from decisis.interfaces.cli import cli
from decisis.interfaces.http import openapi
from decisis.interfaces.server.app import create_app
from decisis.model.trail.operations import OPERATIONS
from decisis.plugin.host import Host
from decisis_plugins.agents.mcp.tools import TOOLS

ROOT = Path(__file__).parent.parent
SURFACE = ROOT / "fixtures/public-surface.txt"
FORMATS = sorted(ROOT.glob("fixtures/format-*"))
TOKEN = "dcs_fernway_" + "0" * 48  # maya's, in those stores alone


def parameters(function):
    shown = inspect.signature(function).parameters.values()
    bare = [
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else ...)
        for p in shown
    ]
    return str(inspect.Signature(bare)).replace("=Ellipsis", "=")


def members(name, thing):
    if isinstance(thing, type) and issubclass(thing, BaseModel):
        yield from (f"{name}.{field}" for field in thing.model_fields)
    elif isinstance(thing, type):
        fields = [*getattr(thing, "__dataclass_fields__", ()), *getattr(thing, "_fields", ())]
        fields += [field for field, _ in inspect.getmembers(thing, inspect.isdatadescriptor)]
        yield from (f"{name}.{field}" for field in fields if field[0] != "_" and field != "args")
        for method, value in inspect.getmembers(thing, inspect.isfunction):
            if value.__module__.startswith("decisis") and not method.startswith(("_", "test_")):
                yield f"{name}.{method}{parameters(value)}"


def python_names():
    for module in (decisis, decisis.plugin, decisis.testing):
        for name in module.__all__:
            thing, dotted = getattr(module, name), f"{module.__name__}.{name}"
            yield dotted + (parameters(thing) if inspect.isfunction(thing) else "")
            if module is decisis or name not in decisis.__all__:
                yield from members(dotted, thing)
    yield from members("decisis.Ledger.admin", type(decisis.Ledger(None).admin))


def commands(command, words):
    """Those under capture, report and graph follow from the routes."""
    parameters = command.get_params(click.Context(command, help_option_names=[]))
    flags = {flag for p in parameters if isinstance(p, click.Option) for flag in p.opts}
    yield words
    yield from (f"{words} {flag}" for flag in flags - {"--json", "--org", "--as"})
    if isinstance(command, click.Group) and command.name not in ("capture", "report", "graph"):
        for name in command.list_commands(None):
            yield from commands(command.get_command(None, name), f"{words} {name}")


def routes():
    document = openapi.document(Host())
    schemas = document["components"]["schemas"]
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            route = f"{method.upper()} {path}"
            content = operation.get("requestBody", {}).get("content", {})
            body = content.get("application/json", {}).get("schema", {})
            body = schemas.get(body.get("$ref", "").rpartition("/")[2], body)
            query = [p["name"] for p in operation.get("parameters", ()) if p.get("in") == "query"]
            yield route
            yield from (f"{route} {name}" for name in (*query, *body.get("properties", ())))


def addresses():
    """Pages, probes and the like: all that is served outside the API."""
    app = create_app(Service(Path("unused")))
    paths = ["/metrics", *(route.path for route in app.routes)]
    return {f"page {path}" for path in paths if not path.startswith("/v1/")}


def mcp_tools():
    for name, tool in TOOLS.items():
        yield from (f"mcp {name} {field}" for field in tool.model_fields)


def variables():
    pages = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    return re.findall(r"DECISIS_[A-Z_]+[A-Z]", pages)


def signature_of(line):
    namespace = {}
    exec("def f" + re.sub(r"=(?=[,)])", "=...", line[line.index("(") :]) + ": ...", namespace)
    return inspect.signature(namespace["f"])


def takes_every_call(new, old):
    """Whether a function that has gained parameters can still be called as it once was."""
    if new.partition("(")[0] != old.partition("(")[0] or "(" not in old or "(" not in new:
        return False
    now, before = signature_of(new).parameters, signature_of(old).parameters
    places = [[p.name for p in ps.values() if p.kind < p.VAR_POSITIONAL] for ps in (now, before)]
    added = [p for p in now.values() if p.name not in before]
    return (
        places[0][: len(places[1])] == places[1]
        and all(now.get(p.name) == p for p in before.values())
        and all(p.default is ... or p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in added)
    )


@pytest.mark.parametrize(
    ("new", "works"),
    [
        ("f(a, b=, *, c=, d=)", True),
        ("f(a, b=, d=, *, c=)", True),
        ("f(a, d=, b=, *, c=)", False),
        ("f(a, b=, *, c=, d)", False),
        ("f(a, b, *, c=)", False),
        ("f(a, b=)", False),
    ],
)
def test_a_signature_may_only_gain_optional_parameters(new, works):
    assert takes_every_call(new, "f(a, b=, *, c=)") == works


def test_the_public_surface_is_what_was_promised():
    """Lines may be added, with UPDATE_SURFACE=1, and never removed."""
    now = {
        *python_names(),
        *commands(cli, "decisis"),
        *routes(),
        *variables(),
        *mcp_tools(),
        *addresses(),
    }
    promised = set(SURFACE.read_text().splitlines())
    broken = [old for old in promised - now if not any(takes_every_call(new, old) for new in now)]
    assert sorted(broken) == [], "these are kept for good"
    if os.environ.get("UPDATE_SURFACE"):
        SURFACE.write_text("".join(f"{line}\n" for line in sorted(now | promised)))
    else:
        assert sorted(now - promised) == [], "if users need these, run with UPDATE_SURFACE=1"


def within(new, old):
    """`new`, less the fields that were added since `old` was written."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {name: within(new[name], old[name]) for name in old if name in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return [within(*pair) for pair in zip(new, old, strict=True)]
    return new


def check_reads_as_it_did(site, kept):
    expected = json.loads((kept / "expected.json").read_text(encoding="utf-8"))
    for member, lists in expected.items():
        ledger = site.open(org="fernway", member=member)
        for name, items in lists.items():
            found = [item.model_dump(mode="json") for item in every(getattr(ledger, name))]
            assert within(found, items) == items
    assert site.run("trail", "export", "--org", "fernway") == (kept / "trail.jsonl").read_text(
        "utf-8"
    )
    [hit, *_] = ledger.precedents("Which queue carries order events?")
    ledger.supersede(hit.decision.id, because="It can still be written to.")
    site.run("trail", "verify", "--org", "fernway")


@pytest.mark.parametrize("kept", FORMATS, ids=lambda folder: folder.name)
def test_a_store_of_each_format_opens_whole(site, kept):
    site.home.mkdir()
    shutil.copy(kept / "decisis.db", site.home)
    assert site.open(token=TOKEN).me().name == "maya"
    check_reads_as_it_did(site, kept)


@pytest.mark.parametrize("kept", FORMATS, ids=lambda folder: folder.name)
def test_a_trail_of_each_format_replays_whole(any_site, kept):
    any_site.run("trail", "replay", kept / "trail.jsonl")
    check_reads_as_it_did(any_site, kept)


@pytest.mark.parametrize("op", OPERATIONS)
def test_each_operation_is_documented_and_in_a_kept_trail(op):
    trails = "".join(file.read_text("utf-8") for file in ROOT.glob("fixtures/format-*/trail.jsonl"))
    assert f'"op":"{op}"' in trails
    assert f"`{op}`" in (ROOT / "docs/trail.md").read_text("utf-8")
