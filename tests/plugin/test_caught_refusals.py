"""An event may catch a refusal and go on. The refused call must then have left nothing."""

from contextlib import suppress
from types import ModuleType

import pytest

from decisis import DecisisError, NotFound
from decisis.plugin import Event, Ledger, Model, hookimpl

KEPT = {"question": "Kept?", "because": "It was written first.", "key": "kept"}
LOST = {"question": "Lost?", "because": "Refused.", "key": "lost", "supersedes": ["decision:kept"]}
WRONG = {"question": "Wrong?", "because": "It cites nothing.", "evidence": ["note:absent"]}


def failing_event(ledger: Ledger, event: Model) -> None:
    ledger.start_session("Lost")
    ledger.record(**LOST)
    ledger.configure_plugin("tasks", enabled=False)
    raise RuntimeError("half way")


def carrying_on_after(refused):
    def event(ledger: Ledger, event: Model) -> None:
        ledger.record(**KEPT)
        with suppress(DecisisError):
            refused(ledger)
        with pytest.raises(NotFound):
            ledger.decision("decision:lost")
        ledger.create_entity(type="task", title="Still on")
        ledger.record(question="Last?", because="The key is free.", key="lost")

    return event


@hookimpl
def register_events():
    return [
        Event("fail", failing_event),
        Event("batch", carrying_on_after(lambda ledger: ledger.batch(decisions=[LOST, WRONG]))),
        Event("event", carrying_on_after(lambda ledger: ledger.capture("careful", "fail"))),
    ]


@pytest.mark.parametrize("refused", ["batch", "event"])
def test_a_refused_call_that_an_event_catches_leaves_nothing(any_site, refused):
    plugin = ModuleType("careful")
    plugin.register_events = register_events
    any_site.plugins = {"careful": plugin}
    ledger = any_site.open()
    captured = ledger.capture("careful", refused)
    written = [(d.question, d.status, d.session) for d in captured.decisions]
    assert written == [("Kept?", "accepted", None), ("Last?", "accepted", None)]
    assert ledger.decisions().items == captured.decisions[::-1]
    assert [entity.title for entity in ledger.entities().items] == ["Still on"]
    any_site.run("trail", "verify", "--org", "local")
