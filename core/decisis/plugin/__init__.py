"""All that a plugin needs. See docs/plugins.md."""

from typing import TYPE_CHECKING, Any

from decisis.model.base import Model
from decisis.model.fields import AnyCase, Deadline, JsonObject, Key, Moment, Prose, Reference, Text
from decisis.model.graph import Edge, Graph, GraphQuery, Node
from decisis.model.precedents import Document
from decisis.model.scopes import Scope
from decisis.model.vocabulary import DecisionType, EntityType, Relation
from decisis.plugin.actions import Algorithm, Event, Report
from decisis.plugin.hooks import API_VERSION, hookimpl
from decisis.plugin.importers import Found, Importer, Skipped
from decisis.plugin.routes import Route
from decisis.plugin.search import Candidate, Search, SearchBackend
from decisis.plugin.sources import Failed, Source

if TYPE_CHECKING:
    from decisis.client.ledger import Ledger

__all__ = [
    "API_VERSION",
    "Algorithm",
    "AnyCase",
    "Candidate",
    "Deadline",
    "DecisionType",
    "Document",
    "Edge",
    "EntityType",
    "Event",
    "Failed",
    "Found",
    "Graph",
    "GraphQuery",
    "Importer",
    "JsonObject",
    "Key",
    "Ledger",
    "Model",
    "Moment",
    "Node",
    "Prose",
    "Reference",
    "Relation",
    "Report",
    "Route",
    "Scope",
    "Search",
    "SearchBackend",
    "Skipped",
    "Source",
    "Text",
    "hookimpl",
]


def __getattr__(name: str) -> Any:
    """The ledger is built on this package, so its class is fetched only when asked for."""
    if name == "Ledger":
        import decisis

        return decisis.Ledger
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
