"""A tool's arguments as its library has converted them, and the same as JSON for the gate."""

import dataclasses
import json
from collections.abc import Iterator, Mapping
from decimal import Decimal
from enum import Enum
from typing import Any

from pydantic import BaseModel, Secret, SecretBytes, SecretStr
from pydantic.v1 import BaseModel as OldModel
from pydantic.v1 import SecretField as OldSecret
from pydantic_core import to_jsonable_python

_OPAQUE = (Iterator, Secret, SecretBytes, SecretStr, OldSecret)
"""Writing down an iterator would use it up, and a secret would come out as stars."""


@dataclasses.dataclass(frozen=True)
class Converted:
    params: Any
    """What the gate judges."""
    values: Any = None
    """What the library is to hand to the tool, in place of converting again."""
    error: Exception | None = None
    """Why the arguments do not fit. The tool then never runs."""


def params_of(values: Mapping[str, Any], written: object, schema: object = None) -> dict[str, Any]:
    """Each value under the name by which the model knows it. `written` is what the model sent."""
    sent = written if isinstance(written, Mapping) else {}
    names = _aliases(schema)
    params = {}
    for field, value in values.items():
        name = names.get(field, field)
        plain = _plain(value, sent.get(name, sent.get(field)))
        # A default of None stands for an argument that was left out.
        if plain is not None or name in sent:
            params[name] = plain
    return params


def check_types(params: object, schema: Mapping[str, Any]) -> None:
    """For a tool that converts out of sight, where `"yes"` might become true."""
    # It comes with the MCP packages, whose tools are the usual ones of this kind.
    from jsonschema.validators import validator_for
    from referencing import Registry

    # With a registry of its own, the validator fetches no `$ref`.
    for error in validator_for(schema)(schema, registry=Registry()).iter_errors(params):
        if error.validator in ("type", "anyOf", "oneOf"):
            raise ValueError(f"Invalid argument {error.json_path}: {error.message}")


def _plain(value: Any, written: object) -> object:
    """It reads the fields themselves, since a model's serializers may hide or change them."""
    if isinstance(value, Enum):
        return _plain(value.value, written)
    if isinstance(value, BaseModel | OldModel):
        fields = vars(value) | (getattr(value, "__pydantic_extra__", None) or {})
        if fields.keys() == {"root"} and getattr(value, "__pydantic_root_model__", False):
            return _plain(fields["root"], written)
        return params_of(fields, written, type(value))
    if dataclasses.is_dataclass(value):
        fields = {one.name: getattr(value, one.name) for one in dataclasses.fields(value)}
        return params_of(fields, written, type(value))
    if isinstance(value, Mapping):
        return params_of({str(_plain(key, key)): one for key, one in value.items()}, written)
    if isinstance(value, list | tuple | set | frozenset):
        sent = written if isinstance(written, list) and len(written) == len(value) else None
        items = [_plain(one, sent[at] if sent else written) for at, one in enumerate(value)]
        return sorted(items, key=repr) if isinstance(value, set | frozenset) else items
    if isinstance(value, Decimal) and value.is_finite() and Decimal(str(float(value))) == value:
        return float(value)
    try:
        if not isinstance(value, _OPAQUE):
            return json.loads(json.dumps(to_jsonable_python(value), allow_nan=False))
    except ValueError:
        pass
    # It has no form in JSON, so the model's own words are the nearest.
    return written


def _aliases(schema: object) -> dict[str, str]:
    if isinstance(schema, type) and issubclass(schema, OldModel):
        return {name: field.alias for name, field in schema.__fields__.items()}
    fields = getattr(schema, "__pydantic_fields__", {})
    aliases = {name: field.validation_alias for name, field in fields.items()}
    return {name: alias for name, alias in aliases.items() if isinstance(alias, str)}
