"""The JSON Schema of a format, made from the type that reads it."""

import ast
import inspect
import itertools
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import ModelSchema

from harness.formats.results import Record


def json_schema(model: type[BaseModel], title: str) -> dict[str, Any]:
    schema = model.model_json_schema(schema_generator=_WithDocstrings)
    return {"$schema": _WithDocstrings.schema_dialect, **schema, "title": title}


class _WithDocstrings(GenerateJsonSchema):
    """Pydantic's `use_attribute_docstrings` would read the source of every record in every command."""

    def model_schema(self, schema: ModelSchema) -> JsonSchemaValue:
        described = super().model_schema(schema)
        for record in (each for each in reversed(schema["cls"].__mro__) if issubclass(each, Record)):
            for name, text in _field_docstrings(record).items():
                if name in described["properties"]:
                    described["properties"][name]["description"] = text
        return described


def _field_docstrings(record: type[Record]) -> dict[str, str]:
    (definition,) = ast.parse(inspect.getsource(record)).body
    found = {}
    for pair in itertools.pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = inspect.cleandoc(text)
    return found
