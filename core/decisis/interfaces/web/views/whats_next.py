"""What's next: the approval inbox, the decisions that are due an assessment, and the briefing."""

from decisis.interfaces.web import titles
from decisis.interfaces.web.context import Page, Redirect, RequestContext
from decisis.interfaces.web.views.actions import offered
from decisis.model.errors import Invalid

BRIEFING = "whats-next"
INBOX, ASSESSED_AT_ONCE = 20, 3


def show(visit: RequestContext) -> Page:
    """The inbox is the ledger's own, so it stays when the plugin behind the briefing is off."""
    visit.must_be_signed_in()
    ledger = visit.ledger
    inbox = ledger.decisions(status="proposed", limit=INBOX, **visit.query.given("cursor"))
    to_assess = ledger.decisions(assessment_due=True, limit=ASSESSED_AT_ONCE).items
    briefing = ledger.report(BRIEFING, limit=5) if BRIEFING in offered(visit, "reports") else {}
    replaced = (id_ for proposal in inbox.items for id_ in proposal.supersedes)
    shown = {"inbox": inbox, "to_assess": to_assess, "briefing": briefing}
    shown |= {"records": titles.look_up(ledger, replaced)}
    return Page("agenda.html", shown | {"done": visit.query.one("done")})


def rule(visit: RequestContext) -> Redirect:
    """Accept, reject, deprecate or assess a decision: whichever button was pressed."""
    ledger, form, id_ = visit.ledger, visit.form, visit.path["id"]
    note = form.one("note") or None
    rulings = {"accept": ledger.accept, "reject": ledger.reject, "deprecate": ledger.deprecate}
    if "rating" in form:
        decision = ledger.assess(id_, form.one("rating"), note)
    elif form.one("verb") in rulings:
        decision = rulings[form.one("verb")](id_, note, version=form.one("version") or None)
    else:
        raise Invalid("verb: press one of the form's buttons")
    if "inbox" in form:
        done = "assessed" if "rating" in form else decision.status
        return Redirect(visit.url("/whats-next", done=done))
    return Redirect(visit.url(titles.path(decision.id)))
