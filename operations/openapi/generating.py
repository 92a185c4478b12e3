"""Ninja files types by their bare names, so a job's `State` would stand for a belief's. Enums go inline instead."""

from typing import Any

from ninja import NinjaAPI
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation

from operations.openapi.examples import Node


class SchemaWithInlineEnums(OpenAPISchema):
    def __init__(self, api: NinjaAPI, path_prefix: str) -> None:
        self._latest_enums: Node = {}
        super().__init__(api, path_prefix)

    def add_schema_definitions(self, definitions: Node) -> None:
        enums = {name: each for name, each in definitions.items() if "enum" in each}
        self._latest_enums |= enums
        others = {name: each for name, each in definitions.items() if name not in enums}
        super().add_schema_definitions(self._inlined(others))

    def operation_parameters(self, operation: Operation) -> list[Node]:
        return self._inlined(super().operation_parameters(operation))

    def request_body(self, operation: Operation) -> Node:
        return self._inlined(super().request_body(operation))

    def _inlined(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self._inlined(each) for each in node]
        if not isinstance(node, dict):
            return node
        if enum := self._latest_enums.get(node.get("$ref", "").rpartition("/")[2]):
            return enum | {key: value for key, value in node.items() if key != "$ref"}
        return {key: self._inlined(value) for key, value in node.items()}
