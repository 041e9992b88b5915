"""The trail's format: operations, the entries that seal them, and checkpoints."""
