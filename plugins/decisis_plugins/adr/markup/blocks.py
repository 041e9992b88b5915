"""What Markdown and reST have in common: a run of blocks, which headings divide into sections."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal, NamedTuple

Kind = Literal["heading", "text", "item", "row", "verbatim"]


class Link(NamedTuple):
    start: int
    end: int
    target: str


@dataclass(eq=False)
class Block:
    """A heading, paragraph, list item, table row or piece of code, without its markup."""

    kind: Kind
    text: str = ""
    level: int = 0
    """A heading's rank, a row's place in its table, or how deep in lists anything else stands."""
    bold: int = 0
    """Where the bold words that open the text end."""
    links: list[Link] = field(default_factory=list)
    cells: list["Block"] = field(default_factory=list)
    number: str = ""
    """An item's number, in a numbered list."""

    def part(self, start: int, end: int | None = None) -> "Block":
        """A stretch of the text, trimmed, with the links that begin in it."""
        piece = self.text[start:end]
        start += len(piece) - len(piece.lstrip())
        text = piece.strip()
        inside = self.links[
            bisect_left(self.links, (start,)) : bisect_left(self.links, (start + len(text),))
        ]
        links = [Link(a - start, b - start, to) for a, b, to in inside]
        return replace(self, text=text, links=links, bold=max(0, min(self.bold - start, len(text))))

    def lines(self) -> Iterator["Block"]:
        start = 0
        for line in self.text.split("\n"):
            yield self.part(start, start + len(line))
            start += len(line) + 1

    def unlinked(self) -> str:
        """The text with spaces in place of its links."""
        characters = list(self.text)
        for start, end, _ in self.links:
            characters[start:end] = " " * len(characters[start:end])
        return "".join(characters)

    @property
    def flat(self) -> str:
        return " ".join(self.text.split())


def row(cells: list[Block], place: int) -> Block:
    joined = Block("row", level=place, cells=cells)
    for cell in cells:
        at = len(joined.text)
        joined.links += [Link(at + start, at + end, target) for start, end, target in cell.links]
        joined.text += f"{cell.text} | "
    return joined


class Document(NamedTuple):
    front_matter: dict[str, Any]
    blocks: list[Block]


class Section(NamedTuple):
    heading: Block
    blocks: list[Block]
    """All that stands under the heading, subsections included."""

    @property
    def opening(self) -> list[Block]:
        """What stands before the first subsection."""
        return before_heading(self.blocks)


def before_heading(blocks: list[Block]) -> list[Block]:
    return blocks[: next((at for at, block in enumerate(blocks) if block.kind == "heading"), None)]


def sections(blocks: list[Block]) -> list[Section]:
    found: list[Section] = []
    open_: list[Section] = []
    for block in blocks:
        while block.kind == "heading" and open_ and open_[-1].heading.level >= block.level:
            open_.pop()
        for section in open_:
            section.blocks.append(block)
        if block.kind == "heading":
            found.append(Section(block, []))
            open_.append(found[-1])
    return found


def divide(blocks: list[Block], heads: Sequence[Block]) -> list[Section]:
    """Cut the blocks at each of `heads`, whatever kind of block those are."""
    wanted = set(heads)
    starts = [at for at, block in enumerate(blocks) if block in wanted]
    return [
        Section(blocks[start], blocks[start + 1 : end])
        for start, end in pairwise([*starts, len(blocks)])
    ]


def render(blocks: Iterable[Block]) -> str:
    """Write blocks as light Markdown, in one way however they were spaced and wrapped."""
    pieces: list[str] = []
    previous = None
    for block in blocks:
        close = block.kind == previous and (
            block.kind == "item" or (block.kind == "row" and block.level > 0)
        )
        pieces += ["\n" if close else "\n\n", _line(block)]
        previous = block.kind
    return "".join(pieces).strip()


def _line(block: Block) -> str:
    if block.kind == "verbatim":
        return f"```\n{block.text}\n```"
    text, at = "", 0
    for start, end, target in block.links:
        if block.text[start:end] != target and start >= at:
            text += f"{block.text[at:start]}[{block.text[start:end]}]({target})"
            at = end
    text = " ".join((text + block.text[at:]).split())
    match block.kind:
        case "heading":
            return f"{'#' * block.level} {text}"
        case "row":
            return f"| {text}" + ("" if block.level else "\n" + "| --- " * len(block.cells) + "|")
        case "item":
            return f"{'  ' * (block.level - 1)}{f'{block.number}.' if block.number else '-'} {text}"
    return "  " * block.level + text
