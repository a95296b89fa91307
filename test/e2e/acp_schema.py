"""Judges what an agent sends by the official SDK's schema, whose path `./dev acp` sets."""

import functools
import json
import os

import jsonschema

SCHEMA = os.environ.get("DSHC_ACP_SCHEMA")


@functools.cache
def validator(method, is_result):
    """The schema's top level takes anything as an extension, so the method picks the type."""
    with open(SCHEMA) as file:
        types = json.load(file)["$defs"]
    (name,) = [
        name
        for name, type in types.items()
        if (type.get("x-method") == method if method else name == "Error")
        and name.endswith("Response") == is_result
    ]
    return jsonschema.Draft202012Validator({"$defs": types, **types[name]})


def check(message, methods):
    """`methods` has the method of each of the client's requests, by its id."""
    assert message["jsonrpc"] == "2.0"
    if "method" in message:
        validator(message["method"], False).validate(message["params"])
    elif "error" in message:
        validator(None, False).validate(message["error"])
    else:
        validator(methods[message["id"]], True).validate(message["result"])
