"""Sharing a worker's threads, so that an org which is busy or blocked delays only itself.

An org has one lane for GET and one for the rest, which is all that can wait on the org's write lock
or on its index being built. A request waits for its lane here, holding no thread and no connection.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from anyio import CapacityLimiter

from decisis.interfaces.http.long_polling import IDLE
from decisis.interfaces.server.asgi_context import AsgiContext, Message, Next
from decisis.model import tokens
from decisis.model.errors import RateLimited

WIDTH = 3
QUEUE = 256


class ConcurrencyLimit:
    def __init__(self) -> None:
        self._lanes: WeakValueDictionary[tuple[str, bool], CapacityLimiter] = WeakValueDictionary()

    async def __call__(self, exchange: AsgiContext, onward: Next) -> None:
        if exchange.is_trivial:
            return await onward()
        org = tokens.org_of(exchange.token) if exchange.token else ""  # the public is one org here
        key = org, exchange.method in ("GET", "HEAD")
        if (lane := self._lanes.get(key)) is None:
            lane = self._lanes[key] = CapacityLimiter(WIDTH)
        turn = _Turn(lane, exchange)
        exchange.scope[IDLE] = turn.idle
        try:
            if exchange.method in ("POST", "PUT", "PATCH"):
                exchange.receive = turn.take_once_received
            else:
                await turn.take()
            await onward()
        except RateLimited as error:
            await exchange.refuse(error)
        finally:
            turn.end()


class _Turn:
    """It lasts from the request's last byte to the reply's first, so a slow client holds none."""

    def __init__(self, lane: CapacityLimiter, exchange: AsgiContext) -> None:
        self._lane, self._receive = lane, exchange.receive
        self._is_held = self._is_over = False
        exchange.on_reply.append(self.end)

    async def take(self) -> None:
        if self._lane.statistics().tasks_waiting >= QUEUE:
            raise RateLimited(f"this org has {QUEUE} requests waiting already; send fewer at once")
        await self._lane.acquire_on_behalf_of(self)
        self._is_held = True

    async def take_once_received(self) -> Message:
        message = await self._receive()
        is_last = message["type"] == "http.request" and not message.get("more_body")
        if is_last and not self._is_over:
            await self.take()
        return message

    @asynccontextmanager
    async def idle(self) -> AsyncIterator[None]:
        """Give the slot up for the block, and queue for it again afterwards."""
        self._lane.release_on_behalf_of(self)
        self._is_held = False
        yield
        await self.take()

    def end(self) -> None:
        if self._is_held:
            self._lane.release_on_behalf_of(self)
        self._is_held, self._is_over = False, True
