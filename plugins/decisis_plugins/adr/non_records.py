"""Tells a record from the other pages of its folder: indexes, guides and templates."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from decisis_plugins.adr import naming, words
from decisis_plugins.adr.markup.blocks import Block
from decisis_plugins.adr.status import Standing

_FILLER = re.compile(r"m?adr|short|long|full|minimal|bare|decision|record|new|md|[xnymd\d]+")


class Signs(NamedTuple):
    """What a page has of a record."""

    titled: bool
    dated: bool
    standing: Standing
    decides: bool


def why_no_record(path: PurePosixPath, blocks: list[Block], signs: Signs) -> str | None:
    numbered, has_status = naming.number(path) is not None, bool(signs.standing.status)
    if not blocks:
        return "it is empty"
    if _is_template(path, blocks, signs):
        return "it is a template"
    has_own_folder = path.parent.name and (numbered or (has_status and signs.decides))
    if naming.is_about_folder(path) and not has_own_folder:
        return "it is an index, or a guide to the folder"
    if has_status or signs.decides:
        return None
    prose = [block for block in blocks if block.kind != "heading"]
    if not naming.number(path) and 2 * sum(map(_points_inside, prose)) >= len(prose) > 0:
        return "it is an index"
    if numbered or signs.standing.written or (signs.dated and len(blocks) > len(prose) + 1):
        return None
    return "it has no number, status, date or decision"


def _points_inside(block: Block) -> bool:
    return block.text.startswith("toctree") or any("://" not in link.target for link in block.links)


def _is_template(path: PurePosixPath, blocks: list[Block], signs: Signs) -> bool:
    """A name may say "template" because templates are the subject, so the content has a say."""
    name, numbered = naming.slug(path), bool(naming.number(path))
    named_so = bool(words.find(name, "template"))
    others = [word for word in re.split("[ .]", words.fold(name)) if not _FILLER.fullmatch(word)]
    only_that = named_so and len(others) <= 1
    filled_in = signs.standing.status and signs.dated
    shelved = any(folder.lower().strip("_s") == "template" for folder in path.parts[:-1])
    if not numbered and (only_that or (shelved and not filled_in)):
        return True
    prose = [block.text for block in blocks if block.kind in {"text", "item"} and not block.links]
    unwritten = 2 * sum(map(naming.is_placeholder, prose)) >= len(prose) > 0
    if named_so and not filled_in:
        return unwritten or (not signs.titled and (only_that or not numbered))
    return unwritten and not signs.titled
