"""The replies' schemas in the OpenAPI document. They are made when it is first asked for."""

from collections.abc import Iterable
from typing import Any

from fastapi import APIRouter
from fastapi.routing import APIRoute
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from agent.api._replies import Error
from graph_store.records import RECORDS, attributes_type


class _Generator(GenerateJsonSchema):
    def field_is_required(self, field: Any, total: bool) -> bool:
        """A dataclass is sent whole, with its defaults."""
        return field["type"] == "dataclass-field" or super().field_is_required(field, total)


def add_replies(document: dict[str, Any], routers: Iterable[tuple[str, APIRouter]]) -> None:
    """Each router comes with its prefix. A route that returns `Json[X]` gets the schema of X."""
    operations = [
        (document["paths"][prefix + route.path_format][method.lower()], route.endpoint)
        for prefix, router in routers
        for route in router.routes
        if isinstance(route, APIRoute) and route.include_in_schema
        for method in route.methods or ()
    ]
    records: dict[str, type] = {**RECORDS}
    shapes: dict[object, Any] = {name: attributes_type(records[name]) for name in records}
    shapes[Error] = Error
    for _, call in operations:
        shapes[call] = getattr(call.__annotations__["return"], "shape", None)
    found, definitions = TypeAdapter.json_schemas(
        [(key, "validation", TypeAdapter(shape)) for key, shape in shapes.items() if shape],
        ref_template="#/components/schemas/{model}",
        schema_generator=_Generator,
    )
    schemas, named = {key: schema for (key, _), schema in found.items()}, definitions["$defs"]
    for operation, call in operations:
        responses = operation["responses"]
        responses.pop("422", None)  # FastAPI's own refusal, which is never sent.
        responses["default"] = {"description": "An error", **_content(schemas[Error])}
        if call in schemas:
            responses["200"] |= _content(schemas[call])
    health = document["paths"]["/health"]["get"]["responses"]
    health["503"] = health["200"] | {"description": "It is starting or failing"}
    reply = named["Reply"]  # As `reply_fields` sends it.
    reply["required"].remove("error")
    del reply["properties"]["error"]
    reply["properties"]["fault"] = {"type": "string", "description": "Why the text is an apology."}
    named["NodeFields"]["allOf"] = [
        {
            "if": {"properties": {"type": {"const": name}}},
            "then": {"properties": {"attributes": schemas[name]}},
        }
        for name in records
    ]
    document["components"] = {"schemas": named}


def _content(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}
