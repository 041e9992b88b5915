"""Records why a deploy was rolled back."""

import hmac
from collections.abc import Mapping

from pydantic import SecretStr

from decisis.plugin import EntityType, Event, Ledger, Model, Webhook, hookimpl

EXAMPLE = {"service": "checkout", "version": "4.2.0", "because": "Card payments timed out."}


class Rollback(Model, json_schema_extra={"examples": [EXAMPLE]}):
    service: str
    version: str
    because: str
    evidence: list[str] = []


def rollback(ledger: Ledger, event: Rollback) -> None:
    """Record that a release was rolled back, and why."""
    service = ledger.ensure_entity(type="service", key=event.service)
    ledger.record(
        key=f"rollback/{event.service}/{event.version}",
        question=f"Do we keep {event.service} {event.version} in production?",
        chosen="Roll back",
        rejected=["Fix forward"],
        because=event.because,
        subject=service.id,
        evidence=event.evidence,
    )


@hookimpl
def register_vocabulary() -> list[EntityType]:
    return [EntityType("service", prefix="svc")]


@hookimpl
def register_events() -> list[Event]:
    return [Event("rollback", rollback)]


class Settings(Model):
    webhook_secret: SecretStr | None = None


def is_signed(headers: Mapping[str, str], body: bytes, secret: bytes) -> bool:
    expected = hmac.new(secret, body, "sha256").hexdigest()
    return hmac.compare_digest(headers.get("X-Signature", ""), expected)


@hookimpl
def register_settings() -> type[Settings]:
    return Settings


@hookimpl
def register_webhooks() -> list[Webhook]:
    return [Webhook("rollback", rollback, verify=is_signed)]
