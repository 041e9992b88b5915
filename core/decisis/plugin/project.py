"""The project that a command runs in: its root, from which `paths` are read, and its changes."""

import os
import subprocess
from pathlib import Path

from decisis.client.location import project_root
from decisis.model.base import quoted
from decisis.model.errors import Invalid


def from_root(path: str) -> str:
    """A path as it was typed here, as decisions name it. A folder ends in a slash."""
    top, typed = project_root(), Path(os.path.normpath(Path.cwd() / path))
    for place in (typed, Path(os.path.realpath(typed))):
        if place.is_relative_to(top):
            is_folder = path.endswith(("/", os.sep)) or os.path.isdir(place)  # noqa: PTH112
            return place.relative_to(top).as_posix() + "/" * is_folder
    raise Invalid(f"{quoted(path)} is outside the project in {top}")


def changed_files(base: str | None = None) -> list[str]:
    """The files that differ from the last commit, or from where this branch left `base`."""
    status = _git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    changed = [entry[len("?? ") :] for entry in status]
    if base:
        options = ("--name-only", "-z", "--no-renames", "--merge-base", "--end-of-options")
        changed += _git("diff", *options, base, "--")
    return sorted(set(changed))


def _git(*arguments: str) -> list[str]:
    command = ["git", "--no-optional-locks", *arguments]
    done = subprocess.run(
        command, cwd=project_root(), stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")
        raise Invalid(f"git cannot tell what has changed: {cause}")
    return done.stdout.decode(errors="replace").split("\0")[:-1]
