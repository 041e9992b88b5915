"""Queries on behalf of one viewer. Each selects from the views in `store/visibility.py`."""
