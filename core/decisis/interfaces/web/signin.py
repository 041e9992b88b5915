"""Signing in with a token, an invitation or a one-time link; and signing out."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from decisis.client.service import Service
from decisis.interfaces.web.context import Page, Redirect, RequestContext, url, within
from decisis.model import tokens
from decisis.model.errors import NotFound, Unauthorized
from decisis.model.scopes import Caller

LINK_LASTS = timedelta(hours=12)
FROM_A_LINK = "browser, by sign-in link"
"""The name of a token that no one has seen: only the cookie holds it, so signing out ends it."""


def one_time_link(service: Service, base_url: str, org: str, member: str) -> str:
    """An address that signs `member` in, once. It is for the operator to make."""
    admin = service.ledger(Caller(org, operator=True)).admin
    if member not in (known.name for known in admin.members()):
        raise NotFound(f"{member} is not a member of {org}")
    invitation = admin.invite(member, expires_at=datetime.now(UTC) + LINK_LASTS)
    return base_url.rstrip("/") + url(org, "/sign-in", link=invitation.code)


def show(visit: RequestContext) -> Page:
    """Opening a link does not use it up, since a chat program opens links to preview them."""
    return Page("sign_in.html", {"fields": visit.query, "error": None})


def submitter(service: Service) -> Callable[[RequestContext], Page | Redirect]:
    """A token or an invitation names its own org, which need not be the page's."""

    def submit(visit: RequestContext) -> Page | Redirect:
        try:
            return _sign_in(service, visit)
        except Unauthorized as error:
            visit.form.pop("link", None)
            return Page("sign_in.html", {"fields": visit.form, "error": str(error)}, error.status)

    return submit


def _sign_in(service: Service, visit: RequestContext) -> Page | Redirect:
    secret = visit.form.one("link") or visit.form.one("secret")
    if tokens.PATTERN.fullmatch(secret):
        org = service.ledger(Caller(tokens.org_of(secret), token=secret)).me().org
        return Redirect(within(org, visit.form.one("next")) or url(org), token=secret)
    try:
        org = tokens.org_invited_to(secret)
    except Unauthorized:
        raise Unauthorized("that is neither a token nor an invitation; paste all of it") from None
    admin = service.ledger(Caller(org)).admin
    if "link" in visit.form:
        return Redirect(url(org), token=admin.redeem(secret, name=FROM_A_LINK).token)
    new = admin.redeem(secret, name="first token")
    return Page("welcome.html", {"new": new, "home": url(org), "joined": org}, token=new.token)


def sign_out(visit: RequestContext) -> Redirect:
    held = visit.ledger.admin.tokens() if visit.me.name else []
    if any(token.current and token.name == FROM_A_LINK for token in held):
        visit.ledger.admin.revoke_token("current")
    return Redirect(visit.url("/sign-in"), token="")
