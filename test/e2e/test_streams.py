"""What the provider makes of a stream, however a server sends it."""

import json
import random
import signal

import pytest
from harness import wait_for
from model_server import DONE, Raw, Reply, call, event

END = event(finish="stop") + DONE


@pytest.fixture(autouse=True)
def quick_retries(dshc):
    dshc.patch({"id": "llm", "set": {"retry_delay_ms": 1}})


def answer(dshc):
    return dshc("run", "hi").stdout.removesuffix("\n")


def data(dshc, kind):
    return [each["data"] for each in dshc.events(kind)]


def fragment(**members):
    return event({"tool_calls": [members]})


def streamed(dshc, kind="text-delta"):
    """The text that a client holds once it has obeyed every retry."""
    text = ""
    for each in dshc.events("assistant/chunk", "llm/retry"):
        if each["type"] == "llm/retry":
            text = ""
        elif each["data"]["chunk"]["type"] == kind:
            text += each["data"]["chunk"]["text"]
    return text


@pytest.mark.parametrize("seed", range(12))
def test_a_stream_may_be_split_at_any_byte(dshc, model, seed):
    rng = random.Random(seed)
    alphabet = ["a", " b", "中", "😀", "\n", '"', "\\", "\u2028", "data: ", '"},"x":{"y":"']

    def deltas():
        return ["".join(rng.choices(alphabet, k=rng.randint(1, 4))) for _ in range(30)]

    text, reasoning, echoed = ["x", *deltas()], deltas(), "".join(deltas())
    first = Reply(text, reasoning, [("echo", json.dumps({"text": echoed}, ensure_ascii=False))])
    stream = b": keep-alive\n\n".join(first.events())
    stream = b"\xef\xbb\xbf" + stream.replace(b"\n", [b"\n", b"\r\n", b"\r"][seed % 3])
    cuts = [0, *sorted(rng.sample(range(len(stream)), len(stream) // 8)), len(stream)]
    model.play(Raw([stream[a:b] for a, b in zip(cuts, cuts[1:])]), "done")
    dshc("run", "hi")

    replayed = model.requests[1]["messages"][-2]
    assert replayed["content"] == "".join(text)
    assert replayed["reasoning_content"] == "".join(reasoning)
    assert json.loads(replayed["tool_calls"][0]["function"]["arguments"]) == {"text": echoed}
    assert streamed(dshc) == "".join(text) + "done"
    assert streamed(dshc, "reasoning-delta") == "".join(reasoning)


def test_an_event_that_resembles_the_last_is_still_read_whole(dshc, model):
    model.play(Raw(event({"content": "a"}) + event({"content": "b", "reasoning": "why"}) + END))
    assert answer(dshc) == "ab"
    assert streamed(dshc, "reasoning-delta") == "why"


def test_broken_characters_are_mended(dshc, model):
    broken = [b"a\xff", b"b\\ud83d", b"c\xf0\x9f", b"d\\u0000"]
    model.play(Raw([event({"content": "@"}).replace(b"@", each) for each in broken] + [END]), "ok")
    text = answer(dshc)
    assert "\ufffd" in text and text.replace("\ufffd", "") == "abcd"
    dshc("run", "--continue", "again")
    assert model.requests[1]["messages"][-2]["content"] == text


def test_later_fragments_keep_the_first_id_and_name(dshc, model):
    stream = [
        event({"content": "", "tool_calls": []}),
        fragment(index=1, id="one", function={"name": "echo", "arguments": ""}),
        fragment(index=2, id="two", function={"name": "echo", "arguments": '{"text":'}),
        fragment(index=1, id="", function={"name": None, "arguments": '{"text":"first"}'}),
        fragment(index=2, id=None, function={"name": "", "arguments": '"second"}'}),
        fragment(index=3, id="", function={"name": None, "arguments": ""}),
    ]
    model.play(Raw(stream + [END]), "ok")
    dshc("run", "hi")
    assert [each["callId"] for each in data(dshc, "tool/call")] == ["one", "two"]
    assert "first" in model.results()[0] and "second" in model.results()[1]


@pytest.mark.parametrize(
    "marks",
    [
        [{"index": 0, "id": "a"}, {"index": 0, "id": "b"}],
        [{"index": 0, "id": "same"}, {"index": 1, "id": "same"}],
        [{}, {}],
    ],
)
def test_whole_calls_are_told_apart_without_good_ids_or_indexes(dshc, model, marks):
    functions = [{"name": "echo", "arguments": {"text": text}} for text in ("first", "second")]
    model.play(Raw([fragment(**m, function=f) for m, f in zip(marks, functions)] + [END]), "ok")
    dshc("run", "hi")
    assert "first" in model.results()[0] and "second" in model.results()[1]


def test_a_call_that_the_server_would_refuse_is_replayed_safely(dshc, model):
    model.play(Reply(calls=[("a.b/c", {}), ("echo", '{"text":"cut')]), "ok")
    assert answer(dshc) == "ok"
    calls = model.requests[1]["messages"][-3]["tool_calls"]
    assert [each["function"] for each in calls] == [
        {"name": "a_b_c", "arguments": "{}"},
        {"name": "echo", "arguments": "{}"},
    ]


def test_a_dropped_reply_leaves_one_copy_of_its_text(dshc, model):
    model.play(Reply("Hel", end="drop"), "Hello")
    assert answer(dshc) == "Hello"
    assert streamed(dshc) == "Hello"
    assert len(data(dshc, "assistant/message")) == 1
    assert [each["code"] for each in data(dshc, "llm/retry")] == ["network"]


def test_no_tool_runs_from_a_stream_that_just_ends(dshc, model):
    unfinished = list(call("echo", text="x").events())[:-2]
    model.respond = lambda request: Raw(unfinished)
    assert "ended before it was complete" in dshc("run", "hi", code=1).stderr
    assert len(model.requests) == 6
    assert not data(dshc, "tool/call")


def test_calls_at_the_token_limit_are_dropped(dshc, model):
    model.play(Reply("So far", calls=[("echo", {"text": "x"})], finish="length"))
    dshc("run", "hi", code=None)
    assert data(dshc, "turn/end")[0]["reason"]["kind"] == "max-tokens"
    assert not data(dshc, "tool/call")


@pytest.mark.parametrize(
    "setting, start",
    [("first_token_timeout_ms", {"role": "assistant"}), ("idle_timeout_ms", {"content": "Hel"})],
)
def test_keep_alive_lines_count_as_silence(dshc, model, setting, start):
    dshc.patch({"id": "deepseek", "set": {setting: 100}}, {"id": "llm", "set": {"retries": 0}})

    def forever():
        yield event(start)
        while True:
            yield b": keep-alive\n\n"
            yield lambda: model.stalled.wait(0.01)

    model.play(Raw(forever()))
    assert f"raise {setting}" in dshc("run", "hi", code=1).stderr


def test_a_server_may_stay_open_after_its_last_event(dshc, model):
    model.play(Raw(event({"content": "ok"}) + END, end="stall"))
    assert answer(dshc) == "ok"


@pytest.mark.parametrize(
    "useless, words",
    [
        (Reply('I will look.\n<｜DSML｜tool_calls>\n<｜DSML｜invoke name="echo">'), "as text"),
        (Reply(" \n", reasoning="Hm."), "empty reply"),
    ],
)
def test_a_useless_reply_is_asked_again_and_then_fails(dshc, model, useless, words):
    model.play(useless, "Better", useless, useless, useless)
    assert answer(dshc) == "Better"
    assert words in dshc("run", "hi", code=1).stderr
    assert len(model.requests) == 5


def test_an_answer_may_quote_call_markup(dshc, model):
    text = "It is `<｜DSML｜tool_calls>`:\n```\n<｜DSML｜invoke>\n```"
    model.play(text)
    assert answer(dshc) == text


def test_many_deltas_become_few_bounded_chunks(dshc, model):
    deltas = [f"中{i} " for i in range(20_000)]
    model.play(Reply(deltas))
    assert answer(dshc) == streamed(dshc) == "".join(deltas)
    sizes = [len(each["chunk"]["text"].encode()) for each in data(dshc, "assistant/chunk")]
    assert len(sizes) < 1000 and max(sizes) <= 64 * 1024


def test_an_endless_reply_is_refused(dshc, model):
    dshc.patch({"id": "llm", "set": {"max_reply_bytes": 1000}})
    model.play(Reply("x" * 2000, end="stall"))
    assert "raise max_reply_bytes" in dshc("run", "hi", code=1).stderr


def test_usage_keeps_cache_hits_apart(dshc, model):
    usage = {
        "prompt_tokens": 100,
        "prompt_cache_hit_tokens": 64,
        "completion_tokens": 9,
        "completion_tokens_details": {"reasoning_tokens": 4},
    }
    model.play(Raw(event({"content": "ok"}, "stop") + event(choices=[], usage=usage) + DONE))
    dshc("run", "hi")
    assert data(dshc, "assistant/message")[0]["usage"] == {
        "inputTokens": 36,
        "outputTokens": 9,
        "cacheReadTokens": 64,
        "reasoningTokens": 4,
    }


def test_a_session_stopped_while_reasoning_goes_on(dshc, model):
    model.play(Reply(reasoning="Let me see", end="stall"), "ok")
    child = dshc.start("run", "hi")
    wait_for(lambda: dshc.logs() and streamed(dshc, "reasoning-delta") == "Let me see")
    child.send_signal(signal.SIGINT)
    dshc.finish(child, 130)
    dshc("run", "--continue", "again")
    assert "assistant" not in [each["role"] for each in model.requests[1]["messages"]]
