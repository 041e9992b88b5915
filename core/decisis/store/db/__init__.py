"""Database plumbing: connections, SQL dialects, the schema's version and integrity checks."""
