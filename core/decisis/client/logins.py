"""The servers that this user has logged in to, kept in a file that only they can read."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from decisis.client.settings import setting
from decisis.model.errors import Invalid


class Login(NamedTuple):
    url: str
    org: str | None
    token: str | None


def file() -> Path:
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")  # noqa: PTH111
    return Path(config, "decisis", "logins.json")


def saved() -> list[Login]:
    """The latest first."""
    try:
        return [Login(**login) for login in json.loads(file().read_bytes())]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (ValueError, TypeError):
        raise Invalid(f"{file()} is damaged; delete it, and log in again") from None


def server(org: str | None = None) -> Login | None:
    """The server that commands go to, if any. The environment comes before a saved login."""
    url, token, org = setting("URL"), setting("TOKEN"), org or setting("ORG")
    if url and token:
        return Login(url, org, token)
    if not url and (token or setting("HOME") or setting("DATABASE_URL")):
        return None
    # A saved token goes to the address that it was saved with, and to no other.
    there = [login for login in saved() if not url or login.url == url.rstrip("/")]
    login = next((login for login in there if org in (None, login.org)), None)
    return login or (Login(url, org, None) if url else None)


@contextmanager
def editing() -> Iterator[list[Login]]:
    """The file is made first, so that an invitation is not spent on a token that cannot be kept."""
    logins = saved()
    file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with NamedTemporaryFile("w", dir=file().parent, delete=False) as draft:  # its mode is 600
        try:
            yield logins
            json.dump([login._asdict() for login in logins], draft, indent=2)
            draft.close()
            Path(draft.name).replace(file())
        finally:
            Path(draft.name).unlink(missing_ok=True)
