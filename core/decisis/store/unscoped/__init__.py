"""Queries that span every scope, for the operator and the search indexes. No viewer."""
