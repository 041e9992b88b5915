"""The entries that `decisis setup` puts in files. Each adds itself to a text, or takes itself out.

An empty text is a file that is not there. A text that cannot be understood raises `ValueError`.
An entry that is there already is left as it is, since someone may have edited it.
"""

import re
import tomllib
from dataclasses import dataclass, field
from typing import Any, Protocol

import tomlkit

from decisis_plugins.agents.setup import jsonc

NAME = "decisis"
_BEGIN, _END = "<!-- decisis:begin -->", "<!-- decisis:end -->"
_BLOCK = re.compile(f"{_BEGIN}.*?{_END}\n?", re.DOTALL)
_OUR_HOOK = re.compile(r"""\bdecisis(\.exe)?["']? context\b""")


class Entry(Protocol):
    @property
    def file(self) -> str: ...

    def added(self, text: str) -> str: ...

    def removed(self, text: str) -> str: ...


@dataclass(frozen=True)
class Instructions:
    """A marked block in Markdown. What stands between the marks is ours, and is kept current."""

    file: str
    words: str

    def added(self, text: str) -> str:
        block = f"{_BEGIN}\n{self.words}{_END}\n"
        if found := self._block(text):
            return text[: found.start()] + block + text[found.end() :]
        return f"{text}\n{block}" if text else block

    def removed(self, text: str) -> str:
        if not (found := self._block(text)):
            return text
        before, after = text[: found.start()], text[found.end() :]
        return (before if after[:1].strip() else before.removesuffix("\n")) + after

    def _block(self, text: str) -> re.Match[str] | None:
        found = _BLOCK.search(text)
        if not text.count(_BEGIN) == text.count(_END) == bool(found):
            raise ValueError(f"it must have one {_BEGIN} and then one {_END}, or neither")
        return found


@dataclass(frozen=True)
class JsonServer:
    file: str
    section: str
    server: dict[str, Any]
    comments: bool = False

    def added(self, text: str) -> str:
        text = text if text.strip() else "{}\n"
        servers = _at(text, [self.section], dict, self.comments)
        if servers is None:
            return jsonc.add(text, [], self.section, {NAME: self.server})
        return text if NAME in servers else jsonc.add(text, [self.section], NAME, self.server)

    def removed(self, text: str) -> str:
        if NAME not in (_at(text, [self.section], dict, self.comments) or ()):
            return text
        return _pruned(text, [self.section, NAME])


@dataclass(frozen=True)
class JsonHook:
    """An item under `hooks` and `event`. The file must also have the `required` members."""

    file: str
    event: str
    hook: dict[str, Any]
    required: dict[str, Any] = field(default_factory=dict)
    comments: bool = False

    def added(self, text: str) -> str:
        text = text if text.strip() else "{}\n"
        for key, value in self.required.items():
            if key not in _at(text, [], dict, self.comments):
                text = jsonc.add(text, [], key, value)
        if self._find_hook(text):
            return text
        if _at(text, ["hooks"], dict, self.comments) is None:
            return jsonc.add(text, [], "hooks", {self.event: [self.hook]})
        if _at(text, ["hooks", self.event], list, self.comments) is None:
            return jsonc.add(text, ["hooks"], self.event, [self.hook])
        return jsonc.add(text, ["hooks", self.event], None, self.hook)

    def removed(self, text: str) -> str:
        while path := self._find_hook(text):
            text = _pruned(text, path)
            if self.required and text and jsonc.read(text, comments=True) == self.required:
                return ""
        return text

    def _find_hook(self, text: str) -> jsonc.KeyPath | None:
        """Find the path to our hook, which someone may have moved into a group of theirs."""
        for n, item in enumerate(_at(text, ["hooks", self.event], list, self.comments) or ()):
            path: jsonc.KeyPath = ("hooks", self.event, n)
            if _is_ours(item):
                return path
            if isinstance(item, dict) and isinstance(group := item.get("hooks"), list):
                for m, hook in enumerate(group):
                    if _is_ours(hook):
                        return (*path, "hooks", m) if len(group) > 1 else path
        return None


@dataclass(frozen=True)
class TomlServer:
    file: str
    section: str
    server: dict[str, Any]

    def added(self, text: str) -> str:
        document = tomlkit.parse(text)
        if NAME in (servers := self._servers(document)):
            # A missing variable would send the agent to another store, so any is added.
            passed = servers[NAME].get("env_vars") if isinstance(servers[NAME], dict) else None
            if isinstance(passed, list):
                passed.extend([name for name in self.server["env_vars"] if name not in passed])
            return tomlkit.dumps(document)
        table = tomlkit.dumps({self.section: {NAME: self.server}})
        added = f"{text}\n{table}" if text else table
        try:
            tomllib.loads(added)
        except ValueError:
            raise ValueError(f"write {self.section} as [{self.section}.NAME] tables") from None
        return added

    def removed(self, text: str) -> str:
        document = tomlkit.parse(text)
        if NAME not in self._servers(document):
            return text
        table = tomlkit.dumps({self.section: {NAME: self.server}})
        if text.endswith(table):
            return text.removesuffix(table).removesuffix("\n")
        del self._servers(document)[NAME]
        return tomlkit.dumps(document)

    def _servers(self, document: tomlkit.TOMLDocument) -> dict[str, Any]:
        servers = document.get(self.section, {})
        if not isinstance(servers, dict):
            raise ValueError(f"{self.section} must be a table")
        return servers


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and bool(_OUR_HOOK.search(str(hook.get("command"))))


def _at(text: str, path: list[str], kind: type, comments: bool) -> Any:
    """Return the value at a path of keys, or None if it is not there."""
    value = jsonc.read(text if text.strip() else "{}", comments=comments)
    for step in path:
        if not isinstance(value, dict):
            raise ValueError(f"{step} must lie in an object")
        if step not in value:
            return None
        value = value[step]
    if not isinstance(value, kind):
        wanted = "a list" if kind is list else "an object"
        raise ValueError(f"{'.'.join(path) or 'it'} must be {wanted}")
    return value


def _pruned(text: str, path: jsonc.KeyPath) -> str:
    """Remove the value at a path, and each container above it that is then empty."""
    text = jsonc.remove(text, path)
    while (path := path[:-1]) and jsonc.is_empty(text, path):
        text = jsonc.remove(text, path)
    return "" if "".join(text.split()) == "{}" else text
