"""Connecting a coding agent's client to the ledger, through the project's own files."""
