"""Any plugin's reports and graph algorithms, as a form and a rendering made from its models."""

from collections.abc import Callable
from typing import Any

from decisis.interfaces.web import drawing, forms, json_layout, titles
from decisis.interfaces.web.context import REFUSALS, Page, RequestContext
from decisis.model.base import did_you_mean, quoted
from decisis.model.errors import NotFound
from decisis.model.graph import Edge
from decisis.model.plugin_info import Offering


def index(visit: RequestContext) -> Page:
    plugins = [p for p in visit.ledger.plugins() if p.enabled and (p.reports or p.algorithms)]
    return Page("offerings.html", {"plugins": plugins})


def report(visit: RequestContext) -> Page:
    def run(name: str, parameters: dict[str, Any]) -> dict[str, Any]:
        return {"result": visit.ledger.report(name, **parameters)}

    return _offering(visit, "reports", run)


def algorithm(visit: RequestContext) -> Page:
    def run(name: str, parameters: dict[str, Any]) -> dict[str, Any]:
        answer = visit.ledger.graph(name, **parameters)
        return {"result": answer.result, "cut": answer.truncation_reason}

    return _offering(visit, "algorithms", run)


def offered(visit: RequestContext, kind: str) -> dict[str, Offering]:
    """The `reports` or the `algorithms` of the plugins that are on."""
    plugins = (plugin for plugin in visit.ledger.plugins() if plugin.enabled)
    return {offering.name: offering for plugin in plugins for offering in getattr(plugin, kind)}


def _offering(
    visit: RequestContext, kind: str, run: Callable[[str, dict[str, Any]], dict[str, Any]]
) -> Page:
    name, known = visit.path["name"], offered(visit, kind)
    if name not in known:
        raise NotFound(f"no plugin that is on offers {quoted(name)}; {did_you_mean(name, known)}")
    offering = known[name]
    controls = forms.controls(offering.parameters)
    shown: dict[str, Any] = {"offering": offering, "controls": controls, "fields": visit.query}
    shown |= {"result": None, "cut": None, "error": None}
    if not visit.query and any(control.required for control in controls):
        return Page("offering.html", shown)
    try:
        shown |= run(name, forms.read(controls, visit.query))
    except REFUSALS as error:
        status = error.status if visit.query else 200  # it wants one of several parameters
        return Page("offering.html", shown | {"error": str(error)}, status)
    return Page("offering.html", shown | _laid_out(visit, offering, shown["result"]))


def _laid_out(visit: RequestContext, offering: Offering, result: dict[str, Any]) -> dict[str, Any]:
    records = titles.look_up(visit.ledger, titles.ids_in(result))
    tidy = json_layout.tidied(result, records)
    parts = (
        dict(tidy) if isinstance(tidy, dict) and not titles.is_record(tidy) else {"record": tidy}
    )
    declared = (offering.result or {}).get("properties", {})
    return {
        "records": records,
        "drawing": _drawn(result),
        "is_cut": parts.pop("truncated") if isinstance(parts.get("truncated"), bool) else False,
        "result": {name: part for name, part in parts.items() if isinstance(part, dict | list)},
        "figures": {
            name: part for name, part in parts.items() if isinstance(part, str | float | int)
        },
        "described": {name: part.get("description") for name, part in declared.items()},
    }


def _drawn(result: dict[str, Any]) -> drawing.Drawing | None:
    """A result that has `nodes` and `edges` is drawn, if it is small enough to read."""
    try:
        boxes = [drawing.Box(n["id"], n["type"], n["title"], n["status"]) for n in result["nodes"]]
        edges = [Edge(e["source"], e["relation"], e["target"]) for e in result["edges"]]
    except (KeyError, TypeError):
        return None
    is_legible = 0 < len(boxes) <= drawing.MOST_NODES and len(edges) <= drawing.MOST_EDGES
    return drawing.draw(boxes, edges) if is_legible else None
