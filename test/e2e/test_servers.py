"""Servers that speak chat completions in ways of their own."""

import base64
import io
import json
import random

import pytest
from model_server import DONE, ModelServer, Raw, Reply, call, error, event
from PIL import Image
from protocol_servers import SERVERS, add_row

END = event(finish="stop") + DONE
ECHO = {"index": 0, "id": "call_long_id", "function": {"name": "echo", "arguments": '{"text":"x"}'}}


@pytest.fixture
def server(dshc):
    dshc.patch({"id": "llm", "set": {"retry_delay_ms": 1}})
    with ModelServer() as running:
        running.needs_reasoning = False
        add_row(dshc, running)
        dshc.write("~/model.json", {"model": "other"})
        yield running


def replayed(dshc, server, *deltas, **config):
    """The message that the next step's request makes of these deltas and a call."""
    dshc.patch({"id": "other", "set": config})
    server.play(Raw([*map(event, deltas), END]), "ok")
    dshc("run", "hi")
    return server.requests[1]["messages"][-2]


def test_a_call_goes_back_with_its_signature(dshc, server):
    signed = {"google": {"thought_signature": "c2ln+/=="}}
    deltas = {"tool_calls": [ECHO]}, {"tool_calls": [{"index": 0, "extra_content": signed}]}
    assert (
        replayed(dshc, server, *deltas, preset="gemini")["tool_calls"][0]["extra_content"] == signed
    )


def test_gemini_gets_its_stand_in_for_a_call_that_it_did_not_sign(dshc, server):
    (sent,) = replayed(dshc, server, {"tool_calls": [ECHO]}, preset="gemini")["tool_calls"]
    assert sent["extra_content"]["google"]["thought_signature"].startswith("skip_")


def test_reasoning_details_go_back_whole_and_only_to_their_maker(dshc, server):
    text = {"type": "reasoning.text", "index": 0, "format": "anthropic-claude-v1"}
    hidden = {"type": "reasoning.encrypted", "index": 1, "data": "AAAA"}
    deltas = [{"reasoning": t, "reasoning_details": [{**text, "text": t}]} for t in "aab"]
    deltas += [{"reasoning_details": [{**text, "signature": "sig"}, hidden], "tool_calls": [ECHO]}]
    message = replayed(dshc, server, *deltas, model="anthropic/claude")
    assert message["reasoning_details"] == [{**text, "text": "aab", "signature": "sig"}, hidden]
    server.play("ok")
    dshc("run", "--continue", "--model", "other/google/gemini", "more")
    assert b'"reasoning' not in server.bodies[-1]


@pytest.mark.parametrize(
    "field, config, sent",
    [
        ("reasoning", {}, {}),
        ("reasoning", {"preset": "groq"}, {"reasoning": "Why"}),
        ("reasoning_content", {}, {"reasoning_content": "Why"}),
        ("reasoning_content", {"send_reasoning": False}, {}),
    ],
)
def test_reasoning_goes_back_as_the_server_takes_it(dshc, server, field, config, sent):
    message = replayed(dshc, server, {field: "Why"}, {"tool_calls": [ECHO]}, **config)
    assert {k: v for k, v in message.items() if "reasoning" in k} == sent


def test_mistral_gets_its_thinking_parts_and_its_kind_of_id(dshc, server):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Why"}]}
    server.check = lambda request: None  # DeepSeek takes no parts
    deltas = {"content": [thinking]}, {"content": "So", "tool_calls": [ECHO]}
    message = replayed(dshc, server, *deltas, preset="mistral")
    assert message["content"] == [thinking, {"type": "text", "text": "So"}]
    assert len(message["tool_calls"][0]["id"]) == 9
    assert "stream_options" not in server.requests[0]


@pytest.mark.parametrize(
    "deltas",
    [
        [{"content": [{"type": "text", "text": "Do not "}]}, {"content": "delete it."}],
        [{"content": "Do not "}, {"reasoning": "Hm"}, {"content": {"text": "delete it."}}],
        [{"content": ["Do ", {"type": "output_text", "text": "not "}]}, {"refusal": "delete it."}],
    ],
)
def test_no_text_of_a_reply_is_dropped(dshc, server, deltas):
    server.play(Raw([*map(event, deltas), END]))
    assert dshc("run", "hi").stdout == "Do not delete it.\n"


def test_a_part_that_cannot_be_shown_is_named(dshc, server):
    server.play(Raw([event({"content": [{"type": "image_url"}, {"text": "See."}]}), END]))
    assert "'image_url'" in dshc("run", "hi").stderr


def test_an_unknown_end_is_not_taken_as_complete(dshc, server):
    server.play(Reply("So far", finish="paused"))
    assert "'paused'" in dshc("run", "hi", code=1).stderr


def test_reasoning_that_only_the_total_counts_is_output(dshc, server):
    server.play(Reply("ok", usage={"prompt_tokens": 9, "completion_tokens": 5, "total_tokens": 99}))
    dshc("run", "hi")
    assert dshc.command("usage")["outputTokens"] == 90


def test_a_user_message_never_follows_a_result(dshc, server):
    server.play(call("echo", text="x"), error(401, "No"), "ok")
    dshc("run", "hi", code=1)
    dshc("run", "--continue", "again")
    roles = [message["role"] for message in server.requests[-1]["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "user"]


def gemini_error(status, message, *details):
    body = [{"error": {"code": status, "message": message, "details": details}}]
    return Raw(json.dumps(body).encode(), status)


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "prompt is too long: 213462 tokens > 200000 maximum"),
        gemini_error(400, "The input token count (1196265) exceeds the maximum number of tokens"),
        error(400, "This model's maximum prompt length is 131072 but the request contains 537812"),
        error(400, "Please reduce the length of the messages or completion."),
        error(400, "Your request exceeded model token limit: 262144"),
        error(500, "the request exceeds the available context size, try increasing it"),
        Raw(b"<html>Entity Too Large</html>", 413),
        error(400, "输入过长，最多 7,168"),
    ],
)
def test_an_overflow_in_any_words_leads_to_compaction(dshc, server, refusal):
    server.play("word " * 6000, refusal, "A summary.", "ok")
    dshc("run", "hi")
    assert dshc("run", "--continue", "again").stdout.strip() == "ok"
    assert len(server.bodies[-1]) < len(server.bodies[1]) / 2


def test_an_unexplained_refusal_near_the_window_leads_to_compaction(dshc, server):
    dshc.patch({"id": "other", "set": {"context_window": 16000, "max_tokens": 1000}})
    server.play("word " * 6000, Raw(b"", 400), "A summary.", "ok")
    dshc("run", "hi")
    assert dshc("run", "--continue", "again").stdout.strip() == "ok"


def test_a_limit_on_the_reply_is_no_overflow(dshc, server):
    server.play("word " * 4000, error(400, "max_tokens: 8192 > 4096, which is the most"))
    dshc("run", "hi")
    dshc("run", "--continue", "again", code=1)
    assert not dshc.events("compaction/start")


QUOTA = "You exceeded your current quota, please check your plan and billing details."


@pytest.mark.parametrize(
    "quota_id, passes", [("RequestsPerMinutePerProject", True), ("RequestsPerDayPerProject", False)]
)
def test_a_quota_for_each_minute_is_waited_for(dshc, server, quota_id, passes):
    details = {"violations": [{"quotaId": quota_id}]}, {"retryDelay": "0.05s"}
    server.play(gemini_error(429, QUOTA, *details), "ok")
    shown = dshc("run", "hi", code=0 if passes else 1).stderr
    assert QUOTA in shown and "{" not in shown and ("Add credit" in shown) != passes
    assert [each["data"]["delayMs"] for each in dshc.events("llm/retry")] == [50] * passes


def test_the_cause_behind_a_router_is_shown(dshc, server):
    raw = json.dumps({"error": {"message": "tools.0.name: bad"}})
    body = {"error": {"message": "Provider returned error", "metadata": {"raw": raw}}}
    server.play(Raw(json.dumps(body).encode(), 400))
    assert "Provider returned error: tools.0.name: bad" in dshc("run", "hi", code=1).stderr


def noise(side, seed=0, format="PNG", **options):
    image = Image.frombytes("RGB", side, random.Random(seed).randbytes(side[0] * side[1] * 3))
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def images_in(value):
    """The images of a request in any protocol, oldest first."""
    if isinstance(value, (list, dict)):
        members = value.values() if isinstance(value, dict) else value
        return [image for member in members for image in images_in(member)]
    if not isinstance(value, str) or not value.startswith(("data:image/", "iVBOR", "/9j/")):
        return []
    return [Image.open(io.BytesIO(base64.b64decode(value.rpartition(",")[2])))]


def send(dshc, *images):
    dshc("run", "--model", "local", "hello")
    for index, image in enumerate(images):
        dshc.command("attach", dshc.write(f"{index}.img", image))
    return dshc("run", "--continue", "--model", "other", "look")


@pytest.mark.parametrize("protocol", SERVERS)
def test_large_images_are_scaled_and_the_session_goes_on(dshc, protocol):
    with SERVERS[protocol]() as server:
        add_row(dshc, server, images=True, max_image_bytes=200_000, max_total_image_bytes=450_000)
        server.respond = lambda request: "ok"
        send(dshc, *(noise((2400, 300), seed) for seed in range(4)))
        dshc("run", "--continue", "and now?")
    shown = images_in(server.requests[1])
    assert 2 <= len(shown) < 4 and all(image.width <= 2000 for image in shown)
    assert len(server.bodies[1]) < 650_000
    assert b"left out" in server.bodies[1].partition(b"base64")[0]
    assert server.bodies[1].startswith(server.bodies[0].rpartition(b'],"stream"')[0])


@pytest.mark.parametrize("format", ["JPEG", "GIF", "WEBP"])
def test_each_format_is_scaled_and_a_small_image_is_left_as_it_is(dshc, server, format):
    dshc.patch({"id": "other", "set": {"images": True, "max_image_side": 100}})
    small = noise((100, 50), format=format)
    server.play("ok")
    send(dshc, noise((400, 200), format=format), small)
    assert [image.size for image in images_in(server.requests[0])] == [(100, 50)] * 2
    assert base64.b64encode(small) in server.bodies[0]


def test_a_scaled_photo_stands_upright(dshc, server):
    dshc.patch({"id": "other", "set": {"images": True, "max_image_side": 100}})
    (exif := Image.Exif())[0x112] = 6
    server.play("ok")
    send(dshc, noise((400, 200), format="JPEG", exif=exif))
    assert images_in(server.requests[0])[0].size == (50, 100)


def test_an_image_that_cannot_be_scaled_is_named_and_wedges_nothing(dshc, server):
    dshc.patch({"id": "other", "set": {"images": True, "max_image_side": 100}})
    server.play("ok")
    assert "cannot be scaled" in send(dshc, noise((400, 200))[:40] + bytes(999)).stderr
    assert b"cannot be read" in server.bodies[0]


@pytest.mark.parametrize("refusal", [Raw(b"", 413), error(400, "Could not process image")])
def test_images_that_the_server_refuses_are_dropped_oldest_first(dshc, server, refusal):
    dshc.patch({"id": "other", "set": {"images": True}})
    server.play(refusal, call("echo", text="x"), "ok")
    assert "without the older images" in send(dshc, noise((8, 8)), noise((9, 9))).stderr
    assert [[i.width for i in images_in(r)] for r in server.requests] == [[8, 9], [9], [9]]


def test_a_model_that_cannot_see_is_told_of_the_image(dshc, server):
    server.play("ok")
    send(dshc, noise((8, 8)))
    assert b"cannot see it" in server.bodies[0] and not images_in(server.requests[0])
