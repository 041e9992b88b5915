"""The project that a command runs in: its root, which `paths` are relative to, and its changes."""

import os
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from decisis.model.base import quoted
from decisis.model.errors import Invalid

CONFIG = "decisis.toml"


@dataclass(frozen=True)
class Project:
    """A working tree. A decision's `paths` are relative to its `root`."""

    root: Path

    def relative(self, path: str) -> str:
        """Convert a path typed in the current folder to one from the root. A folder ends in `/`."""
        typed = Path(os.path.normpath(Path.cwd() / path))
        for place in (typed, Path(os.path.realpath(typed))):
            if place.is_relative_to(self.root):
                is_folder = path.endswith(("/", os.sep)) or os.path.isdir(place)  # noqa: PTH112
                return place.relative_to(self.root).as_posix() + "/" * is_folder
        raise Invalid(f"{quoted(path)} is outside the project in {self.root}")

    def config(self) -> dict[str, dict[str, Any]]:
        """Read `decisis.toml`: one table, named for a mirror. With no such file there is none."""
        file = self.root / CONFIG
        try:
            tables = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except FileNotFoundError:
            return {}
        except ValueError as error:
            raise Invalid(f"{file} cannot be read: {error}") from None
        if [type(table) for table in tables.values()] != [dict]:
            raise Invalid(f"{file} must hold one table, as `decisis init` writes it")
        return tables

    def files(self) -> list[str]:
        """List the files that git tracks, and the new ones that it does not ignore."""
        return self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard")

    def changed_files(self, base: str | None = None) -> list[str]:
        """List the files that differ from the last commit, or from where the branch left `base`."""
        status = self._git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        changed = [entry[len("?? ") :] for entry in status]
        if base:
            options = ("--name-only", "-z", "--no-renames", "--merge-base", "--end-of-options")
            changed += self._git("diff", *options, base, "--")
        return sorted(set(changed))

    def _git(self, *arguments: str) -> list[str]:
        command = ["git", "--no-optional-locks", *arguments]
        done = subprocess.run(
            command, cwd=self.root, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
        if done.returncode:
            cause = done.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")
            raise Invalid(f"git cannot tell what has changed: {cause}")
        return done.stdout.decode(errors="replace").split("\0")[:-1]
