"""Applying the operations on decisions and entities.

In a replay, an entry's `data` may have been blanked. Its frame is applied all the same, and the
erasure that comes later brings the row to just what the live store holds.
"""

from typing import Any

from sqlalchemy import bindparam, select

from decisis.model.decisions import ONCE_ACCEPTED, Correction
from decisis.model.errors import Invalid
from decisis.model.fields import stamp
from decisis.model.trail import operations as ops
from decisis.model.trail.canonical import digest
from decisis.model.trail.entries import Entry
from decisis.model.vocabulary import DECISION, SUPERSEDES
from decisis.store import lookups
from decisis.store.db.rows import ORG, Rows
from decisis.store.tables import FORMER_SUCCESSORS, links, marks, options, records, trail
from decisis.store.visibility import seen_by_all
from decisis.store.write import apply_assessments, apply_links, apply_mirror

Record = dict[str, Any]
ERASED = "[erased]"
_NOT_APPROVED = ("source", "review_by")  # bookkeeping: changing these leaves an approval current

_THE_RECORD = (records.c.org == ORG, records.c.id == bindparam("the_id"))
_LOAD, _UPDATE = select(records).where(*_THE_RECORD), records.update().where(*_THE_RECORD)
_BLANK = trail.update().where(trail.c.org == ORG, trail.c.record == bindparam("the_id"))


def change(rows: Rows, entry: Entry, operation: ops.RecordOperation) -> None:
    if isinstance(operation, ops.CreateDecision):
        _create_decision(rows, entry, operation)
    elif isinstance(operation, ops.CreateEntity):
        _create_entity(rows, entry, operation)
    else:
        record = _load(rows, operation.id)
        if record["type"] != operation.entity:
            raise Invalid(f"{operation.id} is a {record['type']}, not a {operation.entity}")
        _save(rows, record, _changes(rows, entry, operation, record))


def _changes(rows: Rows, entry: Entry, operation: ops.RecordOperation, record: Record) -> Record:
    """Do what the operation does to other tables, and return the record's changed columns."""
    data = entry["data"] or {}
    match operation:
        case ops.AcceptDecision():
            if operation.refs is not None:
                apply_links.keep_only(
                    rows, operation.id, SUPERSEDES, [r.target for r in operation.refs]
                )
            _displace(rows, entry)
            approval = _approval(record, entry, automatic=False)
            return {"status": "accepted", "life": record["life"] | {"approval": approval}}
        case ops.RejectDecision():
            return {"status": "rejected"}
        case ops.DeprecateDecision():
            return {"status": "deprecated"}
        case ops.ReinstateDecision():
            return _reinstate(rows, entry, record, operation.status)
        case ops.CorrectDecision():
            return _correct(rows, record, operation.data) if operation.data else {}
        case ops.MirrorDecision():
            return _mirror(rows, entry, record, operation)
        case ops.ConfirmDecision():
            return _confirmed(record, entry)
        case ops.AmendDecision():
            return _amended(record, data) | _new_exception_refs(rows, entry, record, operation.refs)
        case ops.AssessDecision():
            return {"life": apply_assessments.add(rows, entry, record["life"])}
        case ops.RemoveAssessment():
            life = apply_assessments.remove(
                rows, record["id"], operation.assessment, record["life"]
            )
            return {"life": life}
        case ops.EditEntity():
            return _edited(record, data)
        case ops.Rekey():
            return {"key": data.get("key")}
        case ops.Move() if operation.audience != record["audience"]:
            apply_links.follow_move(rows, operation.id, record["audience"], operation.audience)
            return {"audience": operation.audience}
        case ops.AddLink():
            audience = operation.audience or record["audience"]
            apply_links.add(rows, entry, audience, [(operation.relation, operation.target)])
            if operation.relation == SUPERSEDES and record["status"] in ONCE_ACCEPTED:
                _displace(rows, entry)
        case ops.RemoveLink():
            audience = operation.audience or record["audience"]
            apply_links.remove(
                rows, operation.id, audience, [(operation.relation, operation.target)]
            )
        case ops.DropDetail():
            rows.run(_BLANK, the_id=operation.id, detail=None, detail_salt=None)
            return {"detail": None}
        case ops.Erase():
            if operation.key_digest:
                mark = {"kind": lookups.ERASED_KEY, "value": operation.key_digest}
                rows.insert(marks, mark | {"record": operation.id})
            return _erase(rows, record)
    return {}


def _create_decision(rows: Rows, entry: Entry, operation: ops.CreateDecision) -> None:
    record = _new(entry, operation.audience, "", {}) | _stated(entry, operation)
    record["refs"] = entry["frame"]["refs"]
    if claim := operation.mirror:  # a file's word is no approval
        record |= {"mirror": claim.name, "agent": claim.agent}
        record["author"] = claim.author or record["author"]
    elif operation.status == "accepted":
        record["life"] = {"approval": _approval(record, entry, automatic=operation.automatic)}
    _insert(rows, record)
    _insert_options(rows, record)
    apply_links.add(rows, entry, operation.audience, (ref[1:] for ref in operation.refs))
    if operation.status in ONCE_ACCEPTED and any(r.relation == SUPERSEDES for r in operation.refs):
        _displace(rows, entry)
    elif at_once := {ref.target for ref in operation.refs if ref.slot == ops.REPLACES}:
        _displace(rows, entry, at_once)


def _stated(entry: Entry, operation: ops.CreateDecision | ops.MirrorDecision) -> Record:
    """Return the columns that an entry with a decision's whole content sets."""
    content = dict(entry["data"] or {"question": ERASED, "decided_at": None})
    del content["decided_at"]
    return {
        "title": content.pop("question"),
        "key": content.pop("key", None),
        "status": operation.status,
        "category": content.get("category", "architecture"),
        "decision_type": content.get("type"),
        "at": stamp(operation.data.decided_at) if operation.data else entry["ts"],
        "detail": entry["detail"],
        "content": content,
    }


def _insert_options(rows: Rows, record: Record) -> None:
    for position, option in enumerate(record["content"].get("options", ())):
        row = {"decision": record["id"], "position": position, "chosen": "chosen" in option}
        rows.insert(options, row | {"label": lookups.folded(option["label"])})


def _mirror(rows: Rows, entry: Entry, record: Record, operation: ops.MirrorDecision) -> Record:
    columns = _stated(entry, operation) | {"mirror": operation.mirror}
    columns["refs"] = apply_mirror.relink(
        rows, entry, operation, record["audience"], record["refs"]
    )
    rows.run(options.delete().where(options.c.org == ORG, options.c.decision == record["id"]))
    _insert_options(rows, record | columns)
    life = _patched(record["life"], {"superseded_by": None})
    if operation.superseded_by:
        life["superseded_by"] = dict.fromkeys(operation.superseded_by, entry["ts"])
    return _reworded(record | {"life": life}, columns)


def _create_entity(rows: Rows, entry: Entry, operation: ops.CreateEntity) -> None:
    content = dict(entry["data"] or {"title": ERASED})
    status = content.pop("status", None)
    _insert(
        rows, _new(entry, operation.audience, content.pop("title"), content) | {"status": status}
    )


def _new(entry: Entry, audience: str, title: str, content: dict[str, Any]) -> Record:
    return {
        "id": entry["id"],
        "audience": audience,
        "is_decision": entry["entity"] == DECISION,
        "type": entry["entity"],
        "category": None,
        "decision_type": None,
        "erased": False,
        "at": entry["ts"],
        "recorded_at": entry["ts"],
        "author_id": entry["actor"]["id"] or "",
        "author": entry["actor"]["name"],
        "agent": entry["actor"]["agent"],
        "key": content.pop("key", None),
        "title": title,
        "refs": [],
        "life": {},
        "detail": None,
        "content": content,
        "mirror": None,
    }


def _content_digest(record: Record) -> str:
    """Of a decision's words. Ids are left out, since the digest would betray a hidden one."""
    words = {name: value for name, value in record["content"].items() if name not in _NOT_APPROVED}
    return digest(words | {"question": record["title"], "decided_at": record["at"]})


def _approval(record: Record, entry: Entry, *, automatic: bool) -> dict[str, Any]:
    return {
        "by": None if automatic else entry["actor"]["name"],
        "at": entry["ts"],
        "digest": _content_digest(record),
        "automatic": automatic,
        "current": True,
    }


def _displace(rows: Rows, entry: Entry, only: set[str] | None = None) -> None:
    """Turn superseded what the entry's decision replaces, where all who see that can see why."""
    edges = (links.c.org == ORG, links.c.source == entry["id"], links.c.relation == SUPERSEDES)
    for link in rows.run(select(links).where(*edges)).all():
        if only and link.target not in only:
            continue
        old = _load(rows, link.target)
        successors = old["life"].get("superseded_by", {})
        if entry["id"] not in successors and all(
            seen_by_all(rows, audience, old["audience"])
            for audience in (link.audience, link.source_audience)
        ):
            life = old["life"] | {"superseded_by": successors | {entry["id"]: entry["ts"]}}
            _save(rows, old, {"status": "superseded", "life": life})


def _amended(record: Record, changes: dict[str, Any]) -> Record:
    if changes.get("exception"):
        changes = changes | {"exception": _patched({}, changes["exception"])}
    cleared = {name: None for name in ("tags", "paths", "metadata") if not changes.get(name, True)}
    return _reworded(record, {"content": _patched(record["content"], changes | cleared)})


def _reworded(record: Record, columns: Record) -> Record:
    """Return the changed columns, with a `life` that says whether the approval is still current."""
    life = record["life"]
    if approval := life.get("approval"):
        current = approval["digest"] == _content_digest(record | columns)
        life = life | {"approval": approval | {"current": current}}
    return columns | {"life": life}


def _correct(rows: Rows, record: Record, correction: Correction) -> Record:
    content = _patched(
        record["content"], correction.model_dump(include={"body"}, exclude_unset=True)
    )
    for position, option in enumerate(content.get("options", ())):
        if label := correction.rename.get(option["label"]):
            option["label"] = label
            its_row = (options.c.decision == record["id"], options.c.position == position)
            relabel = options.update().where(options.c.org == ORG, *its_row)
            rows.run(relabel.values(label=lookups.folded(label)))
    at = stamp(correction.decided_at) if correction.decided_at else record["at"]
    title = correction.question or record["title"]
    return _reworded(record, {"title": title, "at": at, "content": content})


def _confirmed(record: Record, entry: Entry) -> Record:
    data = entry["data"] or {}
    changes = {"review_by": data.get("review_by")}
    if "expires_at" in data:
        changes["exception"] = record["content"].get("exception", {}) | {
            "expires_at": data["expires_at"]
        }
    columns = _amended(record, changes)
    confirmation = {"by": entry["actor"]["name"], "at": entry["ts"]}
    return columns | {"life": columns["life"] | {"confirmation": confirmation}}


def _reinstate(rows: Rows, entry: Entry, record: Record, status: str) -> Record:
    """Unlink the decision from its successors. `life` keeps them, to answer about the past."""
    life = dict(record["life"])
    if successors := life.pop("superseded_by", None):
        apply_links.remove_incoming(rows, record["id"], SUPERSEDES, list(successors))
        life[FORMER_SUCCESSORS] = [*life.get(FORMER_SUCCESSORS, ()), *successors.items()]
    if status == "accepted" and "approval" not in life:  # it was recorded as history
        life["approval"] = _approval(record, entry, automatic=False)
    return {"status": status, "life": life}


def _new_exception_refs(
    rows: Rows, entry: Entry, record: Record, refs: list[ops.Ref] | None
) -> Record:
    if refs is None:
        return {}
    kept = [ref for ref in record["refs"] if ref[0] != "exception"]
    stale = {tuple(ref[1:]) for ref in record["refs"]} - {tuple(ref[1:]) for ref in kept}
    new = [ref[1:] for ref in refs]
    apply_links.remove(rows, record["id"], record["audience"], [*stale, *new])
    apply_links.add(rows, entry, record["audience"], new)
    return {"refs": kept + [list(ref) for ref in refs]}


def _edited(record: Record, changes: dict[str, Any]) -> Record:
    content: Record = {
        name: changes[name] for name in ("body", "tags", "fields") if name in changes
    }
    if content.get("fields") is not None:
        content["fields"] = _patched(record["content"].get("fields", {}), content["fields"])
    columns = {name: changes[name] for name in ("title", "status") if name in changes}
    return columns | {"content": _patched(record["content"], content)}


def _patched(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Null clears, and absent leaves."""
    merged = values | changes
    return {name: value for name, value in merged.items() if changes.get(name, True) is not None}


def _erase(rows: Rows, record: Record) -> Record:
    """Leave a tombstone: the record's id, author, scope and links, and none of its words."""
    rows.run(_BLANK, the_id=record["id"], data=None, data_salt=None, detail=None, detail_salt=None)
    blank = {"erased": True, "title": ERASED, "key": None, "at": record["recorded_at"]}
    if not record["is_decision"]:
        return blank | {"status": None, "content": {}}
    rows.run(options.delete().where(options.c.org == ORG, options.c.decision == record["id"]))
    life = apply_assessments.remove_all(rows, record["id"], record["life"])
    if "approval" in life:
        life["approval"] = life["approval"] | {"digest": None, "current": False}
    blank |= {"category": "architecture", "decision_type": None, "detail": None}
    return blank | {"content": {"because": ERASED}, "life": life}


def _load(rows: Rows, record_id: str) -> Record:
    row = rows.run(_LOAD, the_id=record_id).first()
    if row is None:
        raise Invalid(f"{record_id} was never created")
    return row._asdict()


def _insert(rows: Rows, record: Record) -> None:
    rows.insert(records, record)
    for kind, value in lookups.marks_of(record):
        rows.insert(marks, {"kind": kind, "value": value, "record": record["id"]})


def _save(rows: Rows, record: Record, changes: Record) -> None:
    if not changes:
        return
    rows.run(_UPDATE, the_id=record["id"], **changes)
    before, after = lookups.marks_of(record), lookups.marks_of(record | changes)
    for kind, value in before - after:
        mark = (marks.c.kind == kind, marks.c.value == value, marks.c.record == record["id"])
        rows.run(marks.delete().where(marks.c.org == ORG, *mark))
    for kind, value in after - before:
        rows.insert(marks, {"kind": kind, "value": value, "record": record["id"]})
