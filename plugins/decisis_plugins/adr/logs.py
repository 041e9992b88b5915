"""Read a file that holds many decisions: a section for each, or a table with a row for each."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from decisis.plugin import Failed, Skipped
from decisis_plugins.adr import (
    content,
    dates,
    entry_keys,
    header,
    naming,
    non_records,
    record,
    rows,
    words,
)
from decisis_plugins.adr.header import Field, Header
from decisis_plugins.adr.markup.blocks import (
    Block,
    Document,
    Section,
    before_heading,
    outermost_sections,
    sections,
    tables,
)
from decisis_plugins.adr.options.locating import tag_of
from decisis_plugins.adr.record import Record

_OWN_SECTIONS = (
    "context",
    "decision",
    "rationale",
    "consequences",
    "options",
    "references",
    "history",
)


class _Entry(NamedTuple):
    section: Section
    inherited: list[Field]
    """A status or a date from a heading above it, such as "Rejected"."""
    is_marked: bool
    """Whether it has an identifier, a date, a status or a Decision of its own."""


def entries(document: Document, path: PurePosixPath) -> list[Record | Skipped | Failed]:
    """Return the file's decisions and what else it holds, or nothing if the file is no log."""
    title = naming.title_block(document)
    if title and any(
        b.kind == "heading" and b.level <= title.level for b in document.blocks if b is not title
    ):
        title = title if _says_log(title.text) else None  # then it heads the first entry
    blocks = [block for block in document.blocks if block is not title]
    says_log = _says_log(naming.slug(path)) or bool(title and _says_log(title.text))
    if non_records.is_named_template(path) or _is_one_record(document, blocks, path, says_log):
        return []
    found = _sections(blocks, path, says_log) or _rows(blocks, path, says_log)
    records = [each for each in found if isinstance(each, Record)]
    entry_keys.make_unique(records)
    for each in records:
        each.origin = each.name.key
    if records:
        records[0].warnings += document.warnings
    return found if records else []


def _says_log(name: str) -> bool:
    return len(name.split()) <= 8 and bool(words.find(name, "log"))


def _is_one_record(
    document: Document, blocks: list[Block], path: PurePosixPath, says_log: bool
) -> bool:
    """A record may have numbered sub-decisions or a table of them, and is still one record."""
    outermost = outermost_sections(blocks)
    number = naming.file_identifier(naming.stem(path))
    is_numbered = number and not re.fullmatch(r"0|(19|20)\d\d", number.number)
    if is_numbered and not words.means(naming.slug(path), "log"):
        return True
    headings = [part.heading.text for part in outermost if not _says_log(part.heading.text)]
    own = {words.meaning_of(text, "status", "decision", "consequences") for text in headings} - {
        None
    }
    has_status = _header(document.front_matter, before_heading(blocks)).named("status")
    return len(own) > 1 or (not says_log and bool(own or has_status))


def _sections(
    blocks: list[Block], path: PurePosixPath, says_log: bool
) -> list[Record | Skipped | Failed]:
    candidates = list(_candidates(blocks, []))
    marked = [entry for entry in candidates if entry.is_marked]
    is_log = says_log and not naming.is_folder_page(path)
    wanted = marked or [e for e in candidates if is_log and _is_prose(e.section.blocks)]
    if not (len(wanted) > 1 or (marked and says_log)) or 2 * sum(map(_is_pointer, wanted)) > len(
        wanted
    ):
        return []
    if not marked and _rows(blocks, path, says_log):
        return []
    written = (naming.split_identifier(entry.section.heading.flat)[0] for entry in wanted)
    series = Counter(found.series for found in map(naming.identifier, written) if found)
    headings = {entry.section.heading for entry in wanted}
    return [
        _read(entry, path, series)
        if entry.section.heading in headings
        else Skipped(_origin(entry, path), "it has no number, status, date or decision")
        for entry in candidates
    ]


def _candidates(blocks: list[Block], inherited: list[Field]) -> Iterator[_Entry]:
    """Yield each section that could be an entry, looking inside those that only group others."""
    for section in outermost_sections(blocks):
        heading = section.heading
        if (
            words.opens(heading.text, "guide")
            or words.means(heading.text, "template")
            or tag_of(heading)
        ):
            continue
        if words.means(heading.text, *_OWN_SECTIONS, "status") and not _says_log(heading.text):
            continue
        group = _group_fields(heading)
        inner = list(_candidates(section.blocks, [*group, *inherited]))
        has_id = bool(re.search(r"[^\d.]|^0", naming.split_identifier(heading.flat)[0]))
        has_header = _has_header(section)
        is_group = group or any(entry.is_marked for entry in inner) or _says_log(heading.text)
        if inner and is_group and not has_header and (group or not has_id):
            yield from inner
        elif section.blocks and not words.means(heading.text, *words.STATUSES, "log", "index"):
            is_dated = any(found.label == "date" for found in inherited) or dates.find(heading.text)
            yield _Entry(section, inherited, has_id or has_header or bool(is_dated))


def _group_fields(heading: Block) -> list[Field]:
    name = re.sub(words.pattern("log"), "", words.fold(heading.text))
    if words.means(name, *words.STATUSES):
        return [Field("status", Block("text", name.strip()), [])]
    date = dates.find(heading.text)
    return [Field("date", heading, [])] if date and date.written == heading.text else []


def _has_header(section: Section) -> bool:
    """Whether the section itself, and not a section inside it, has a status, date or Decision."""
    opening = content.with_labels_as_headings(section.opening)
    parts = [*outermost_sections(opening), *outermost_sections(section.blocks)]
    if any(
        words.means(part.heading.text, "status", "decision") and not _says_log(part.heading.text)
        for part in parts
    ):
        return True
    return bool(_header({}, section.opening).named("status", "decided", "date"))


def _header(front_matter: dict[str, Any], blocks: list[Block]) -> Header:
    """Read header fields, but not from the Status and Date columns of a table of decisions."""
    in_logs = {row for table in tables(blocks) if _log_columns(table) for row in table}
    return header.read(front_matter, [block for block in blocks if block not in in_logs], [])


def _is_prose(blocks: list[Block]) -> bool:
    return any(block.kind == "text" and not non_records.links_to_a_page(block) for block in blocks)


def _is_pointer(entry: _Entry) -> bool:
    """Whether the entry only points at a record in another file, as an index's entries do."""
    heading, blocks = entry.section
    return non_records.links_to_a_page(heading) or (
        len(blocks) <= 3
        and any(
            b.links and not words.squeezed(b.unlinked()) and non_records.links_to_a_page(b)
            for b in blocks
        )
    )


def _origin(entry: _Entry, path: PurePosixPath) -> str:
    return f"{path}#{entry_keys.slug(entry.section.heading.text)}"


def _read(entry: _Entry, path: PurePosixPath, series: Counter[frozenset[str]]) -> Record | Skipped:
    heading, blocks = entry.section
    title, date = _without_date(heading.flat.strip("~"))
    written_id, rest = naming.split_identifier(title)
    identifier = naming.identifier(written_id)
    # "UTF-8: everywhere" has no identifier, unless it is padded or others share its prefix.
    if (
        identifier
        and identifier.series
        and series[identifier.series] < 2
        and not re.search(r"(?<!\d)0", written_id)
    ):
        written_id, rest, identifier = "", title, None
    rest, date = (rest, date) if date else _without_date(rest)
    if not any(block.kind == "heading" for block in blocks):
        blocks = content.with_labels_as_headings(blocks)
    else:  # headings become those of a file of its own
        blocks = [
            replace(b, level=b.level - heading.level + 1) if b.kind == "heading" else b
            for b in blocks
        ]
    has_title = bool(words.squeezed(rest))
    title_block = Block(
        "heading", rest if has_title else _first_sentence(blocks) or heading.flat, 1
    )
    found = record.from_document(Document({}, [title_block, *blocks]), path, is_entry=True)
    if not found.is_titled or re.search(r"(?i)\b(?:x{3,4}|n{3,4}|yyyy)\b", heading.text):
        return Skipped(_origin(entry, path), "it is a template")
    found.header.fields += [Field("date", Block("text", date), [])] if date else []
    found.header.fields += [f for f in entry.inherited if not found.header.named(f.label)]
    written_id = written_id or next(iter(found.header.names("id")), "")
    found.name = found.name._replace(
        identifiers=tuple(filter(None, [identifier or naming.identifier(written_id)])),
        entry=entry_keys.entry_name(written_id, found.name.title),
        heading=heading.flat,
    )
    return found


def _without_date(title: str) -> tuple[str, str]:
    """Split off a whole date that opens or closes a heading."""
    if (date := dates.find(title)) and date.doubt != "has no day":
        before, after = title[: date.start], title[date.start + len(date.written) :]
        if not words.squeezed(before):
            return after.lstrip(" :.)]|·-–—："), date.written
        if not words.squeezed(after) and (before.rstrip()[-1:] in "([,|·-–—"):
            return before.rstrip(" ([,|·-–—"), date.written
    return title, ""


def _first_sentence(blocks: list[Block]) -> str:
    decisions = content.titled(sections(blocks), "decision")
    prose = (
        b for b in (decisions[0].blocks if decisions else blocks) if b.kind in ("text", "item")
    )
    text = next((b.flat for b in prose if not words.opens(b.text, "status", "date")), "")
    return re.split(r"(?<=\w\w)\.(?: |$)|。", text)[0][:200]


def _log_columns(table: list[Block]) -> rows.Columns:
    found = rows.columns([cell.text for cell in table[0].cells])
    return found if rows.is_header(found) else {}


def _rows(
    blocks: list[Block], path: PurePosixPath, says_log: bool
) -> list[Record | Skipped | Failed]:
    found: list[Record | Skipped | Failed] = []
    under = {block: part.heading for part in sections(blocks) for block in part.opening}
    for head, *body in tables(blocks):
        columns, headings = _log_columns([head]), [cell.text for cell in head.cells]
        fields = {*columns.values()}
        says_why = {"because", "body"} & fields or {"question", "chosen"} <= fields
        is_log = (says_log and not naming.is_folder_page(path)) or (
            (says_log or "chosen" in fields) and (says_why or "chosen" in fields)
        )
        names = [
            at for at, field in columns.items() if field in ("key", "number", "question", "chosen")
        ]
        named_by_link = sum(
            any(_is_link(row.cells[at]) for at in {0, *names} if row.cells[at:]) for row in body
        )
        if not columns or not is_log or 2 * named_by_link > len(body):
            continue
        inherited = _group_fields(under[head]) if head in under else []
        for row in body:
            origin = f"{path}, row {row.level}"
            read = rows.read(row.cells, headings, columns, path, origin)
            if read and not naming.is_placeholder(read.name.title):
                read.header.fields += [f for f in inherited if not read.header.named(f.label)]
                found.append(read)
            elif words.squeezed(row.text):
                found.append(Skipped(origin, "it has no decision"))
    return found


def _is_link(cell: Block) -> bool:
    return non_records.links_to_a_page(cell) and not words.squeezed(cell.unlinked())
