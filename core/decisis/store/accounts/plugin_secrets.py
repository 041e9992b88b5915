"""Plugins' secret settings, which are stored encrypted and off the trail."""

from sqlalchemy import bindparam, select

from decisis.store.db.rows import ORG
from decisis.store.read.reader import Reader
from decisis.store.tables import plugin_secrets
from decisis.store.transactions import Writer

_OF_PLUGIN = (plugin_secrets.c.org == ORG, plugin_secrets.c.plugin == bindparam("the_plugin"))
_STORED = select(plugin_secrets.c.name, plugin_secrets.c.encrypted).where(*_OF_PLUGIN)


def stored(reader: Reader, plugin: str) -> dict[str, str]:
    """Return each of a plugin's secrets by name, still encrypted."""
    return {row.name: row.encrypted for row in reader.fetch(_STORED, the_plugin=plugin)}


def put(writer: Writer, plugin: str, name: str, encrypted: str | None) -> None:
    """Replace a secret, or remove it if `encrypted` is None."""
    delete = plugin_secrets.delete().where(*_OF_PLUGIN, plugin_secrets.c.name == name)
    writer.rows.run(delete, the_plugin=plugin)
    if encrypted is not None:
        writer.rows.insert(plugin_secrets, {"plugin": plugin, "name": name, "encrypted": encrypted})
