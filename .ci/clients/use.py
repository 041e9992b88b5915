"""Record and search through the generated Python client."""

import os

from decisis_client import AuthenticatedClient
from decisis_client.api.decisions import record_decision
from decisis_client.api.precedents import find_precedents
from decisis_client.models import Decision, DecisionDraft, PrecedentQuery

client = AuthenticatedClient(os.environ["DECISIS_API_URL"], os.environ["DECISIS_API_TOKEN"])
draft = DecisionDraft(question="Which queue?", because="We need replay.")
made = record_decision.sync("acme", client=client, body=draft)
assert isinstance(made, Decision), made
found = find_precedents.sync("acme", client=client, body=PrecedentQuery(text="queue"))
assert [hit.decision.id for hit in found.items] == [made.id], found
print("The generated Python client records and searches.")
