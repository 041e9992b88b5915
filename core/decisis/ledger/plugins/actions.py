"""Listing and configuring plugins, and running their events and reports."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, Field, RootModel, ValidationError

from decisis.ledger.runtime.unit_of_work import Nothing, UnitOfWork, reads, writes
from decisis.model.base import Model, explain, parse
from decisis.model.errors import DecisisError, Invalid
from decisis.model.fields import JsonObject, Label
from decisis.model.orgs import PluginChoice
from decisis.model.plugin_info import Captured, EntityTypeInfo, Offering, PluginInfo
from decisis.model.queries import Items
from decisis.model.trail.operations import ConfigurePlugin
from decisis.model.vocabulary import DecisionType, EntityType, Relation
from decisis.plugin.actions import Action, Algorithm, Event, Report
from decisis.plugin.host import Plugin
from decisis.plugin.importers import Importer
from decisis.plugin.search import SearchBackend
from decisis.store.db.engine import DatabaseFailure

log = logging.getLogger("decisis")


class Invocation(Model):
    """A call to something that a plugin offers. Over HTTP, `parameters` is the whole body."""

    name: Label
    source: Label | None = None
    parameters: dict[str, Any]


class ReportAnswer(RootModel[dict[str, Any]]):
    model_config = {"defer_build": True}


class Configure(Model):
    """Switch a plugin on or off, or change its settings."""

    name: Label
    enabled: bool | None = None
    settings: JsonObject | None = Field(None, description="Merged in; null restores a default.")


@writes
def capture(work: UnitOfWork, call: Invocation) -> Captured:
    """Turn a plugin's event into records, all or nothing."""
    work.viewer.must_be_writer()
    plugin, event = work.registry.offered(Event, call.name, call.source)
    before = set(work.touched)
    parameters = parse(event.parameters, call.parameters)
    with _blamed_on(plugin, event):
        named = _call(work, plugin, event, work.service.bind(work), parameters)
        ids = [record.id for record in named] if isinstance(named, list) else []
    ids = list(dict.fromkeys(ids + [id_ for id_ in work.touched if id_ not in before]))
    return Captured(decisions=work.reader.decisions(ids), entities=work.reader.entities(ids))


@reads
def report(work: UnitOfWork, call: Invocation) -> ReportAnswer:
    """Run a plugin's report on what you can see."""
    plugin, offered = work.registry.offered(Report, call.name)
    parameters = parse(offered.parameters, call.parameters)
    return ReportAnswer(run(work, plugin, offered, work.service.bind(work), parameters))


def run(
    work: UnitOfWork, plugin: Plugin, offered: Action, given: object, parameters: BaseModel
) -> dict[str, Any]:
    """Call a plugin's function, and return its result as JSON."""
    with _blamed_on(plugin, offered):
        result = _call(work, plugin, offered, given, parameters)
        return (
            offered.result.model_validate(result).model_dump(mode="json") if offered.result else {}
        )


def _call(
    work: UnitOfWork, plugin: Plugin, offered: Action, given: object, parameters: BaseModel
) -> Any:
    settings = {"settings": work.registry.settings(plugin)} if offered.wants_settings else {}
    return offered.run(given, parameters, **settings)


@contextmanager
def _blamed_on(plugin: Plugin, offered: Action) -> Iterator[None]:
    try:
        yield
    except (DecisisError, DatabaseFailure):
        raise
    except Exception as error:
        log.debug("the plugin %s failed in %s", plugin.name, offered.name, exc_info=True)
        cause = explain(error) if isinstance(error, ValidationError) else error
        raise DecisisError(
            f"the plugin {plugin.name} failed in {offered.name}, and nothing was written: "
            f"{type(error).__name__}: {cause}"
        ) from error


@reads
def list_plugins(work: UnitOfWork, request: Nothing) -> Items[PluginInfo]:
    """The installed plugins, what each offers, and why any did not load."""
    infos = [_describe(work, plugin) for plugin in work.service.host.plugins]
    return Items[PluginInfo](items=sorted(infos, key=lambda info: info.name))


@writes
def configure_plugin(work: UnitOfWork, request: Configure) -> PluginInfo:
    """Switch a plugin on or off for this org, or change its settings."""
    work.viewer.must_be_writer()
    work.viewer.must_be_admin("configure plugins")
    plugin = work.registry.plugin(request.name)
    before = work.registry.choice(plugin)
    if request.enabled is False and plugin.offers(SearchBackend):
        raise Invalid(
            f"{plugin.name} is a search backend; the operator picks one with DECISIS_SEARCH"
        )
    settings = before.settings
    if request.settings:
        if plugin.settings is None:
            raise Invalid(f"the plugin {plugin.name} has no settings")
        merged = {name: v for name, v in (settings | request.settings).items() if v is not None}
        settings = parse(plugin.settings, merged).model_dump(mode="json", exclude_unset=True)
    enabled = before.enabled if request.enabled is None else request.enabled
    choice = PluginChoice(enabled=enabled, settings=settings)
    if choice != before:
        work.append(ConfigurePlugin(entity="plugin", id=plugin.name, choice=choice))
        work.reader.plugin_choices[plugin.name] = choice.model_dump()
    return _describe(work, plugin)


def _describe(work: UnitOfWork, plugin: Plugin) -> PluginInfo:
    choice, is_member = work.registry.choice(plugin), work.viewer.role is not None
    defaults = plugin.settings.model_validate({}).model_dump(mode="json") if plugin.settings else {}
    return PluginInfo(
        name=plugin.name,
        version=plugin.version,
        description=plugin.description,
        enabled=choice.enabled and not plugin.error,
        error=plugin.error and (plugin.error if is_member else "it did not load"),
        settings=defaults | choice.settings if is_member else {},
        settings_schema=plugin.settings and json_schema(plugin.settings),
        entity_types=[
            EntityTypeInfo.model_validate(
                vars(type_) | {"fields": type_.fields and json_schema(type_.fields)}, extra="ignore"
            )
            for type_ in plugin.offers(EntityType).values()
        ],
        decision_types=list(plugin.offers(DecisionType)),
        relations=list(plugin.offers(Relation)),
        events=_offerings(plugin, Event),
        reports=_offerings(plugin, Report),
        algorithms=_offerings(plugin, Algorithm),
        importers=list(plugin.offers(Importer)),
        search_backends=list(plugin.offers(SearchBackend)),
    )


def _offerings(plugin: Plugin, kind: type[Action]) -> list[Offering]:
    return [
        Offering(
            name=offered.name,
            description=offered.description,
            parameters=json_schema(offered.parameters),
            result=offered.result and json_schema(offered.result, "serialization"),
        )
        for offered in plugin.offers(kind).values()
    ]


@cache
def json_schema(
    model: type[BaseModel], mode: Literal["validation", "serialization"] = "validation"
) -> dict[str, Any]:
    return model.model_json_schema(mode=mode)
