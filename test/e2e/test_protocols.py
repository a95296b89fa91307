"""The three protocols, judged by their providers' SDKs, and opaque data on its way back."""

import itertools
import json
import random
import signal

import pytest
import sdk_judge
from harness import wait_for
from model_server import KEY, Raw, Reply, call, error
from protocol_servers import SERVERS, Messages, Responses, add_row, stream_of

CALLS = [("echo", {"text": "marked"}), ("echo", {"text": "中\n"})]
SIGNING = ["messages", "responses"]


@pytest.fixture(autouse=True)
def quick_retries(dshc):
    dshc.patch({"id": "llm", "set": {"retry_delay_ms": 1}})


@pytest.fixture(params=SERVERS)
def server(request, dshc):
    with SERVERS[request.param]() as running:
        add_row(dshc, running, key_ref="OTHER_KEY")
        dshc.env["OTHER_KEY"] = KEY
        dshc.write("~/model.json", {"model": "other"})
        yield running


def only(*protocols):
    return pytest.mark.parametrize("server", protocols, indirect=True)


def history(body):
    return body[: body.rindex(b'],"stream"')]


def signatures(server, request=-1):
    return [each for each in server.signed if each.encode() in server.bodies[request]]


def test_the_sdk_reads_what_our_mock_plays(server):
    server.play(Reply("Looking.", "Hm.", CALLS))
    assert sdk_judge.ask(server.protocol, server.url) == ("Looking.", CALLS)


def test_the_sdk_takes_the_chunks_of_the_chat_mock():
    events = list(Reply("Looking.", "Hm.", CALLS).events())[:-1]
    sdk_judge.check_events("chat", [json.loads(event[len("data: ") :]) for event in events])


@pytest.mark.parametrize("protocol", SERVERS)
def test_the_judge_refuses_an_unknown_member(protocol):
    said = [{"role": "user", "content": "hi", "reasoning_content": ""}]
    members = {"input": said} if protocol == "responses" else {"messages": said, "max_tokens": 9}
    with pytest.raises(AssertionError):
        sdk_judge.check_request(protocol, {"model": "m", "stream": True, **members})
    del said[0]["reasoning_content"]
    sdk_judge.check_request(protocol, {"model": "m", "stream": True, **members})


def test_a_task_with_parallel_calls_and_a_resume_only_adds_bytes(dshc, server):
    server.play(Reply("Looking.", "Hm, 中.", CALLS), Reply("Done.", "So."), "Again.")
    assert dshc("run", "hi").stdout.strip() == "Done."
    assert dshc("run", "--continue", "more").stdout.strip() == "Again."
    assert history(server.bodies[1]).count(b"marked") == 2
    for before, after in itertools.pairwise(server.bodies):
        assert after.startswith(history(before))
    headers = server.headers[0]
    if server.protocol == "messages":
        assert headers["x-api-key"] == KEY and "authorization" not in headers
        assert headers["anthropic-version"]
    else:
        assert headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("seed", range(3))
def test_a_stream_may_be_split_at_any_byte(dshc, server, seed):
    rng = random.Random(seed)
    text = "x" + "".join(rng.choices(["a", " 中", "😀", "\n", '"', "\\", "data: "], k=40)) + "x"
    stream = server.render(Reply(text, "Why.")).body
    cuts = [0, *sorted(rng.sample(range(len(stream)), len(stream) // 16)), len(stream)]
    server.play(Raw([stream[a:b] for a, b in itertools.pairwise(cuts)]))
    assert dshc("run", "hi").stdout == text + "\n"


@only(*SIGNING)
def test_opaque_data_outlasts_a_fork_and_reaches_the_summary(dshc, server):
    server.play(Reply("x" * 4000, "Hm.", CALLS), Reply("Done.", "So."), "Forked.", "A summary.")
    dshc("run", "hi")
    fork = dshc.json("session", "fork", dshc.session())["id"]
    dshc("run", "--session", fork, "more")
    assert len(signatures(server)) == 2
    dshc("compact", "--session", fork)
    assert len(signatures(server)) == 2


@pytest.mark.parametrize("first, second", itertools.product(SIGNING, SERVERS))
def test_no_other_provider_gets_opaque_data_or_reasoning(dshc, first, second):
    with SERVERS[first]() as one, SERVERS[second]() as two:
        add_row(dshc, one, "one")
        add_row(dshc, two, "two")
        one.play(Reply("Looking.", "Private thought.", CALLS), "Done.", "Back.")
        two.play(Reply(calls=CALLS), "Also done.")
        dshc("run", "--model", "one", "hi")
        dshc("run", "--continue", "--model", "two", "more")
        dshc("run", "--continue", "--model", "one", "again")
    assert b"Looking." in two.bodies[0]
    assert not any(
        mark in two.bodies[0] for mark in (b"sig+/", b"Private", b"rs_", b"fc_", b"msg_")
    )
    assert len(signatures(one)) == 1


@only(*SIGNING)
def test_a_row_that_moves_to_another_server_takes_no_opaque_data_along(dshc, server):
    server.play(Reply("Done.", "Hm."))
    dshc("run", "hi")
    with type(server)() as moved:
        dshc.patch({"id": "other", "set": {"base_url": moved.url}})
        moved.play("ok")
        dshc("run", "--continue", "more")
    assert b"sig+/" not in moved.bodies[0]


@only(*SIGNING)
def test_refused_opaque_data_is_left_out_and_later_data_is_not(dshc, server):
    words = {
        "messages": "messages.1.content.0: Invalid `signature` in `thinking` block.",
        "responses": "The encrypted content for item rs_1 could not be verified.",
    }
    server.play(Reply(reasoning="Old.", calls=CALLS), error(400, words[server.protocol]))
    server.play(Reply(reasoning="New.", calls=CALLS), "Done.")
    assert "goes on without its earlier reasoning" in dshc("run", "hi").stderr
    old, new = server.signed
    assert [signatures(server, index) for index in (1, 2, 3)] == [[old], [], [new]]


@only("messages")
def test_blocks_keep_their_order(dshc, server):
    first, second = (list(server.blocks(Reply(t, r, [c]))) for t, r, c in zip("AB", "XY", CALLS))
    hidden = {"type": "redacted_thinking", "data": "opaque=="}
    events = server.events(Reply(calls=CALLS), [(hidden, []), *first, *second])
    server.play(stream_of(events), "ok")
    dshc("run", "hi")
    reply, results = (message["content"] for message in server.requests[1]["messages"][-2:])
    assert reply[0] == hidden
    assert [block["type"] for block in reply[1:]] == ["thinking", "text", "tool_use"] * 2
    assert [block["type"] for block in results] == ["tool_result"] * 2


@only("messages")
def test_the_prompt_and_the_history_have_cache_breakpoints(dshc, server):
    server.play(call("nothing"), "ok")
    dshc("run", "hi")
    request = server.requests[1]
    assert request["cache_control"] == request["system"][-1]["cache_control"]
    assert request["messages"][-1]["content"][0]["is_error"]


@only("messages")
def test_odd_and_repeated_call_ids_of_another_provider_are_replaced(dshc, model, server):
    odd = [("echo", {"text": "x"}, "functions.echo:0"), ("echo", {"text": "y"}, "call_0")]
    model.play(Reply(calls=odd), Reply(calls=odd), "ok")
    dshc("run", "--model", "deepseek", "hi")
    server.play("ok")
    dshc("run", "--continue", "--model", "other", "more")
    assert server.bodies[0].count(b'"tool_use"') == 4


@pytest.mark.parametrize(
    "server, config, sent",
    [
        ("chat", {"effort": "none"}, {"reasoning_effort": "none"}),
        ("responses", {"effort": "none"}, {"reasoning": {"effort": "none"}}),
        ("responses", {"thinking": "summary"}, {"reasoning": {"summary": "auto"}}),
        ("messages", {"effort": "none"}, {"thinking": {"type": "disabled"}}),
        ("messages", {"effort": "max"}, {"output_config": {"effort": "max"}}),
        (
            "messages",
            {"effort": "max", "thinking": "budget"},
            {"thinking": {"type": "enabled", "budget_tokens": 6144}},
        ),
    ],
    indirect=["server"],
)
def test_an_effort_is_sent(dshc, server, config, sent):
    dshc.patch({"id": "other", "set": config})
    server.play("ok")
    dshc("run", "hi")
    assert sent.items() <= server.requests[0].items()


def test_an_effort_that_cannot_be_sent_is_a_config_error(dshc, server):
    dshc.patch({"id": "other", "set": {"effort": "low", "thinking": "none"}})
    assert "thinking: none" in dshc("config", "check", code=2).stdout


def test_a_base_url_keeps_its_query(dshc, server):
    url = f"{server.url}/openai/v1/?api-version=2025-04-01"
    dshc.patch({"id": "other", "set": {"base_url": url, "key_header": "api-key"}})
    server.play("ok")
    dshc("run", "hi")
    assert server.targets == [f"/openai/v1{server.path}?api-version=2025-04-01"]
    assert server.headers[0]["api-key"] == KEY and "authorization" not in server.headers[0]


@pytest.mark.parametrize(
    "server, finish",
    [
        ("chat", "model_length"),
        ("chat", "MAX_TOKENS"),
        ("messages", "max_tokens"),
        ("messages", "model_context_window_exceeded"),
        ("responses", "max_output_tokens"),
    ],
    indirect=["server"],
)
def test_a_reply_that_was_cut_off_runs_nothing(dshc, server, finish):
    server.play(Reply("So far", "Hm.", CALLS, finish=finish), "ok")
    assert "cut off" in dshc("run", "hi", code=1).stderr
    assert not dshc.events("tool/call")
    dshc("run", "--continue", "go on")


def test_a_dropped_stream_runs_nothing_and_is_tried_again(dshc, server):
    unfinished = server.render(Reply("Hel", "Hm.", CALLS, end="stall"))
    server.play(Raw(unfinished.body), "Hello")
    assert dshc("run", "hi").stdout.strip() == "Hello"
    assert not dshc.events("tool/call")
    assert dshc.command("usage")["requests"] == 2


@pytest.mark.parametrize(
    "server, fault, retried",
    [
        ("messages", {"error": {"type": "overloaded_error", "message": "Sorry"}}, True),
        ("messages", {"error": {"type": "rate_limit_error", "message": "Sorry"}}, True),
        ("messages", {"error": {"type": "invalid_request_error", "message": "Sorry"}}, False),
        ("responses", {"code": "server_error", "message": "Sorry"}, True),
        ("responses", {"error": {"code": "insufficient_quota", "message": "Sorry"}}, False),
        (
            "responses",
            {"type": "response.failed", "response": {"error": {"message": "Sorry"}}},
            True,
        ),
    ],
    indirect=["server"],
)
def test_an_error_in_mid_stream_is_judged_as_any_other(dshc, server, fault, retried):
    begun = list(server.events(Reply("Hel", end="stall")))
    server.play(stream_of([*begun, {"type": "error", **fault}]), "Hello")
    done = dshc("run", "hi", code=0 if retried else 1)
    assert "Sorry" in done.stderr and "{" not in done.stderr
    assert len(server.requests) == 1 + retried


@pytest.mark.parametrize(
    "server, usage",
    [
        (
            "chat",
            {
                "prompt_tokens": 1110,
                "completion_tokens": 5,
                "prompt_tokens_details": {"cached_tokens": 100, "cache_write_tokens": 1000},
            },
        ),
        ("messages", {"cache_read_input_tokens": 100, "cache_creation_input_tokens": 1000}),
        (
            "responses",
            {
                "input_tokens": 1110,
                "input_tokens_details": {"cached_tokens": 100, "cache_write_tokens": 1000},
            },
        ),
    ],
    indirect=["server"],
)
def test_cache_writes_count_in_usage_cost_and_budgets(dshc, server, usage):
    price = {"input": 1e6, "cached_input": 2e6, "cache_write": 3e6, "output": 4e6}
    dshc.patch({"id": "other", "set": {"price": price}})
    server.play(Reply(calls=CALLS, usage=usage))
    assert "1115 of 1000 tokens" in dshc("run", "--budget", "1k", "hi", code=None).stderr
    used = dshc.command("usage")
    assert (used["inputTokens"], used["cacheReadTokens"], used["cacheWriteTokens"]) == (
        10,
        100,
        1000,
    )
    assert used["cost"] == 10 + 200 + 3000 + 20


@pytest.mark.parametrize("reply", [{"text": "word " * 80}, {"reasoning": "word " * 80}])
@only(*SIGNING)
def test_a_stopped_request_is_counted_once_and_the_session_goes_on(dshc, server, reply):
    server.play(Reply(**reply, end="stall"), "ok")
    child = dshc.start("run", "hi")

    def streamed():
        return "".join(each["data"]["chunk"]["text"] for each in dshc.events("assistant/chunk"))

    wait_for(lambda: dshc.logs() and len(streamed()) == 400)
    child.send_signal(signal.SIGINT)
    dshc.finish(child, 130)
    used = dshc.command("usage")
    assert (used["requests"], used["outputTokens"]) == (1, 100)
    assert used["inputTokens"] == 10 if server.protocol == "messages" else used["inputTokens"] > 999
    dshc("run", "--continue", "again")


def test_items_that_come_only_in_the_last_event_are_read(dshc):
    with Responses() as server:
        add_row(dshc, server)
        server.play(stream_of(list(server.events(Reply("Text.", "Hm.", CALLS)))[-1:]), "ok")
        dshc("run", "--model", "other", "hi")
    assert b"Text." in server.bodies[1] and len(dshc.events("tool/call")) == 2


def test_a_fallback_takes_over_for_the_turn_and_is_shown(dshc, model):
    with Messages() as spare:
        add_row(dshc, spare, "spare")
        add_row(dshc, spare, "keyless", key_ref="NO_SUCH_KEY")
        dshc.patch({"id": "llm", "set": {"retries": 1, "fallback": ["keyless", "spare"]}})
        model.play(
            Reply(reasoning="Hm.", calls=CALLS), error(503, "Down"), Reply("Hel", end="drop")
        )
        spare.play(Reply(calls=CALLS), "From the spare.")
        done = dshc("run", "hi")
        assert done.stdout.strip() == "From the spare."
        assert "Going on with spare/m" in done.stderr and "'keyless' cannot be used" in done.stderr
        (switch,) = dshc.events("llm/fallback")
        assert switch["data"]["chosen"] == {"provider": "deepseek", "model": "deepseek-flash"}
        model.play("Back again.")
        assert dshc("run", "--continue", "more").stdout.strip() == "Back again."


def test_a_slip_in_the_fallback_is_reported_before_an_outage(dshc):
    dshc.patch({"id": "llm", "set": {"fallback": ["deepseek"]}})
    dshc("config", "check")
    dshc.patch({"id": "llm", "set": {"fallback": ["deepseek", "depseek"]}})
    (problem,) = dshc.json("config", "check", code=2)["problems"]
    assert "`fallback`" in problem and "did you mean 'deepseek'" in problem


@pytest.mark.parametrize("status, falls_back", [(402, True), (400, False), (401, False)])
def test_only_an_outage_leads_to_the_fallback_and_each_is_tried_once(
    dshc, model, status, falls_back
):
    with Messages() as spare:
        add_row(dshc, spare, "spare")
        dshc.patch({"id": "llm", "set": {"fallback": ["spare", "deepseek"]}})
        model.play(error(status, "No"))
        spare.play(error(402, "No credit either"))
        dshc("run", "hi", code=1)
    assert (len(model.requests), len(spare.requests)) == (1, falls_back)
