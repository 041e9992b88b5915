"""Use cases for decisions, entities and links."""
