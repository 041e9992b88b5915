"""The Python API: `Ledger` and `Admin`, on a store in this process or on a server."""
