"""Rate limits, kept in a worker's memory: for each token, and for each address that has none."""

import math
import time
from collections import OrderedDict

from decisis.interfaces.server.asgi_context import AsgiContext, Next
from decisis.model import tokens
from decisis.model.errors import RateLimited

REMEMBERED = 50_000


class _Allowances:
    """Each caller has a minute's worth of requests, which refills evenly."""

    def __init__(self, per_minute: int) -> None:
        self._cost = 60 / per_minute
        self._full_at: OrderedDict[str, float] = OrderedDict()

    def __contains__(self, caller: str) -> bool:
        return caller in self._full_at

    def seconds_to_wait(self, caller: str) -> int:
        owed = max(0, self._full_at.get(caller, 0) - time.monotonic())
        return max(0, math.ceil(owed + self._cost - 60))

    def spend(self, caller: str) -> None:
        self._full_at[caller] = max(self._full_at.pop(caller, 0), time.monotonic()) + self._cost
        if len(self._full_at) > REMEMBERED:
            self._full_at.popitem(last=False)

    def forget(self, caller: str) -> None:
        self._full_at.pop(caller, None)


class RateLimit:
    def __init__(self, per_minute: int) -> None:
        self._detail = f"the limit is {per_minute:,} requests a minute; wait as Retry-After says"
        self._tokens = _Allowances(per_minute)
        self._strangers = _Allowances(per_minute)
        self._guessers = _Allowances(per_minute)

    async def __call__(self, exchange: AsgiContext, onward: Next) -> None:
        if exchange.is_trivial:
            return await onward()
        if exchange.token:
            allowances, caller = self._tokens, tokens.hashed(exchange.token)
        else:
            allowances, caller = self._strangers, exchange.address
        # Inventing a token must not buy a new allowance: until one has worked, its address pays.
        unproven = exchange.token and caller not in allowances
        payer = (self._guessers, exchange.address) if unproven else (allowances, caller)
        if wait := payer[0].seconds_to_wait(payer[1]):
            return await exchange.refuse(RateLimited(self._detail, retry_after=wait))
        allowances.spend(caller)
        await onward()
        if unproven and exchange.status >= 300:
            allowances.forget(caller)
            self._guessers.spend(exchange.address)
        return None
