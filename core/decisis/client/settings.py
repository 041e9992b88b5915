"""The DECISIS_* environment variables."""

import os
from pathlib import Path

from decisis.model.errors import Invalid

HOME = ".decisis"


def setting(name: str) -> str | None:
    """The value of `DECISIS_<name>`. An empty one counts as unset."""
    return os.environ.get(f"DECISIS_{name}", "").strip() or None


def number(name: str, default: int) -> int:
    text = setting(name) or str(default)
    if not text.isdecimal():
        raise Invalid(f"DECISIS_{name} must be a whole number, 0 or more")
    return int(text)


def home() -> Path:
    """The nearest `.decisis/` upward; else where a first write makes one: the repository's root."""
    if chosen := setting("HOME"):
        return Path(chosen).expanduser().absolute()
    upward = [Path.cwd(), *Path.cwd().parents]
    holders = [folder for folder in upward if (folder / HOME).is_dir()]
    holders += [folder for folder in upward if (folder / ".git").exists()]
    return [*holders, Path.cwd()][0] / HOME
