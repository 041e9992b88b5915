"""reStructuredText, Sphinx's too, as an outline. No directive runs, so none can read a file."""

import re
from collections.abc import Iterator

from docutils import nodes
from docutils.frontend import get_default_settings
from docutils.parsers.rst import Parser
from docutils.utils import new_document

from decisis_plugins.adr.markup.blocks import Block, Document, Link, row

# Directives become comments and keep their text; roles that point at documents become plain links.
_DIRECTIVE = re.compile(r"^([ \t]*\.\. +(?:\|[^|\n]+\| +)?[\w:+.-]+?) ?::(?=\s|$)", re.MULTILINE)
_POINTER = re.compile(r":(?:doc|ref|any):`([^`<]{0,300})(?:<([^`>]{1,300})>)?`")
_ROLE = re.compile(r"(?<![\w:]):[\w:+.-]{1,40}:`([^`]{1,300})`")
_LONGEST_PARAGRAPH = 20_000


def parse(text: str) -> Document:
    settings = get_default_settings(Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5
    settings.line_length_limit = len(text) * 8 + 1000
    document = new_document("", settings)
    text = _POINTER.sub(
        lambda m: f"`{m[1].strip()} <{m[2] or m[1]}>`__", _DIRECTIVE.sub(r"\1:", text)
    )
    text = _ROLE.sub(r"``\1``", text)
    # docutils takes quadratic time over inline markup, so a huge paragraph is read as plain text.
    paragraphs = (
        re.sub(r"[*`|_\\]", r"\\\g<0>", p) if len(p) > _LONGEST_PARAGRAPH else p
        for p in text.split("\n\n")
    )
    Parser().parse("\n\n".join(paragraphs), document)
    addresses = {
        n: t["refuri"] for t in document.findall(nodes.target) if "refuri" in t for n in t["names"]
    }
    return Document({}, list(_blocks(document, addresses, rank=0, depth=0)))


def _blocks(
    parent: nodes.Element, addresses: dict[str, str], rank: int, depth: int
) -> Iterator[Block]:
    for place, node in enumerate(parent.children, 1):
        match node:
            case nodes.section():
                yield from _blocks(node, addresses, rank + 1, depth)
            case nodes.title():
                yield _inline(Block("heading", level=max(rank, 1)), node, addresses)
            case nodes.list_item() | nodes.definition_list_item():
                inside = list(_blocks(node, addresses, rank, depth + 1))
                if inside and inside[0].kind == "text":
                    inside[0].kind = "item"
                    inside[0].number = (
                        str(place) if isinstance(parent, nodes.enumerated_list) else ""
                    )
                yield from inside
            case nodes.field():
                yield _inline(
                    Block("text", f"{node[0].astext()}: ", depth), node.children[1], addresses
                )
            case nodes.table():
                for at, line in enumerate(node.findall(nodes.row)):
                    yield row(
                        [_inline(Block("text"), cell, addresses) for cell in line.children], at
                    )
            case nodes.literal_block() | nodes.comment() | nodes.doctest_block():
                yield Block("verbatim", node.astext(), depth)
            case nodes.system_message():  # what docutils could not read is still the author's text
                yield from (
                    Block("verbatim", text.astext(), depth)
                    for text in node.findall(nodes.literal_block)
                )
            case nodes.target():
                pass
            case nodes.TextElement():
                yield _inline(Block("text", level=depth), node, addresses)
            case nodes.Element():
                yield from _blocks(node, addresses, rank, depth)


def _inline(block: Block, parent: nodes.Node, addresses: dict[str, str]) -> Block:
    for node in parent.children:
        start = len(block.text)
        if isinstance(node, nodes.paragraph | nodes.list_item | nodes.bullet_list):
            block = _inline(block, node, addresses)
            block.text += "\n"
        elif not isinstance(node, nodes.system_message):
            block.text += node.astext().replace("``", "")
        if isinstance(node, nodes.strong) and not start:
            block.bold = len(block.text)
        elif isinstance(node, nodes.reference) and (
            to := node.get("refuri") or addresses.get(node.get("refname"))
        ):
            block.links.append(Link(start, len(block.text), to))
    return block.part(0)
