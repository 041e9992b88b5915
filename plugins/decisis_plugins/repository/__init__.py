"""Decisions about the files of a git repository."""

from decisis.plugin import Command, hookimpl


@hookimpl
def register_commands() -> list[Command]:
    summary = "Show the decisions in force on some files."
    return [Command("why", summary, f"{__name__}.why:why", "Your repository")]
