"""Loopback servers for each protocol, which refuse what the SDKs' types or the providers refuse.

They play the same Reply as the chat server does. Its reasoning gets a signature, which they take
back only unchanged.
"""

import json
import re
import uuid

import sdk_judge
from model_server import CALL_NUMBERS, ModelServer, Raw, check_request, pieces


def stream_of(events, end="close"):
    lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Raw("".join(lines).encode(), end=end)


def calls_of(reply, prefix):
    for name, arguments, *given in reply.calls:
        yield given[0] if given else f"{prefix}_{next(CALL_NUMBERS)}", name, json.dumps(arguments)


class Signing(ModelServer):
    def __init__(self):
        super().__init__()
        self.signed = {}

    def sign(self, text):
        signature = f"sig+/{uuid.uuid4()}=="
        self.signed[signature] = text
        return signature

    def render(self, reply):
        events = list(self.events(reply))
        sdk_judge.check_events(self.protocol, events)
        return stream_of(events, reply.end)


class Chat(ModelServer):
    """As strict as OpenAI's types, and as a template in which the roles must take turns."""

    protocol = "chat"

    def check(self, request):
        sdk_judge.check_request("chat", request)
        check_request(request, needs_reasoning=False)

    def render(self, reply):
        reply.reasoning = ""  # OpenAI's chat protocol shows none
        return reply.raw()


class Messages(Signing):
    protocol, path = "messages", "/messages"

    def check_block(self, block, ids):
        assert block["type"] != "text" or block["text"].strip(), "text must not be blank"
        if block["type"] == "thinking":
            assert self.signed[block["signature"]] == block["thinking"], "invalid signature"
        if block["type"] == "tool_use":
            assert re.fullmatch(r"[\w-]+", block["id"]) and block["id"] not in ids, "a bad id"
            ids.add(block["id"])

    def check(self, request):
        sdk_judge.check_request("messages", request)
        assert json.dumps(request).count('"cache_control"') <= 4, "too many breakpoints"
        ids, unanswered = set(), set()
        for index, message in enumerate(request["messages"]):
            blocks = message["content"] if isinstance(message["content"], list) else []
            assert message["role"] == ("user", "assistant")[index % 2], "roles must alternate"
            results = {block.get("tool_use_id") for block in blocks[: len(unanswered)]}
            assert results == unanswered, "the results must start the next message"
            assert not blocks or "thinking" not in blocks[-1]["type"], "it ends in thinking"
            for block in blocks:
                self.check_block(block, ids)
            unanswered = {block["id"] for block in blocks if block["type"] == "tool_use"}

    def blocks(self, reply):
        if reply.reasoning:
            deltas = [{"type": "thinking_delta", "thinking": p} for p in pieces(reply.reasoning, 4)]
            signature = {"type": "signature_delta", "signature": self.sign(reply.reasoning)}
            yield {"type": "thinking", "thinking": "", "signature": ""}, [*deltas, signature]
        if reply.text:
            deltas = [{"type": "text_delta", "text": piece} for piece in pieces(reply.text, 4)]
            yield {"type": "text", "text": ""}, deltas
        for call_id, name, text in calls_of(reply, "toolu"):
            deltas = [{"type": "input_json_delta", "partial_json": p} for p in pieces(text, 5)]
            yield {"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas

    def events(self, reply, blocks=None):
        usage = {"input_tokens": 10, "output_tokens": 1, **(reply.usage or {})}
        start = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": []}
        yield {"type": "message_start", "message": {**start, "usage": usage}}
        for index, (block, deltas) in enumerate(blocks or self.blocks(reply)):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            for delta in deltas:
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        if reply.end == "close":
            reason = reply.finish or ("tool_use" if reply.calls else "end_turn")
            usage = {"output_tokens": 5, "input_tokens": None}
            yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
            yield {"type": "message_stop"}


class Responses(Signing):
    protocol, path = "responses", "/responses"

    def check(self, request):
        sdk_judge.check_request("responses", request)
        assert request["store"] is False, "nothing may be stored"
        items = request["input"]
        for item, following in zip(items, [*items[1:], {}]):
            if item.get("type") == "reasoning":
                assert self.signed[item["encrypted_content"]] == item["id"], "cannot decrypt"
                assert following.get("id"), "reasoning lacks its required following item"
        ids = {
            kind: sorted(item["call_id"] for item in items if item.get("type") == kind)
            for kind in ("function_call", "function_call_output")
        }
        assert ids["function_call"] == ids["function_call_output"], "a call lacks its output"

    def items(self, reply):
        """Each item as it starts, the events inside it, and the item when it is done."""
        if reply.reasoning:
            item = {"type": "reasoning", "id": f"rs_{next(CALL_NUMBERS)}", "summary": []}
            part, place = {"type": "summary_text", "text": reply.reasoning}, {"summary_index": 0}
            inner = [("reasoning_summary_part.added", {**place, "part": {**part, "text": ""}})]
            inner += [("reasoning_summary_text.delta", {**place, "delta": reply.reasoning})]
            yield item, inner, {"summary": [part], "encrypted_content": self.sign(item["id"])}
        if reply.text:
            item = {"type": "message", "id": f"msg_{next(CALL_NUMBERS)}", "role": "assistant"}
            part = {"type": "output_text", "text": reply.text, "annotations": []}
            place = {"content_index": 0, "logprobs": []}
            inner = [("content_part.added", {"content_index": 0, "part": {**part, "text": ""}})]
            inner += [("output_text.delta", {**place, "delta": p}) for p in pieces(reply.text, 4)]
            done = {"status": "completed", "content": [part], "phase": "commentary"}
            yield {**item, "status": "in_progress", "content": []}, inner, done
        for call_id, name, text in calls_of(reply, "call"):
            item = {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id}
            inner = [("function_call_arguments.delta", {"delta": p}) for p in pieces(text, 5)]
            yield {**item, "name": name, "arguments": ""}, inner, {"arguments": text}

    def unnumbered(self, reply):
        response = {"id": "resp_1", "object": "response", "created_at": 1, "model": "m"}
        response.update(output=[], parallel_tool_calls=True, tool_choice="auto", tools=[])
        yield "created", {"response": {**response, "output": []}}
        for index, (item, inner, done) in enumerate(self.items(reply)):
            yield "output_item.added", {"output_index": index, "item": item}
            for name, members in inner:
                yield name, {"output_index": index, "item_id": item["id"], **members}
            response["output"].append({**item, **done})
            yield "output_item.done", {"output_index": index, "item": response["output"][-1]}
        response["usage"] = {
            "input_tokens": 10,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": 5,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": 15,
            **(reply.usage or {}),
        }
        status = "incomplete" if reply.finish else "completed"
        if reply.end == "close":
            details = {"reason": reply.finish} if reply.finish else None
            yield status, {
                "response": {**response, "status": status, "incomplete_details": details}
            }

    def events(self, reply):
        for number, (name, members) in enumerate(self.unnumbered(reply)):
            yield {"type": f"response.{name}", "sequence_number": number, **members}


SERVERS = {server.protocol: server for server in (Chat, Messages, Responses)}


def add_row(dshc, server, row="other", **config):
    """Gives dshc a row for the server."""
    name = f"llm-{getattr(server, 'protocol', 'chat')}"
    config = {"base_url": server.url + "/v1", "model": "m", **config}
    dshc.patch({"insert": [{"id": row, "name": name, "config": config}]})
