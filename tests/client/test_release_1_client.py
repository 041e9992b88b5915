"""Release 1's client works against this server.

The fixture holds the requests that it sent in one session, and the JSON Schemas of the models with
which it read each reply. It ignores fields that it does not know, so the schemas allow them.
"""

import json
from pathlib import Path

import httpx
from jsonschema import Draft202012Validator

RECORDED = Path(__file__).parents[2] / "fixtures" / "release-1-client.json"


def test_its_requests_succeed_and_it_can_read_the_replies(site):
    recorded, new_ids = json.loads(RECORDED.read_text()), {}
    token = site.run("admin", "org", "create", "acme", "--admin", "alice").strip()
    with httpx.Client(base_url=site.url, headers={"Authorization": f"Bearer {token}"}) as http:
        for request in recorded["requests"]:
            text = json.dumps([request["path"], request.get("body")])
            for old, new in new_ids.items():
                text = text.replace(old, new)
            path, body = json.loads(text)
            reply = http.request(request["method"], path, json=body)
            assert reply.status_code == request["status"], (path, reply.text)
            schema = {"$ref": request["reply"], "$defs": recorded["$defs"]}
            Draft202012Validator(schema).validate(reply.json())
            if "id" in request:
                new_ids[request["id"]] = reply.json()["id"]
