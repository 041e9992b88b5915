"""An invented team's decisions, to try Decisis on."""

from decisis.plugin import Command, hookimpl


@hookimpl
def register_commands() -> list[Command]:
    summary = "Try it on an invented team's decisions."
    return [Command("demo", summary, f"{__name__}.command:demo", "Run it")]
