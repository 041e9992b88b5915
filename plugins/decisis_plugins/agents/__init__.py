"""Tools for coding agents over MCP, their set-up, and the review of what they propose."""

from decisis.plugin import Command, hookimpl


@hookimpl
def register_commands() -> list[Command]:
    return [
        Command(name, summary, f"{__name__}.{module}:{name}", "Agents")
        for name, module, summary in (
            ("setup", "setup.command", "Connect Claude Code, Cursor, VS Code or Codex."),
            ("review", "review", "Accept or reject the waiting proposals."),
            ("context", "context", "Brief an agent that is starting work."),
            ("mcp", "mcp.command", "Serve an agent over standard input and output."),
        )
    ]
