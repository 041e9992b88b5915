"""The form that records a decision, or supersedes one."""

from contextlib import suppress
from typing import Any

from decisis.interfaces.web import titles
from decisis.interfaces.web.context import REFUSALS, Fields, Page, Redirect, RequestContext
from decisis.interfaces.web.views.home import CATEGORIES
from decisis.ledger.records import inheritance
from decisis.model.decisions import Decision
from decisis.model.errors import DecisisError, Forbidden, Invalid
from decisis.model.scopes import PRIVATE, covers

SIMILAR = 4
_AS_TYPED = ("question", "chosen", "because", "body", "category", "scope", "status", "subject")


def show(visit: RequestContext) -> Page:
    old = _replaced(visit)
    if not visit.me.writable_scopes:
        raise Forbidden("you can read here, but not record; ask an admin, or use another token")
    fields = Fields(visit.query)
    if old:
        kept = inheritance.content_from([old]) | {"question": old.question, "scope": old.scope}
        kept |= {"tags": ", ".join(kept["tags"]), "paths": "\n".join(kept["paths"])}
        fields = Fields({name: [value] for name, value in kept.items() if value} | fields)
    return _form(visit, fields, old)


def submit(visit: RequestContext) -> Page | Redirect:
    old, form = _replaced(visit), visit.form
    draft: dict[str, Any] = {name: form.split(name) for name in ("rejected", "evidence", "paths")}
    draft["subject"] = None  # stated, or a successor would inherit one that was deleted here
    draft |= form.given(*_AS_TYPED, "decided_at")
    draft |= {"tags": form.split("tags", ","), "follows": form.split("follows")}
    try:
        recorded = visit.ledger.record(**draft, supersedes=[old.id] if old else [])
    except REFUSALS as error:
        return _form(visit, form, old, error)
    return Redirect(visit.url(titles.path(recorded.id)))


def precedents(visit: RequestContext) -> Page:
    """The part of the form that changes as one types. A POST keeps a draft out of proxies' logs."""
    return Page("similar.html", _similar(visit, visit.form, visit.form.one("replaces")))


def _replaced(visit: RequestContext) -> Decision | None:
    visit.must_be_signed_in()
    return visit.ledger.decision(visit.path["id"]) if "id" in visit.path else None


def _form(
    visit: RequestContext, fields: Fields, old: Decision | None, error: DecisisError | None = None
) -> Page:
    scopes = visit.me.writable_scopes
    if old and old.scope != PRIVATE:  # offer only what the ledger will not refuse
        scopes = [scope for scope in scopes if covers(scope, old.scope)]
    shown = {"fields": fields, "old": old, "scopes": scopes, "categories": CATEGORIES}
    shown |= _similar(visit, fields, old.id if old else None)
    return Page(
        "record.html", shown | {"error": error and str(error)}, error.status if error else 200
    )


def _similar(visit: RequestContext, fields: Fields, replaced: str | None) -> dict[str, Any]:
    """Precedents for the draft. Those that it follows stay, whatever is typed afterwards."""
    text = " ".join(fields.one(name)[:500] for name in ("question", "chosen")).strip()
    hits, followed = [], titles.Records()
    with suppress(Invalid):  # the form itself says what is wrong with the draft
        hits = visit.ledger.precedents(text, limit=SIMILAR + 1) if text else []
        followed = titles.look_up(visit.ledger, fields.split("follows"))
    hits = [hit for hit in hits if hit.decision.id != replaced][:SIMILAR]
    offered = {hit.decision.id for hit in hits}
    kept = [d for d in followed.values() if isinstance(d, Decision) and d.id not in offered]
    return {"hits": hits, "followed": followed, "kept": kept, "has_text": bool(text)}
