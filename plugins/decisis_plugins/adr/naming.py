"""What a file's name and its title say: the record's number and its question."""

import re
from pathlib import PurePosixPath

from decisis_plugins.adr import words
from decisis_plugins.adr.markup.blocks import Block, Document

_ABOUT_THE_FOLDER = {"readme", "index", "_index", "toc", "contents", "summary", "_sidebar"}
_NUMBERED = re.compile(
    r"(?:(?:[a-z]+[-_ ]){0,4}?(?=\d{3}|adr[-_ ]?\d))?(?:adr[-_ ]?)?"  # a project's prefix
    r"(\d{4}-\d\d-\d\d|\d{1,20})(?![a-z\d])[-_ .]*"
)
_KIND = r"(?:(?:any |architectur(?:e|al) )?decision records?|architectur(?:e|al) decision|m?adr)"
_ID = r"(?:(?:[a-z]+[-_]){0,3}\d+(?:[-.]\d+)*[a-z]?(?!\w)|[xn]{3,4}\b)"
_PREFIX = re.compile(
    rf"\[?(?:.{{1,30}} - )?(?:[a-z]+-)?{_KIND}(?:[ #:_-]{{0,3}}{_ID}\]?[ .:)|·-]*|\]? ?[:-] )"
    r"|\[?(?:[a-z]{1,8}[ -])?0\d+\]?(?: ?[.:)-] ?| )"  # padded with zeros
    r"|\d+[.)] "
)
_PLACEHOLDER = re.compile(r"[{\[<].*[}\]>]\.?|…|\.\.\.")
_ONLY_A_KIND = re.compile(
    rf"(?:.* - )?{_KIND}(?: template)?|(?:short )?title(?: of .*| here| goes here)?|template|"
)
_NO_TITLE = ("status", "date", "title", "context", "decision", "history")


def stem(path: PurePosixPath) -> str:
    """A record that has a folder to itself is named by the folder."""
    return path.parent.name if is_about_folder(path) and path.parent.name else path.stem


def is_about_folder(path: PurePosixPath) -> bool:
    return path.stem.lower().partition(".")[0] in _ABOUT_THE_FOLDER


def number(path: PurePosixPath) -> int | None:
    found = _NUMBERED.match(words.fold(stem(path)))
    return int(found[1].replace("-", "")) if found else None


def slug(path: PurePosixPath) -> str:
    """The name's words after its number."""
    name = stem(path)
    found = _NUMBERED.match(words.fold(name))
    return re.sub(r"[-_ ]+", " ", name[found.end() if found else 0 :] or name)


def title_block(document: Document) -> Block | None:
    """The first heading, unless it opens a section; or a bold line that stands for one."""
    blocks = [block for block in document.blocks if block.kind != "verbatim"]
    if headings := [block for block in blocks if block.kind == "heading"]:
        first, *others = headings
        outranks = all(other.level > first.level for other in others)
        opens = first is blocks[0] and "title" not in document.front_matter
        if words.means(first.text, *_NO_TITLE):
            if first.level == 1 and others and outranks:
                return first
        elif first.level == 1 or outranks or opens:
            return first
    bold = (b for b in blocks[:1] if b.kind == "text" and b.bold == len(b.text))
    return next(
        (b for b in bold if ":" not in b.text[-1:] and not words.opens(b.text, *_NO_TITLE)), None
    )


def question(title: str, path: PurePosixPath) -> str | None:
    """The title without its number. None when a template's title was left in place."""
    title = " ".join(title.split())
    own = re.compile(
        rf"(?:(?:decision |[a-z]{{2,5}}-){number(path)}(?:[.:]| -)|{number(path)}(?::| -)) "
    )
    for _ in range(2):  # "ADR: 12. Use X"
        if prefix := _PREFIX.match(words.fold(title)) or own.match(words.fold(title)):
            title = title[prefix.end() :].strip()
            if re.search(r"\d", prefix[0]):
                break
    if title[:1] == title[-1:] == '"' and title.count('"') == 2:
        title = title[1:-1]
    return None if is_placeholder(title) or _ONLY_A_KIND.fullmatch(words.fold(title)) else title


def is_placeholder(text: str) -> bool:
    """True of `{title}`, and not of `[Draft] Use X [v2]`."""
    line = " ".join(text.split())
    return bool(_PLACEHOLDER.fullmatch(line)) and not re.search(r"[\]}>].*\w.*[\[{<]", line[:200])
