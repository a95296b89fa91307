"""The providers' own SDKs as judges: of the requests that dshc sends, and of our mocks' streams."""

import collections.abc
import functools
import sys
import types
import typing

from harness import SOURCE

sys.path.insert(0, str(SOURCE / "test/sdks/site-packages"))

import anthropic  # noqa: E402
import openai  # noqa: E402
import pydantic  # noqa: E402
import typing_extensions  # noqa: E402
from anthropic.types import RawMessageStreamEvent, message_create_params  # noqa: E402
from openai.types.chat import ChatCompletionChunk, completion_create_params  # noqa: E402
from openai.types.responses import ResponseStreamEvent, response_create_params  # noqa: E402

REQUESTS = {
    "chat": completion_create_params.CompletionCreateParamsStreaming,
    "messages": message_create_params.MessageCreateParamsStreaming,
    "responses": response_create_params.ResponseCreateParamsStreaming,
}
EVENTS = {
    "chat": ChatCompletionChunk,
    "messages": RawMessageStreamEvent,
    "responses": ResponseStreamEvent,
}
WRAPPERS = (typing_extensions.Required, typing_extensions.NotRequired, typing.Annotated)
members_of = functools.cache(lambda kind: typing.get_type_hints(kind, include_extras=True))


def fault_in_object(kind, value, where):
    members = members_of(kind)
    if not isinstance(value, dict):
        return f"{where} is no object"
    for name, member in members.items():
        if name not in value and typing.get_origin(member) is typing_extensions.Required:
            return f"{where} lacks {name}"
    for name, member in value.items():
        if name not in members:
            return f"{where} has the unknown member {name}"
        if fault := fault_in(members[name], member, f"{where}.{name}"):
            return fault


def fault_in(kind, value, where="request"):
    """Why a value is not of an SDK's type, or None. Unlike pydantic, it takes no extra member."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin in WRAPPERS:
        return fault_in(parts[0], value, where)
    if origin in (typing.Union, types.UnionType):
        faults = [fault_in(part, value, where) for part in parts]
        return max(faults, key=len) if all(faults) else None
    if origin in (typing.Literal, typing_extensions.Literal):
        return None if value in parts else f"{where} is wrong"
    if typing_extensions.is_typeddict(kind):
        return fault_in_object(kind, value, where)
    if origin in (list, collections.abc.Iterable, collections.abc.Sequence):
        if not isinstance(value, list):
            return f"{where} is no array"
        faults = (fault_in(parts[0], item, f"{where}[{i}]") for i, item in enumerate(value))
        return next(filter(None, faults), None)
    plain = (int, float) if kind is float else origin or kind
    return None if isinstance(value, plain) else f"{where} is no {plain}"


def check_request(protocol, request):
    fault = fault_in(REQUESTS[protocol], request)
    assert not fault, fault


def check_events(protocol, events):
    adapter = pydantic.TypeAdapter(EVENTS[protocol])
    for event in events:
        adapter.validate_python(event)


def ask(protocol, url):
    """Has the SDK read one reply from a server, and returns (text, calls as (name, arguments))."""
    said = [{"role": "user", "content": "hi"}]
    if protocol == "messages":
        client = anthropic.Anthropic(base_url=url, api_key="made-up", max_retries=0)
        with client.messages.stream(model="m", max_tokens=99, messages=said) as stream:
            blocks = stream.get_final_message().content
        calls = [(block.name, block.input) for block in blocks if block.type == "tool_use"]
        return "".join(block.text for block in blocks if block.type == "text"), calls
    client = openai.OpenAI(base_url=url, api_key="made-up", max_retries=0)
    parse = pydantic.TypeAdapter(dict).validate_json
    if protocol == "responses":
        with client.responses.stream(model="m", input=said, store=False) as stream:
            response = stream.get_final_response()
        calls = [item for item in response.output if item.type == "function_call"]
        return response.output_text, [(call.name, parse(call.arguments)) for call in calls]
    with client.chat.completions.stream(model="m", messages=said) as stream:
        message = stream.get_final_completion().choices[0].message
    calls = [call.function for call in message.tool_calls or []]
    return message.content, [(call.name, parse(call.arguments)) for call in calls]
