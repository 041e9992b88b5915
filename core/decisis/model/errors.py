"""Every way in which a request can be refused. A message says what to do next."""

from typing import ClassVar


class DecisisError(Exception):
    """A request was refused or failed, and nothing was written."""

    status: ClassVar[int] = 500

    def __init__(self, message: str = "", *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        """How many seconds to wait before trying again, if that may help."""


class Unauthorized(DecisisError):
    """The token is missing, unknown, expired or revoked."""

    status = 401


class Forbidden(DecisisError):
    """The caller can see the thing, but may not do this to it."""

    status = 403


class NotFound(DecisisError):
    """The thing is absent or hidden; the two look alike."""

    status = 404


class Conflict(DecisisError):
    """The request disagrees with what is already recorded."""

    status = 409


class Stale(Conflict):
    """The record has changed since the caller read it."""


class TooLarge(DecisisError):
    """The request is past a limit on size."""

    status = 413


class Invalid(DecisisError):
    """The input is wrong in the way that the message names."""

    status = 422


class RateLimited(DecisisError):
    """The caller has sent too many requests."""

    status = 429


class Unavailable(DecisisError):
    """The store or the server cannot be used now."""

    status = 503
