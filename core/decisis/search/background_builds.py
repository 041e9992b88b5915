"""Letting a request wait for a long index build while it holds no thread and no connection."""

import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar

from decisis.model.errors import Unavailable

LONG_BUILD = 5_000
"""How many entries of a trail an index must lack for its build to count as long."""
will_retry: ContextVar[bool] = ContextVar("will_retry", default=False)
"""Set by a caller that catches `IndexBuilding`. Any other waits for the build where it is."""


class IndexBuilding(Unavailable):
    def __init__(self, builder: threading.Thread) -> None:
        super().__init__("the search index is being built; try again soon")
        self.builder = builder


class BackgroundBuilds:
    def __init__(self) -> None:
        self._builders: dict[str, threading.Thread] = {}
        self._lock = threading.Lock()

    def start(self, org: str, build: Callable[[], object]) -> IndexBuilding:
        """Begin the org's build unless it is running, and return the error to raise meanwhile."""

        def run() -> None:
            with suppress(Exception):  # the request that is tried again meets it, and reports it
                build()
            with self._lock:
                del self._builders[org]

        with self._lock:
            if org not in self._builders:
                self._builders[org] = threading.Thread(target=run, daemon=True)
                self._builders[org].start()
            return IndexBuilding(self._builders[org])
