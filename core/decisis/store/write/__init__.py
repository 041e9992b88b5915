"""Applying a trail entry to the tables, the same way for a write and for a replay."""
