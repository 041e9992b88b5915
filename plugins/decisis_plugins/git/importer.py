"""Commits as decisions, each with its commit as subject and its files as `paths`."""

import re
from collections.abc import Iterator
from typing import Any

from decisis.plugin import Failed, Found, Skipped, Source
from decisis_plugins.git import history, trailers
from decisis_plugins.git.history import Commit
from decisis_plugins.git.trailers import Trailers

_MOST_PATHS = 1_000
_LONGEST_BODY = 100_000
_HASH = re.compile(r"[0-9a-f]{6,64}", re.IGNORECASE)
_REFERENCE = re.compile(r"dec-[0-9a-z]+|decision:\S.*")
_REASON = re.compile(r" (?:[|–—]|--?) |,? because ")
_REWRITTEN = ("subject", "decided_at", "body", "approver")
"""What a rebase or a squash may change without deciding anything."""


def read(source: Source) -> Iterator[Found | Skipped | Failed]:
    total, keys = history.count(source.path), _Keys(source)
    for done, commit in enumerate(history.deciding(source.path) if total else ()):
        source.progress(done, total)
        origin = f"commit {commit.hash[:10]}"
        try:
            decisions, prose = trailers.split(commit.message.decode())
        except UnicodeDecodeError:
            yield Failed(origin, "its message is not UTF-8 text, and names no other encoding")
            continue
        for decision in decisions:
            if not (decision.decision and decision.because):
                yield Skipped(origin, "a decision needs both Decision: and Because:")
            elif key := keys.new(commit, decision):
                yield from _records(origin, commit, decision, prose, keys, key)
            else:
                yield Skipped(origin, "it repeats an earlier commit's decision")


class _Keys:
    """The keys of the decisions so far, to find them as a trailer names them."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._prefix = source.repository
        self._by_words: dict[str, str] = {}  # the latest with this `Decision:`
        self._by_whole: dict[str, str] = {}
        self._by_hash: dict[str, list[tuple[str, str]]] = {}

    def new(self, commit: Commit, decision: Trailers) -> str | None:
        """None for a cherry-pick. The same words with another reason are another decision."""
        words, whole = decision.digest(), decision.digest(whole=True)
        repeated = self._by_whole.get(whole)
        key = repeated or f"{self._prefix}/{whole if words in self._by_words else words}"
        self._by_words[words] = self._by_whole[whole] = key
        self._by_hash.setdefault(commit.hash[:6], []).append((commit.hash, key))
        return None if repeated else key

    def references(self, text: str, own: str) -> list[str]:
        """By a commit's hash, a decision's id, `decision:KEY`, or the words of its `Decision:`."""
        if _REFERENCE.fullmatch(text):
            return [text]
        first = text.split()[0].lower()
        by_words = self._by_words.get(Trailers(text.strip('"')).digest())
        keys = [by_words] if by_words else self._of_commit(first) if _HASH.fullmatch(first) else []
        return [f"decision:{key}" for key in keys if key != own]

    def _of_commit(self, start: str) -> list[str]:
        if keys := [k for hash_, k in self._by_hash.get(start[:6], ()) if hash_.startswith(start)]:
            return keys
        rewritten = history.named(self._source.path, start)
        found = trailers.split(rewritten.message.decode(errors="replace"))[0] if rewritten else []
        known = (
            self._by_whole.get(d.digest(whole=True)) or self._by_words.get(d.digest())
            for d in found
        )
        return list(filter(None, known))


def _records(
    origin: str, commit: Commit, decision: Trailers, prose: str, keys: _Keys, key: str
) -> Iterator[Found]:
    paths, warnings = _paths(commit.files)
    fields: dict[str, Any] = {
        "key": key,
        "question": decision.decision,
        "because": decision.because,
        "options": _options(decision),
        "body": prose[:_LONGEST_BODY] or None,
        "decided_at": commit.date,
        "approver": commit.author.decode(errors="replace").strip() or None,
        "subject": f"commit:{commit.hash}",
        "paths": paths,
    }
    keep = [*_REWRITTEN, "source"]
    for name in ("supersedes", "follows"):
        fields[name] = []
        for text in (text for value in decision.all(name) for text in _several(value)):
            fields[name] += (found := keys.references(text, key))
            if not found:
                warnings.append(f"{name.title()}: {text[:100]!r} names no earlier decision")
                keep += [name] if name == "follows" else []  # another clone may have known the hash
    title = commit.message.decode().strip().splitlines()[0][:200]
    yield Found(
        origin,
        {"type": "commit", "key": commit.hash, "title": title},
        kind="entity",
        supporting=True,
    )
    yield Found(
        origin, fields, source=commit.hash, warnings=warnings, keep=list(dict.fromkeys(keep))
    )


def _several(value: str) -> list[str]:
    parts = value.replace(",", " ").split()
    listed = parts and all(_HASH.fullmatch(part) or _REFERENCE.fullmatch(part) for part in parts)
    return parts if listed else [value]


def _options(decision: Trailers) -> list[dict[str, Any]]:
    """`Rejected: Kafka | too much to run`. A `Decision:` that is no question is what was chosen."""
    named = ((*_REASON.split(value, maxsplit=1), None) for value in decision.all("rejected"))
    rejected = [{"label": label, "summary": summary} for label, summary, *_ in named]
    chosen = rejected and not decision.decision.endswith("?")
    return [{"label": decision.decision, "chosen": True}, *rejected] if chosen else rejected


def _paths(files: list[bytes]) -> tuple[list[str], list[str]]:
    """As globs. Past the limit, the files give way to their folders."""
    paths = [re.sub(r"[*?]", r"[\g<0>]", file.decode(errors="replace")) for file in files]
    while len(paths) > _MOST_PATHS and (
        depth := max(p.removesuffix("/**").count("/") for p in paths)
    ):
        folded = (p.split("/") for p in paths)
        paths = list({"/".join([*p[:depth], "**"] if p[depth:] else p): None for p in folded})
    if len(paths) == len(files) <= _MOST_PATHS:
        return paths, []
    return paths[:_MOST_PATHS], [f"it has {len(files):,} files, so `paths` gives only their gist"]
