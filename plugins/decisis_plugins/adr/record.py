"""One file's text as a decision."""

import json
import re
import unicodedata
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from decisis_plugins.adr import (
    content,
    dates,
    header,
    naming,
    non_records,
    references,
    words,
)
from decisis_plugins.adr.header import Field
from decisis_plugins.adr.markup import markdown, rst
from decisis_plugins.adr.markup.blocks import Block, Document, Section, render, sections
from decisis_plugins.adr.status import Standing, Succession, standing_of, stated_successions

PARSERS = dict.fromkeys((".md", ".markdown", ".mdx"), markdown.parse) | {".rst": rst.parse}
LONGEST_FILE = 500_000
EXACT = "decisis"
"""The front matter under which an export keeps what Markdown would not give back exactly."""
_EMBEDDED_IMAGE = re.compile(r"data:[\w.+-]{1,40}/[\w.+-]{1,40};base64,[\w+/=%]*")
_SECTIONS = ("status", "context", "options", "decision", "consequences")
_OVERFLOW = f"only {content.LONGEST_TEXT:,} characters are searchable; the rest is kept in `inputs`"


class NotARecordError(Exception):
    """An index, a template or some other page."""


class UnreadableError(Exception):
    """The file should be a record, and cannot be read as one."""


@dataclass
class Record:
    fields: dict[str, Any]
    """The decision, but for its key and its links to other records."""
    successions: list[Succession]
    cited: list[Block]
    """The words of each link, and each mention such as "ADR 12"."""
    warnings: list[str]
    has_header_in_text: bool
    """Whether a status, date or supersession stands outside the front matter."""


def read(text: str, path: PurePosixPath) -> Record:
    document = _parse(text, path)
    exact = _exact(document)
    title = naming.title_block(document)
    blocks = [block for block in document.blocks if block is not title]
    parts = sections(blocks)
    facts = header.fields(document, title, parts)
    if exact:  # an export's text is its users', and may hold any heading
        facts = [fact for fact in facts if not fact.source]
    standing = standing_of([*facts, *_first_section(parts)])
    date, warnings = _date(facts, standing, path)
    question = exact.get("question") or _question(title, facts, path)
    signs = non_records.Signs(
        bool(question), bool(date), standing, bool(content.titled(parts, "decision"))
    )
    if not exact and (reason := non_records.why_no_record(path, document.blocks, signs)):
        raise NotARecordError(reason)

    successions, notices = stated_successions(facts, [] if exact else blocks)
    heading = {block for fact in header.known(facts) for block in fact.source} | notices
    fields, links = content.tell(blocks, parts, heading)
    if not question:
        question = naming.slug(path)[:1].upper() + naming.slug(path)[1:]
        warnings.append("it has no title, so the question is the file's name")
    if standing.written and not standing.status:
        warnings.append(
            f"the status {standing.written[:80]!r} is unknown, and was read as proposed"
        )
    if fields["inputs"]:
        warnings.append(_OVERFLOW)
    tags = (tag.strip()[:200] for tags in _listed(facts, "tags") for tag in tags.split(","))
    remarks = _remarks(document, [block for block in blocks if block in heading], facts, date)
    fields |= {
        "question": question,
        "because": fields["because"] or question,
        "status": _status(standing, successions),
        "decided_at": date and date.moment,
        "approver": ", ".join(_listed(facts, "deciders") or _listed(facts, "authors")) or None,
        "tags": sorted(set(filter(None, tags))),
        "metadata": {name: text for name, text in (remarks | {"links": links}).items() if text},
    }
    cited = references.cited([*blocks, *(fact.value for fact in facts if not fact.source)])
    return Record(fields | exact, successions, cited, warnings, bool(heading))


def _parse(text: str, path: PurePosixPath) -> Document:
    text = _EMBEDDED_IMAGE.sub("image", text)
    if len(text) > LONGEST_FILE:
        raise UnreadableError(f"a record is at most {LONGEST_FILE:,} characters: split the file")
    document = PARSERS[path.suffix.lower()](unicodedata.normalize("NFC", text).replace("\xa0", " "))
    if sum(block.kind == "heading" for block in document.blocks) <= 1:
        for block in document.blocks:  # then bold lines may stand for headings
            is_bold = block.kind == "text" and block.bold >= len(block.text.rstrip(":"))
            if is_bold and words.means(block.text, *_SECTIONS):
                block.kind, block.level = "heading", 2
    return document


def _exact(document: Document) -> dict[str, Any]:
    try:
        fields = json.loads(str(document.front_matter.pop(EXACT, "{}")))
    except ValueError:
        fields = None
    if not isinstance(fields, dict) or fields.keys() - {"question", "options", "status"}:
        raise UnreadableError(f"`{EXACT}` in the front matter is not as an export wrote it")
    return fields


def _question(title: Block | None, facts: list[Field], path: PurePosixPath) -> str | None:
    titles = [title, *(fact.value for fact in header.named(facts, "title"))]
    return next(
        filter(None, (naming.question(block.text, path) for block in titles if block)), None
    )


def _status(standing: Standing, successions: list[Succession]) -> str:
    said = standing.status or ("proposed" if standing.written else "accepted")
    replaced = any(succession.by for succession in successions)
    return "superseded" if replaced and said in ("accepted", "proposed") else said


def _first_section(parts: list[Section]) -> list[Field]:
    """It may hold a status that is known, under a heading that is not."""
    return [Field(head.text, under[0], []) for head, under in parts[:1] if len(under) == 1]


def _listed(facts: list[Field], meaning: str) -> list[str]:
    values = (fact.value.flat for fact in header.named(facts, meaning))
    return [v for v in values if not (naming.is_placeholder(v) or words.means(v, "nothing"))]


def _date(
    facts: list[Field], standing: Standing, path: PurePosixPath
) -> tuple[dates.Date | None, list[str]]:
    """The day of the decision, from the first place that gives one, and any warnings about it."""

    def among(fields: list[Field]) -> list[dates.Date]:
        return list(filter(None, (dates.find(field.value.text) for field in fields)))

    stated = header.named(facts, "decided", "date")
    bare = [fact for fact in facts if len(fact.value.text) <= len("2026-03-02")]  # under any label
    candidates = (
        *among(stated),
        standing.date,
        *sorted(among(header.named(facts, "history")), key=lambda date: date.moment),
        dates.find(re.split(r"[^\d-]", naming.stem(path))[0]),
        *among([*header.named(facts, "status", "updated"), *bare]),
    )
    date, doubts = next(filter(None, candidates), None), []
    day = f"{date.moment.day} {date.moment:%B %Y}" if date else "the day of the import"
    if stated and not among(stated):
        doubts.append(f"{stated[0].value.flat[:80]!r} cannot be read, so {day} stands for it")
    if date and date.doubt:
        doubts.append(f"{date.written!r} {date.doubt}, and was read as {day}")
    return date, [f"the date {doubt}: write it as YYYY-MM-DD" for doubt in doubts]


def _remarks(
    document: Document, heading: list[Block], facts: list[Field], date: dates.Date | None
) -> dict[str, Any]:
    """What the header and the front matter say beyond the fields that were taken from them."""
    taken = header.named(facts, "deciders", "tags")
    for fact in header.named(facts, "status", "decided", "date"):
        rest = fact.value.text.replace(date.written, "") if date else fact.value.text
        if not any(map(str.isalnum, rest)) or (
            rest.strip().isalpha() and words.means(rest, *header.STATUSES)
        ):
            taken.append(fact)
    left = {block: block.text for block in heading}
    for fact in taken:
        for block in fact.source:
            left[block] = left[block].replace(fact.value.text, "", 1).replace(fact.label, "", 1)
    names = {fact.label for fact in taken if not fact.source}
    return {
        "header": render(block for block in heading if any(map(str.isalnum, left[block]))),
        "front_matter": {n: value for n, value in document.front_matter.items() if n not in names},
    }
