"""A member's subscription to a plugin's listeners and jobs."""

from datetime import datetime
from typing import Any

from pydantic import Field

from decisis.model.base import Model
from decisis.model.orgs import ShownOnce


class Failure(Model):
    """A listener or job that has stopped at an error, and will try again."""

    name: str
    error: str
    attempts: int
    retry_at: datetime


class Subscription(Model):
    """A request that a plugin's listeners and jobs run for you, on what you can see."""

    id: str
    plugin: str
    created_at: datetime
    fields: dict[str, Any] = Field(description="What the plugin asks for. Secrets are masked.")
    failures: list[Failure] = []


class NewSubscription(Subscription, ShownOnce):
    """A subscription whose `fields` show, this once, any secret that was made for it."""

    @property
    def remedy(self) -> str:
        return f"delete {self.id} and subscribe again"
