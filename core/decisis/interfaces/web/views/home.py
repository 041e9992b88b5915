"""The search box, and under it the precedents or else the timeline."""

from typing import Any, get_args

from decisis.interfaces.web import titles
from decisis.interfaces.web.context import Page, RequestContext
from decisis.model.decisions import Category, Status
from decisis.model.errors import Invalid

FILTERS = ("status", "category", "scope", "tag", "since", "until", "author", "linked")
STATUSES, CATEGORIES = (get_args(get_args(words)[0]) for words in (Status, Category))
HITS, TIMELINE = 10, 25


def show(visit: RequestContext) -> Page:
    text, filters = visit.query.one("q"), visit.query.given(*FILTERS)
    shown: dict[str, Any] = {"text": text, "filters": filters, "error": None}
    shown |= {"statuses": STATUSES, "categories": CATEGORIES}
    try:
        if text:
            hits = visit.ledger.precedents(text, limit=HITS, **filters)
            replaced = titles.look_up(visit.ledger, (id_ for hit in hits for id_ in hit.via[:1]))
            shown |= {"hits": hits, "records": replaced}
        else:
            cursor = visit.query.given("cursor")
            page = visit.ledger.decisions(limit=TIMELINE, **filters, **cursor)
            shown |= {"page": page, "is_first": not cursor}
    except Invalid as error:
        return Page("home.html", shown | {"error": str(error)}, error.status)
    return Page("home.html", shown)
