"""`/mcp`: the same tokens as the API, each checked afresh, and always as an agent.

A web page cannot borrow a visitor's access, since no cookie counts here and a token is required.
"""

from dataclasses import replace
from importlib import import_module
from typing import Any

from anyio import to_thread
from litestar import Request, asgi
from litestar.handlers import ASGIRouteHandler
from litestar.types import Receive, Scope, Send

from decisis.client.service import Service
from decisis.interfaces.http.authentication import caller_of
from decisis.model import tokens
from decisis.model.errors import Unauthorized


def handler(service: Service) -> ASGIRouteHandler:
    @asgi("/mcp", copy_scope=True)
    async def mcp(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request[Any, Any, Any](scope)
        if not (authorization := request.headers.get("Authorization", "").split()):
            raise Unauthorized("this needs a token: send 'Authorization: Bearer TOKEN'")
        scope["path_params"] = {"org": tokens.org_of(authorization[-1])}  # the path names none
        caller = caller_of(request)
        ledger = service.ledger(replace(caller, agent=caller.agent or "mcp"))
        await to_thread.run_sync(ledger.me)  # a bad token is a 401, before any protocol
        # In a thread, so that the other requests do not wait for the SDK to be imported.
        server = await to_thread.run_sync(import_module, "decisis_plugins.agents.mcp.server")
        await server.over_http(ledger, scope, receive, send)

    return mcp
