"""Finding the project that a command runs in, and the folder that holds its store."""

from pathlib import Path

HOME = ".decisis"
CONFIG = "decisis.toml"
CHECKOUT_LOCK = "checkout.lock"


def project_root() -> Path:
    """Return the folder that decisions' `paths` are relative to.

    That is the nearest folder with a `decisis.toml` or a git checkout; failing that, the nearest
    with a store. A submodule that uses the store of the repository around it belongs to that one.
    """
    upward = _upward(Path.cwd())
    for folder in upward:
        if (folder / CONFIG).is_file() or ((folder / ".git").exists() and not _is_part(folder)):
            return folder
    return next(filter(_has_store, upward), upward[0])


def default_home() -> Path:
    """Return the nearest `.decisis/`, or the place where the first write will make one.

    All worktrees of a repository share the store of the main one, since removing a worktree
    deletes its ignored files. A project with a `decisis.toml` never uses a store above itself.
    """
    root = project_root()
    shared = _in_main_worktree(root)
    places = [folder for folder in _upward(Path.cwd()) if folder.is_relative_to(root)]
    if not (root / CONFIG).is_file():
        places += [*_upward(shared), *root.parents]
    return next(filter(_has_store, places), shared) / HOME


def _upward(folder: Path) -> list[Path]:
    return [folder, *folder.parents]


def _has_store(folder: Path) -> bool:
    return (folder / HOME).is_dir()


def _is_part(checkout: Path) -> bool:
    """Whether this is a submodule with no store, inside a repository that uses Decisis."""
    git_dir = _linked_git_dir(checkout)
    if git_dir is None or (git_dir / "commondir").exists() or _has_store(checkout):
        return False
    return any(
        (outer / CONFIG).is_file() or _has_store(_in_main_worktree(outer))
        for outer in checkout.parents
        if (outer / ".git").exists()
    )


def _in_main_worktree(folder: Path) -> Path:
    """Return the same folder in the repository's main worktree; in a bare one, in its git dir."""
    checkout = next((up for up in _upward(folder) if (up / ".git").exists()), folder)
    git_dir = _linked_git_dir(checkout)
    if git_dir is None or not (git_dir / "commondir").is_file():
        return folder
    common = (git_dir / (git_dir / "commondir").read_text(encoding="utf-8").strip()).resolve()
    return (common.parent if common.name == ".git" else common) / folder.relative_to(checkout)


def _linked_git_dir(checkout: Path) -> Path | None:
    """Return where a worktree's or a submodule's `.git` file points. Git itself is slower."""
    if not (checkout / ".git").is_file():
        return None
    pointer = (checkout / ".git").read_text(encoding="utf-8", errors="surrogateescape")
    return checkout / pointer.removeprefix("gitdir:").strip()
