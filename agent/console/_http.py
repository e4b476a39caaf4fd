"""Reading requests and writing replies, the same way on every route."""

import json
from collections.abc import Callable
from typing import Any

from fastapi import HTTPException, Request, Response
from pydantic import BaseModel

from agent import requests
from graph_store import GraphView, Node
from modules.services.threads import in_thread

LARGEST_BODY = 8_000_000


def as_json(value: dict[str, Any], status: int = 200) -> Response:
    return Response(json.dumps(value, default=str), status, media_type="application/json")


async def computed(work: Callable[[], dict[str, Any]]) -> Response:
    """For replies that read much of the graph, which must not hold up the event loop."""
    return await in_thread(lambda: as_json(work()))


async def body(request: Request) -> bytes:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > LARGEST_BODY:
            raise HTTPException(413, f"the request is larger than {LARGEST_BODY} bytes")
    return bytes(data)


async def read(kind: type[requests.Request], request: Request) -> requests.Request:
    """Unlike FastAPI's own reading, it has a limit, and needs no Content-Type."""
    return requests.read_request(kind, await body(request))


def takes(kind: type[BaseModel] | str) -> dict[str, Any]:
    """A route's options that describe its body in OpenAPI: a model, or a media type."""
    if isinstance(kind, str):
        content = {kind: {"schema": {"type": "string", "format": "binary"}}}
    else:
        schema = kind.model_json_schema()
        content = {"application/json": {"schema": _inlined(schema, schema.pop("$defs", {}))}}
    return {"openapi_extra": {"requestBody": {"required": True, "content": content}}}


def _inlined(part: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(part, list):
        return [_inlined(item, definitions) for item in part]
    if not isinstance(part, dict):
        return part
    if "$ref" in part:
        return _inlined(definitions[part["$ref"].rpartition("/")[2]], definitions)
    return {key: _inlined(value, definitions) for key, value in part.items()}


def existing(graph: GraphView, id: str, type: str | None = None) -> Node:
    node = graph.node(id)
    if node is None or type not in (None, node.type):
        raise HTTPException(404, f"there is no {type or 'node'} {id}")
    return node
