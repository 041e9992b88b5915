"""Your tokens; and for admins, the members, the teams, the org's settings and its plugins."""

from collections.abc import Callable
from typing import Any

from decisis.client.ledger import Ledger
from decisis.interfaces.web import forms
from decisis.interfaces.web.context import REFUSALS, Fields, Page, Redirect, RequestContext
from decisis.ledger.plugins.configuration import json_schema
from decisis.model.errors import Forbidden, Invalid, NotFound
from decisis.model.orgs import OrgSettings
from decisis.model.schemas import Schema

SECTIONS = ("tokens", "members", "teams", "org", "plugins")
ROLES = ("member", "reader", "admin")


def show(visit: RequestContext) -> Page:
    return _page(visit, _section(visit))


def submit(visit: RequestContext) -> Page | Redirect:
    section, action = _section(visit), visit.form.one("action")
    try:
        if action not in _ACTIONS:
            raise Invalid("action: this page has no such form; open it again")
        made = _ACTIONS[action](visit.ledger, visit.form)
    except REFUSALS as error:
        return _page(visit, section, error.status, error=str(error))
    if action in ("create_token", "invite"):  # a secret is shown once, and kept out of addresses
        visit.form.clear()
        return _page(visit, section, made=made)
    return Redirect(visit.url(f"/settings/{section}", done="saved"))


def _section(visit: RequestContext) -> str:
    visit.must_be_signed_in()
    section = visit.path["section"]
    if section not in SECTIONS:
        raise NotFound("there is no such page")
    if section not in _sections_for(visit):
        raise Forbidden("only an admin can open this page")
    return section


def _sections_for(visit: RequestContext) -> tuple[str, ...]:
    return SECTIONS if visit.me.role == "admin" and not visit.me.agent else SECTIONS[:1]


def _page(visit: RequestContext, section: str, status: int = 200, **outcome: Any) -> Page:
    shown: dict[str, Any] = {"section": section, "sections": _sections_for(visit)}
    shown |= {"fields": visit.form, "error": None, "made": None, "saved": "done" in visit.query}
    return Page(f"settings/{section}.html", shown | _contents(visit, section) | outcome, status)


def _contents(visit: RequestContext, section: str) -> dict[str, Any]:
    admin = visit.ledger.admin
    if section == "tokens":
        return {"tokens": admin.tokens()}
    if section == "members":
        people = {"members": admin.members(), "invitations": admin.invitations()}
        return people | {"teams": [team.name for team in admin.teams()], "roles": ROLES}
    if section == "teams":
        return {"teams": admin.teams()}
    if section == "org":
        return {
            "choices": _form(visit, None, json_schema(OrgSettings), admin.settings().model_dump())
        }
    plugins = visit.ledger.plugins()
    return {"plugins": [(p, _form(visit, p.name, p.settings_schema, p.settings)) for p in plugins]}


def _form(
    visit: RequestContext, plugin: str | None, schema: Schema | None, values: dict[str, Any]
) -> dict[str, Any]:
    """A form's controls, with the stored values or else with what was just refused."""
    controls = forms.controls(schema or {})
    was_sent = visit.form.one("action").startswith("configure")
    is_refused = was_sent and visit.form.one("plugin") == (plugin or "")
    fields = visit.form if is_refused else forms.filled(controls, values)
    return {"controls": controls, "fields": fields}


def _configure_org(ledger: Ledger, form: Fields) -> object:
    defaults = dict(OrgSettings())
    changes = forms.read(forms.controls(json_schema(OrgSettings)), form)
    return ledger.admin.configure(**defaults | changes)


def _configure_plugin(ledger: Ledger, form: Fields) -> object:
    name = form.one("plugin")
    schema = next((p.settings_schema for p in ledger.plugins() if p.name == name), None)
    controls = forms.controls(schema or {})
    blank = dict.fromkeys(control.name for control in controls)  # null restores a default
    return ledger.configure_plugin(name, settings=blank | forms.read(controls, form))


def _person(form: Fields) -> dict[str, Any]:
    return {"role": form.one("role"), "teams": form.split("teams")}


_ACTIONS: dict[str, Callable[[Ledger, Fields], object]] = {
    "create_token": lambda ledger, form: ledger.admin.create_token(
        read_only="read_only" in form, **form.given("name", "agent", "expires_at")
    ),
    "revoke_token": lambda ledger, form: ledger.admin.revoke_token(form.one("id")),
    "invite": lambda ledger, form: ledger.admin.invite(form.one("name"), **_person(form)),
    "withdraw": lambda ledger, form: ledger.admin.withdraw_invitation(form.one("member")),
    "change_member": lambda ledger, form: ledger.admin.change_member(
        form.one("member"), **_person(form)
    ),
    "remove_member": lambda ledger, form: ledger.admin.remove_member(form.one("member")),
    "create_team": lambda ledger, form: ledger.admin.create_team(form.one("name")),
    "remove_team": lambda ledger, form: ledger.admin.remove_team(form.one("team")),
    "switch_plugin": lambda ledger, form: ledger.configure_plugin(
        form.one("plugin"), enabled="on" in form
    ),
    "configure_org": _configure_org,
    "configure_plugin": _configure_plugin,
}
