"""The ledger as tools for agents. Only `server` imports the SDK, which is slow to import."""

AGENT = "mcp"
"""The name that an agent's writes bear when neither its token nor its set-up gives one."""
