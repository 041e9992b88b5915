"""Decisions as MADR 4 files.

Each file is read back before it is written. What Markdown would not give back exactly, such as a
question of several lines, is then kept in the front matter as well.
"""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import time
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

import yaml

import decisis
from decisis import Decision, Ledger, Option
from decisis_plugins.adr import record

MARK = "decisis-id"
_SPECIAL = re.compile(
    r"[\\`*\[\]<~|]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#>+=-]|#$|(?<=^\d)[.)]|(?<=^\d\d)[.)]"
)
_IDS_A_REQUEST = 100


def write(ledger: Ledger, decisions: Iterable[Decision], folder: Path | None) -> int:
    if folder is None:
        raise decisis.Invalid("name the folder to write to: decisis export adr FOLDER")
    oldest_first = list(decisions)[::-1]
    names = {decision.id: _name(n, decision.question) for n, decision in enumerate(oldest_first, 1)}
    _refuse_to_spoil(folder, set(names.values()))
    links = {id_: f"[ADR-{name.partition('-')[0]}]({quote(name)})" for id_, name in names.items()}
    links |= _evidence(ledger, oldest_first)
    folder.mkdir(parents=True, exist_ok=True)
    successors = {decision.id: decision.superseded_by for decision in oldest_first}
    for decision in oldest_first:
        replaced = (successors[old] for old in decision.supersedes if old in successors)
        # One that was superseded while still a proposal never displaced what it names.
        unratified = decision.superseded_by and not all(decision.id in by for by in replaced)
        status = {"status": "proposed"} if unratified else {}
        text = _faithful(decision, links, PurePosixPath(names[decision.id]), status)
        (folder / names[decision.id]).write_text(text, encoding="utf-8", newline="\n")
    return len(names)


def _name(number: int, question: str) -> str:
    slug = "-".join(re.findall(r"[^\W_]+", question[:200].lower()))[:50].rstrip("-")
    return f"{number:04}-{slug or 'decision'}.md"


def _refuse_to_spoil(folder: Path, names: set[str]) -> None:
    """An earlier export is written over, but neither a team's own file nor one left stale."""
    for file in sorted(folder.glob("*.md")):
        if (f"\n{MARK}: ".encode() in file.read_bytes()) != (file.name in names):
            raise decisis.Conflict(f"{file} is in the way; remove it, or export to a new folder")


def _evidence(ledger: Ledger, decisions: list[Decision]) -> dict[str, str]:
    ids = sorted({id_ for decision in decisions for id_ in _evidence_of(decision)})
    return {
        entity.id: f"<{entity.title}>"
        if re.fullmatch(r"https?://[^\s<>]+", entity.title)
        else _plain(entity.title)
        for start in range(0, len(ids), _IDS_A_REQUEST)
        for entity in decisis.every(ledger.entities, ids=ids[start : start + _IDS_A_REQUEST])
    }


def _evidence_of(decision: Decision) -> list[str]:
    of_options = (id_ for option in decision.options for id_ in option.evidence)
    return list(dict.fromkeys([*decision.evidence, *of_options]))


def _faithful(
    decision: Decision, links: dict[str, str], path: PurePosixPath, status: dict[str, str]
) -> str:
    front, body = _front_matter(decision, links), "\n\n".join(_body(decision, links))

    def text() -> str:
        matter = yaml.safe_dump(front, allow_unicode=True, sort_keys=False, width=10_000)
        return f"---\n{matter}---\n\n{body}\n"

    wanted = {"question": decision.question, "options": _comparable(decision.options), **status}
    try:
        back = record.read(text(), path)
    except (record.NotARecordError, record.UnreadableError):
        front[record.EXACT] = json.dumps(wanted)
        return text()
    got = back.fields | {
        "options": _comparable(Option(**option) for option in back.fields["options"])
    }
    exact = {name: value for name, value in wanted.items() if got[name] != value}
    if exact or back.has_header_in_text:
        front[record.EXACT] = json.dumps(wanted if back.has_header_in_text else exact)
    return text()


def _comparable(options: Iterable[Option]) -> list[dict[str, Any]]:
    return [option.model_dump(exclude={"evidence"}, exclude_defaults=True) for option in options]


def _front_matter(decision: Decision, links: dict[str, str]) -> dict[str, Any]:
    successors, replaced = (
        ", ".join(links[id_] for id_ in ids if id_ in links)
        for ids in (decision.superseded_by, decision.supersedes)
    )
    moment = decision.decided_at
    front = {
        "status": f"superseded by {successors}" if successors else decision.status,
        "date": moment.date()
        if moment.time() == time.min
        else moment.isoformat().replace("+00:00", "Z"),
        "decision-makers": decision.approver,
        "supersedes": replaced,
        "tags": decision.tags,
        MARK: decision.id,
    }
    return {name: value for name, value in front.items() if value}


def _body(decision: Decision, links: dict[str, str]) -> Iterator[str]:
    yield f"# {_plain(decision.question)}"
    # The body of an imported record has sections of its own, which are not written twice.
    context, weighs, weighing = (decision.body or "").partition("## Pros and Cons of the Options\n")
    if not context.startswith("#"):
        yield "## Context and Problem Statement"
    yield context.strip() or _plain(decision.question)
    if decision.options and "## Considered Options\n" not in context:
        yield "## Considered Options"
        yield "\n".join(f"* {_plain(option.label)}" for option in decision.options)
    yield "## Decision Outcome"
    if decision.chosen and not decision.because.startswith("Chosen option"):
        gap = "\n\n" if re.match(r"[-*|#`]|\d+\. ", decision.because) else " "
        yield f'Chosen option: "{_plain(decision.chosen)}", because{gap}{decision.because}'
    else:
        yield decision.because
    if decision.outcome_summary:
        yield from ("### Consequences", decision.outcome_summary)
    if weighs:
        yield weighs + weighing
    elif any(option.summary or option.pros or option.cons for option in decision.options):
        yield "## Pros and Cons of the Options"
        for option in decision.options:
            yield from _weighed(option)
    more = [f"* Follows {links[id_]}" for id_ in decision.follows if id_ in links]
    more += [f"* {links[id_]}" for id_ in _evidence_of(decision) if id_ in links]
    if more:
        yield from ("## More Information", "\n".join(more))


def _weighed(option: Option) -> Iterator[str]:
    yield f"### {_plain(option.label)}"
    if option.summary:
        yield _plain(option.summary)
    arguments = [f"* Good, because {_plain(pro)}" for pro in option.pros]
    if arguments := arguments + [f"* Bad, because {_plain(con)}" for con in option.cons]:
        yield "\n".join(arguments)


def _plain(text: str) -> str:
    """One line that Markdown shows as it is."""
    return _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))
