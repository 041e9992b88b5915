"""Encrypting the secrets that the database holds, with a key that it does not hold."""

import json
import os
import secrets
from base64 import b64decode, b64encode
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from decisis.model.errors import Unavailable

MIN_KEY_LENGTH = 16
_NONCE_BYTES = 12
_HOW = "set DECISIS_SECRET_KEY to the output of `openssl rand -hex 32`, the same on every node"


class Cipher:
    """AES-GCM under the operator's `key` or, without one, under a key that is made in `key_file`.

    A value is bound to its `context`, so a row that is copied to another org does not decrypt.
    """

    def __init__(self, key: str | None, key_file: Path | None) -> None:
        self._key = key
        self._key_file = key_file

    def encrypt(self, value: Any, context: str) -> str:
        if self._key is None and self._key_file and not self._key_file.exists():
            _create_key_file(self._key_file)
        if not (ciphers := self._ciphers()):
            raise Unavailable(f"this server cannot keep secrets yet; its operator must {_HOW}")
        nonce = secrets.token_bytes(_NONCE_BYTES)
        encrypted = ciphers[0].encrypt(nonce, json.dumps(value).encode(), context.encode())
        return b64encode(nonce + encrypted).decode()

    def decrypt(self, text: str, context: str) -> Any:
        from cryptography.exceptions import InvalidTag

        stored = b64decode(text)
        nonce, encrypted = stored[:_NONCE_BYTES], stored[_NONCE_BYTES:]
        for cipher in self._ciphers():
            with suppress(InvalidTag):
                return json.loads(cipher.decrypt(nonce, encrypted, context.encode()))
        raise Unavailable(
            "a secret was stored under another key; restore DECISIS_SECRET_KEY, or set it again"
        )

    def _ciphers(self) -> list[Any]:
        """Return the operator's key first. The file's still opens what was stored before it."""
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        if self._key and len(self._key) < MIN_KEY_LENGTH:
            raise Unavailable(f"the secret key is under {MIN_KEY_LENGTH} characters; {_HOW}")
        keys = [os.fsencode(self._key)] if self._key else []
        if self._key_file and self._key_file.exists():
            keys.append(self._key_file.read_bytes().strip())
        return [AESGCM(sha256(key).digest()) for key in keys]


def _create_key_file(path: Path) -> None:
    """Link a finished file into place, so that processes which race agree on one whole key."""
    with NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(secrets.token_hex(32).encode() + b"\n")
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, path)
