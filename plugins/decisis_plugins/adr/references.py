"""How records point at each other: by a link's target, by number, or by name."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from decisis_plugins.adr import naming, words
from decisis_plugins.adr.markup.blocks import Block, Link

MENTION = re.compile(r"(?<![a-z\d])adr[ #_-]{0,2}(?:[a-z]{1,20}-)?(\d{1,8})(?!\d)")
_ADDRESS = re.compile(r"https?://[^\s<>\"'`|]+")
# "4", "4 and 7" or "4. Title", but neither a date nor "the 4 old servers".
_NUMBER = re.compile(r"(?<![\w./-])(0\d{1,7}\b(?![/.-]\d)|\d{1,8}(?=[.:,)]?\s*$|[.:,)] | and | &))")


def cited(blocks: Iterable[Block]) -> list[Block]:
    """Each link, bare address and mention of a record, apart from those to what came later."""
    found = []
    for block in blocks:
        if block.kind == "verbatim" or (
            words.opens(block.text, "amended") and " by " in block.text[:20]
        ):
            continue
        found += [
            Block("text", block.text[a:b], links=[Link(0, b - a, to)]) for a, b, to in block.links
        ]
        text = block.unlinked()
        for address in _ADDRESS.findall(text):
            address = address.rstrip(".,;:!?" + ("" if "(" in address else ")]"))
            found.append(Block("text", address, links=[Link(0, len(address), address)]))
        found += [
            Block("text", mention[0])
            for mention in MENTION.finditer(words.fold(_ADDRESS.sub("", text)))
        ]
    return found


def addresses(citations: list[Block]) -> list[str]:
    targets = (link.target for block in citations for link in block.links)
    return list(
        dict.fromkeys(
            target for target in targets if re.fullmatch(r"https?://\w\S{0,3900}", target)
        )
    )


class Directory:
    """The records of one folder, to look them up as other records name them."""

    def __init__(self, titles: dict[PurePosixPath, str]) -> None:
        self._paths = set(titles)
        self._named: dict[str | int | None, list[PurePosixPath]] = defaultdict(list)
        for path, title in titles.items():
            names = {_plain(name) for name in (naming.stem(path), naming.slug(path), title)}
            for name in {*names, naming.number(path)}:
                self._named[name].append(path)

    def linked(self, target: str, origin: PurePosixPath) -> PurePosixPath | None:
        """The record that a link leads to, even one written for a web site or before a move."""
        address = re.split("[#?]", target)[0]
        for written in (target, address):  # a name may hold a `#`
            if (
                path := PurePosixPath(posixpath.normpath(origin.parent / unquote(written)))
            ) in self._paths:
                return path
        path = PurePosixPath(unquote(address))
        if "://" in target and not naming.slug(path).strip(
            "0123456789"
        ):  # a pull request's number is no record's
            return None
        named = self._nearest(_plain(naming.stem(path)), origin)
        return named if named and ("://" not in target or naming.number(path) is not None) else None

    def meant(
        self, name: Block, origin: PurePosixPath, *, loosely: bool
    ) -> Iterator[PurePosixPath]:
        """By link, then as "ADR 12". Where only a record can be meant, `loosely`: by any name."""
        text = words.fold(name.unlinked())
        for start, end, target in name.links:
            if path := self.linked(target, origin):
                yield path
            elif "://" not in target:
                text += f" {words.fold(name.text[start:end])}"
        text = _ADDRESS.sub("", text)
        if loosely and (path := self._nearest(_plain(text.removesuffix(".md")), origin)):
            yield path
            return
        numbers = MENTION.findall(text)
        if loosely and not numbers and not re.search(r"\b(pr|pull|issue|version|v)\b", text):
            numbers = _NUMBER.findall(text) or re.findall(
                r"^\W*(?:[a-z]+-)*(\d+)-?(?:[a-z]|$)", text
            )
        yield from filter(None, (self._nearest(int(number), origin) for number in numbers))

    def _nearest(self, name: str | int, origin: PurePosixPath) -> PurePosixPath | None:
        """Numbers and titles repeat, so one in the same folder comes first, and a tie is nobody."""
        found = self._named.get(name, []) if name != "" else []
        found = [path for path in found if path.parent == origin.parent] or found
        return found[0] if len(found) == 1 else None


def _plain(name: str) -> str:
    return "".join(character for character in words.fold(name) if character.isalnum())
