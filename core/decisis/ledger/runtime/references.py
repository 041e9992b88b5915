"""From what people write (an id or its start, `TYPE:KEY`, a web address) to a visible record."""

import re
from collections.abc import Iterable
from hashlib import sha256

from decisis.model import ids, limits
from decisis.model.base import quoted
from decisis.model.errors import DecisisError, Invalid, NotFound
from decisis.model.scopes import scope_of
from decisis.model.trail import operations as ops
from decisis.model.vocabulary import REFERENCE
from decisis.store.read.reader import Reader, Stub

_WEB_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)


def is_web_address(reference: str) -> bool:
    return _WEB_ADDRESS.fullmatch(reference.strip()) is not None


def address_key(address: str) -> str:
    """The key of the `reference` entity that stands for a web address."""
    fits = len(address) <= limits.KEY_CHARACTERS
    return address if fits else f"sha256:{sha256(address.encode()).hexdigest()}"


class References:
    """Remembers its answers within one transaction, so that a batch asks the store only once."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._by_id: dict[str, Stub | None] = {}
        self._by_key: dict[str, list[Stub]] = {}

    def prefetch(self, references: Iterable[str] = (), keys: Iterable[str] = ()) -> None:
        wanted_ids, wanted_keys = set(), set(keys)
        for reference in map(str.strip, references):
            if ids.is_id(reference):
                wanted_ids.add(reference)
            elif ":" in reference:
                wanted_keys.add(_type_and_key(reference)[1])
        wanted_ids.update(filter(ids.is_id, wanted_keys))
        wanted_ids = {id_ for id_ in wanted_ids if id_ not in self._by_id}
        wanted_keys = {key for key in wanted_keys if key not in self._by_key}
        self._by_id |= dict.fromkeys(wanted_ids) | self._reader.stubs(wanted_ids)
        self._by_key |= {key: [] for key in wanted_keys}
        for stub in self._reader.stubs_with_keys(wanted_keys):
            self._remember(stub)

    def keyed(self, type_: str, key: str, audience: str) -> Stub | None:
        """The record with this key in exactly this scope."""
        return next((s for s in self.with_key(type_, key) if s.audience == audience), None)

    def target(self, reference: str, type_: str | None = None) -> Stub:
        """The record that a request is about."""
        stub = self._find(reference, None, NotFound)
        if type_ and stub.type != type_:
            raise NotFound(f"{stub.id} is a {stub.type}, not a {type_}")
        return stub

    def mentioned(self, reference: str, field: str, near: str | None = None) -> Stub:
        """A record that a request mentions in `field`. A key is looked for in `near` first."""
        try:
            return self._find(reference, near, Invalid)
        except Invalid as error:
            raise Invalid(f"{field}: {error}") from None

    def follow(self, operation: ops.Operation) -> None:
        """Stay true to an operation that was just applied."""
        if isinstance(operation, ops.CreateDecision | ops.CreateEntity) and operation.data:
            is_decision = isinstance(operation, ops.CreateDecision)
            status = getattr(operation if is_decision else operation.data, "status", None)
            key, author = operation.data.key, self._reader.viewer.id or ""
            self._remember(
                Stub(
                    operation.id,
                    operation.entity,
                    key,
                    operation.audience,
                    status,
                    "",
                    author,
                    False,
                )
            )
            for ref in getattr(operation, "refs", ()):
                if ref.relation == "supersedes" and (
                    displaced := self._by_id.pop(ref.target, None)
                ):
                    self._by_key.pop(displaced.key or "", None)
            return
        if not isinstance(operation, ops.AddLink) or operation.relation == "supersedes":
            self._by_id.clear()
            self._by_key.clear()

    def _remember(self, stub: Stub) -> None:
        self._by_id[stub.id] = stub
        if stub.key in self._by_key:
            self._by_key[stub.key].append(stub)

    def with_key(self, type_: str, key: str) -> list[Stub]:
        """In any scope. An export gives a record that has no key its id for one."""
        if key not in self._by_key:
            self.prefetch(keys=[key])
        found = self._by_key[key]
        if not found and ids.is_id(key):
            self.prefetch([key])
            found = [stub] if (stub := self._by_id[key]) else []
        return [stub for stub in found if stub.type == type_]

    def _find(self, reference: str, near: str | None, absent: type[DecisisError]) -> Stub:
        reference = reference.strip()
        if ids.is_id(reference):
            if reference not in self._by_id:
                self.prefetch([reference])
            found = [stub] if (stub := self._by_id[reference]) else []
        elif ids.starts_an_id(reference.lower()):
            found = self._reader.stubs_starting(reference.lower())
        elif ":" in reference:
            found = self.with_key(*_type_and_key(reference))
            found = [stub for stub in found if stub.audience == near] or found
        else:
            found = []
        if not found:
            raise absent(
                f"you can see no record {quoted(reference)}; "
                "give its id, the start of its id, TYPE:KEY or, for evidence, a web address"
            )
        if len(found) > 1:
            choices = ", ".join(sorted(f"{s.id} ({scope_of(s.audience)})" for s in found))
            raise Invalid(f"{quoted(reference)} is ambiguous; use one of {choices}")
        return found[0]


def _type_and_key(reference: str) -> tuple[str, str]:
    if is_web_address(reference):
        return REFERENCE.name, address_key(reference)
    type_, _, key = reference.partition(":")
    return type_.lower(), key
