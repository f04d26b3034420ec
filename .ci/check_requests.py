"""Reads a JSON list of requests, and fails if a body does not fit its vendor's SDK types.

The SDKs would ignore a field that they do not know. Here that is a failure too.
"""

import json
import sys
import types
import typing
import warnings
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import Any, get_args, get_origin

Json = Any
# A class, or a form from `typing`.
Kind = Any


class Misfit(Exception):
    pass


def find(path: str) -> Kind:
    module, name = path.split(":")
    return getattr(import_module(module), name)


def check_fields(value: Json, kind: Kind, where: str) -> None:
    hints = typing.get_type_hints(kind, include_extras=True)
    required = {name for name, hint in hints.items() if get_origin(hint) is typing.Required}
    if not isinstance(value, dict) or not required <= set(value) <= set(hints):
        raise Misfit(f"{where}: its fields are not those of {kind.__name__}")
    for name, field in value.items():
        check_type(field, hints[name], f"{where}.{name}")


def check_union(value: Json, kinds: tuple[Kind, ...], where: str) -> None:
    misfits = []
    for kind in kinds:
        try:
            return check_type(value, kind, where)
        except Misfit as misfit:
            misfits.append(str(misfit))
    raise Misfit(max(misfits, key=lambda misfit: misfit.index(":")))


def check_type(value: Json, kind: Kind, where: str) -> None:
    """For the SDKs whose requests are typed dictionaries."""
    origin: Kind = get_origin(kind)
    arguments = get_args(kind)
    if hasattr(kind, "__value__"):
        check_type(value, kind.__value__, where)
    elif origin in (typing.Required, typing.NotRequired, typing.Annotated):
        check_type(value, arguments[0], where)
    elif origin in (typing.Union, types.UnionType):
        check_union(value, arguments, where)
    elif hasattr(kind, "__required_keys__"):
        check_fields(value, kind, where)
    elif origin is typing.Literal:
        if value not in arguments:
            raise Misfit(f"{where}: {value!r} is not one of {arguments}")
    elif origin and issubclass(origin, Mapping) and isinstance(value, dict):
        for name, field in value.items():
            check_type(field, arguments[1], f"{where}.{name}")
    elif origin and issubclass(origin, Iterable) and isinstance(value, list):
        if issubclass(origin, Mapping):
            raise Misfit(f"{where}: a list is not a mapping")
        for index, item in enumerate(value):
            check_type(item, arguments[0], f"{where}[{index}]")
    elif origin or not isinstance(value, kind):
        raise Misfit(f"{where}: {value!r} is not a {kind}")


def check_kept(value: Json, kept: Json, where: str) -> None:
    """Fails if parsing lost any field."""
    if isinstance(value, dict):
        for name, field in value.items():
            if field is not None and name not in kept:
                raise Misfit(f"{where}.{name}: unknown field")
            check_kept(field, kept.get(name), f"{where}.{name}")
    elif isinstance(value, list):
        for index, (item, kept_item) in enumerate(zip(value, kept, strict=True)):
            check_kept(item, kept_item, f"{where}[{index}]")


def mistral(body: Json) -> None:
    request = find("mistralai.client.models:ChatCompletionStreamRequest").model_validate(body)
    if "Unknown" in repr(request):
        raise Misfit("body: a chunk of an unknown type")
    check_kept(body, request.model_dump(by_alias=True), "body")


def gemini(body: Json) -> None:
    """These types forbid unknown fields, and warn of an unknown member of an enum."""
    fields = {
        "contents": "Content",
        "systemInstruction": "Content",
        "tools": "Tool",
        "toolConfig": "ToolConfig",
        "generationConfig": "GenerationConfig",
    }
    for name, field in body.items():
        kind = find(f"google.genai.types:{fields[name]}")
        for item in field if isinstance(field, list) else [field]:
            with warnings.catch_warnings(action="error", category=UserWarning):
                kind.model_validate_json(json.dumps(item))


def typed(path: str) -> Callable[[Json], None]:
    return lambda body: check_type(body, find(path), "body")


# By vendor where it has an SDK of its own, and otherwise by protocol.
CHECKS = {
    "mistral": mistral,
    "groq": typed("groq.types.chat.completion_create_params:CompletionCreateParams"),
    "gemini": gemini,
    "anthropic_messages": typed("anthropic.types.message_create_params:MessageCreateParams"),
    "responses": typed("openai.types.responses.response_create_params:ResponseCreateParams"),
    "chat_completions": typed("openai.types.chat.completion_create_params:CompletionCreateParams"),
}


def fault(case: Json) -> str | None:
    try:
        (CHECKS.get(case["vendor"]) or CHECKS[case["api"]])(case["body"])
    except (Misfit, ValueError, KeyError, UserWarning) as error:
        return f"{case['model']}: {error}"
    return None


def main() -> None:
    cases = json.load(sys.stdin)
    faults = [found for found in map(fault, cases) if found]
    for case in cases:
        if not fault(case | {"body": case["body"] | {"no_such_field": 1}}):
            faults.append(f"{case['model']}: the check lets an unknown field through")
    print("\n".join(faults) or f"{len(cases)} bodies fit.")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
