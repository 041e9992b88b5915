"""Markdown, with its YAML front matter, as an outline."""

import re
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from decisis_plugins.adr.markup.blocks import Block, Document, Link, row

_PARSER = MarkdownIt("commonmark", {"maxNesting": 60}).enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(
    r"\A\s*(?:---|\+\+\+)[ \t]*\n(.*?\n)??(?:---|\.\.\.|\+\+\+)[ \t]*(?:\n|\Z)", re.DOTALL
)
_FIELD = re.compile(r"^([^\W\d][\w -]{0,40}?)(?::| ?=)[ \t]+(.+)$", re.MULTILINE)
_LAYOUT_TAG = re.compile(
    r"</?(?:a|b|i|em|strong|span|font|u|sub|sup|img|kbd|code|p|div)\b|<!--", re.IGNORECASE
)
_DEEPEST = 8


def parse(text: str) -> Document:
    front_matter: dict[str, Any] = {}
    if (found := _FRONT_MATTER.match(text)) and (front_matter := _front_matter(found[1] or "")):
        text = text[found.end() :]
    return Document(front_matter, _blocks(_PARSER.parse(text)))


def inline(text: str) -> Block:
    """One line of Markdown, such as a value in the front matter."""
    return _inline(_PARSER.parseInline(text)[0])


def _front_matter(source: str) -> dict[str, Any]:
    """Values stay text. What YAML refuses (`title: A: B`, TOML) or would inflate goes by lines."""
    try:
        if _is_small(source) and isinstance(fields := yaml.load(source, yaml.BaseLoader), dict):
            return fields
    except yaml.YAMLError:
        pass
    return {name: value.strip().strip("\"'") for name, value in _FIELD.findall(source)}


def _is_small(source: str) -> bool:
    depth = 0
    for event in yaml.parse(source, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(
            event, yaml.CollectionEndEvent
        )
        if isinstance(event, yaml.AliasEvent) or depth > _DEEPEST:
            return False
    return True


def _blocks(tokens: list[Token]) -> list[Block]:
    blocks: list[Block] = []
    cells: list[Block] = []
    numbers: list[int] = []  # of the lists that are open; 0 for bullets
    rows = 0
    for at, token in enumerate(tokens):
        match token.type:
            case "bullet_list_open" | "ordered_list_open":
                numbers.append(0 if token.tag == "ul" else int(token.attrs.get("start", 1)))
            case "bullet_list_close" | "ordered_list_close":
                numbers.pop()
            case "list_item_close" if numbers[-1]:
                numbers[-1] += 1
            case "table_open":
                rows = 0
            case "tr_close":
                blocks.append(row(cells, rows))
                cells, rows = [], rows + 1
            case "fence" | "code_block" | "html_block":
                blocks.append(Block("verbatim", token.content.rstrip(), len(numbers)))
            case "inline":
                block, parent = _inline(token), tokens[at - 1]
                block.level = len(numbers)
                if parent.type == "heading_open":
                    block.kind, block.level = "heading", int(parent.tag[1])
                elif tokens[at - 2].type == "list_item_open":
                    block.kind, block.number = "item", str(numbers[-1] or "")
                if parent.tag in {"th", "td"}:
                    cells.append(block)
                elif block.text:
                    blocks.append(block)
    return blocks


def _inline(token: Token) -> Block:
    text, bold, bold_opens = "", 0, False
    links: list[Link] = []
    for child in token.children or ():
        match child.type:
            case "text" | "code_inline":
                text += child.content
            case "image":
                badge = re.search(r"/badge/(\w+)-(\w+)", str(child.attrs["src"]))
                text += f"{badge[1]}: {badge[2]}" if badge else child.content
            case "softbreak" | "hardbreak":
                text += "\n"
            case "html_inline" if child.content.lower().startswith("<br"):
                text += "\n"
            case "html_inline" if child.content.lower() in {"<s>", "</s>", "<del>", "</del>"}:
                text += "~~"
            case "html_inline" if not _LAYOUT_TAG.match(child.content):
                text += child.content  # `List<Order>` is not markup
            case "s_open" | "s_close":
                text += "~~"
            case "strong_open":
                bold_opens = (
                    not any(character.isalpha() for character in text[:20]) and len(text) < 20
                )
            case "strong_close" if bold_opens:
                bold = len(text)
            case "link_open":
                links.append(Link(len(text), len(text), str(child.attrs["href"])))
            case "link_close":
                links[-1] = links[-1]._replace(end=len(text))
    return Block("text", text, bold=bold, links=links).part(0)
