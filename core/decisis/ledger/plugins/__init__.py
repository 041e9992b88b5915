"""Use cases that list, configure and call plugins."""
