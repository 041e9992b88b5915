"""Ranking precedents, and keeping the search indexes in step with the trail."""
