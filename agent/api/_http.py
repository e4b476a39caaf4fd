"""Reading requests and writing replies, the same way on every route."""

import json
from collections.abc import AsyncIterator, Callable
from dataclasses import is_dataclass
from typing import Any, Generic, TypeVar

from fastapi import HTTPException, Request, Response
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from agent.client import requests
from agent.runtime import Reply
from graph_store import GraphView, Node
from modules.services.threads import in_thread

T = TypeVar("T")


class Json(Response, Generic[T]):
    """Unlike FastAPI's own replies, it costs nothing at the start, and is not checked again."""

    def __init__(self, value: T, status: int = 200) -> None:
        super().__init__(json.dumps(value, default=_plain), status, media_type="application/json")

    def __class_getitem__(cls, shape: object) -> type:
        """A real class, which FastAPI knows for a response. The OpenAPI document reads `shape`."""
        return type(cls.__name__, (cls,), {"shape": shape})


def _plain(value: Any) -> Any:
    if isinstance(value, Reply):
        return requests.reply_fields(value)
    return vars(value) if is_dataclass(value) else str(value)


async def computed(work: Callable[[], T]) -> Json[T]:
    """For replies that read much of the graph, which must not hold up the event loop."""
    return await in_thread(lambda: Json(work()))


def stated_size(request: Request) -> int:
    """Zero for a body that comes in chunks. The server has checked that it is a number."""
    return int(request.headers.get("content-length", 0))


async def chunks(request: Request) -> AsyncIterator[bytes]:
    try:
        async for chunk in request.stream():
            yield chunk
    except ClientDisconnect:
        raise HTTPException(400, "the request broke off") from None


async def body(request: Request) -> bytes:
    if stated_size(request) > requests.LARGEST_REQUEST:
        raise HTTPException(413, requests.TOO_LARGE)
    data = bytearray()
    async for chunk in chunks(request):
        data += chunk
        if len(data) > requests.LARGEST_REQUEST:
            raise HTTPException(413, requests.TOO_LARGE)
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
