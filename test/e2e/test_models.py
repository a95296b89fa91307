"""Choosing a model, what is sent to it, and what becomes of its errors."""

import json
import signal

import pytest
from harness import wait_for
from model_server import KEY, ModelServer, Raw, Reply, call, error


@pytest.fixture(autouse=True)
def quick_retries(dshc):
    dshc.patch({"id": "llm", "set": {"retry_delay_ms": 1}})


def add_row(dshc, **config):
    dshc.patch({"insert": [{"id": "other", "name": "llm-chat", "config": config}]})


def retries(dshc):
    return [each["data"] for each in dshc.events("llm/retry")]


def test_each_request_starts_with_the_bytes_of_the_last(dshc, model):
    model.play(Reply(reasoning="Why\n中", calls=[("echo", {"text": "x"})]), "One", "Two")
    dshc("run", "hi")
    assert model.connections == 1
    dshc("run", "--continue", "again")

    for before, after in zip(model.bodies, model.bodies[1:]):
        assert after.startswith(before[: before.rindex(b'],"stream"')])
    replies = [each for each in model.requests[2]["messages"] if each["role"] == "assistant"]
    assert [each["reasoning_content"] for each in replies] == ["Why\n中", ""]
    assert model.requests[0]["model"] == "deepseek-flash"
    assert model.headers[0]["authorization"] == f"Bearer {KEY}"


def test_a_further_row_gets_nothing_of_deepseeks(dshc, model):
    with ModelServer() as other:
        add_row(dshc, base_url=other.url + "/v1/", model="small", extra_body={"temperature": 0.5})
        other.needs_reasoning = False
        other.play(call("echo", text="x"), "ok")
        dshc("run", "--model", "other", "hi", env={"DEEPSEEK_MODEL": "big"})
    assert not model.requests
    assert other.targets[0] == "/v1/chat/completions"
    assert "authorization" not in other.headers[0]
    assert (other.requests[0]["model"], other.requests[0]["temperature"]) == ("small", 0.5)
    assert b"reasoning_content" not in other.bodies[1]


def test_names_choose_a_row_and_a_model(dshc, model):
    add_row(dshc, base_url=model.url, model="small", models=["org/listed"])
    model.respond = lambda request: "ok"
    names = ["deepseek", "deepseek-v4-pro", "deepseek-new", "small", "other/a/b", "org/listed"]
    for name in names:
        dshc("run", "--model", name, "hi", env={"DEEPSEEK_MODEL": " next\r\n"})
    sent = [(r["model"], "authorization" in h) for r, h in zip(model.requests, model.headers)]
    assert sent == [
        ("next", True),
        ("deepseek-v4-pro", True),
        ("deepseek-new", True),
        ("small", False),
        ("a/b", False),
        ("org/listed", False),
    ]
    for slip in "othr", "othr/a":
        assert "did you mean 'other'" in dshc("run", "--model", slip, "hi", code=2).stderr


def test_any_id_goes_to_the_only_provider(dshc, model):
    model.play("ok")
    dshc("run", "--model", "unlisted", "hi")
    assert model.requests[0]["model"] == "unlisted"


def test_the_default_is_saved(dshc, model):
    add_row(dshc, base_url=model.url, model="small")
    dshc("model", "default", "small")
    assert json.loads((dshc.home / "model.json").read_text())["model"] == "other/small"
    assert "* other/small\n" in dshc("model", "list").stdout


def test_a_default_whose_row_is_gone_goes_to_no_other(dshc, model):
    dshc.write("~/model.json", {"model": "ollama"})
    assert "'ollama'" in dshc("run", "hi", code=2).stderr
    assert "No current model" in dshc("model", "list").stdout
    assert not model.requests


def test_a_session_keeps_its_effort(dshc, model):
    model.respond = lambda request: "ok"
    dshc("run", "hi")
    use = ["model", "use", "deepseek", "--session", dshc.logs()[0].stem, "--effort"]
    assert "max" in dshc(*use, "extreme", code=2).stderr
    for effort in "max", "off":
        dshc(*use, effort)
        dshc("run", "--continue", "again")
    assert [(r.get("thinking"), r.get("reasoning_effort")) for r in model.requests] == [
        (None, None),
        ({"type": "enabled"}, "max"),
        ({"type": "disabled"}, None),
    ]


def test_without_a_key_the_local_adapter_stands_in_only_for_the_default(dshc):
    assert dshc.json("model", "list")["current"]["stand_in"]
    assert "not a model" in dshc("run", "--model", "local", "hi").stdout
    refused = dshc("run", "--model", "deepseek", "hi", code=None)
    assert refused.returncode and "dshc auth set DEEPSEEK_API_KEY" in refused.stderr


def test_a_script_goes_on_where_the_session_stopped(dshc):
    first = {"tool_calls": [{"name": "echo", "arguments": {"text": "ping"}}]}
    dshc.patch({"id": "llm-local", "config": {"script": [first, {"text": "A"}, {"text": "B"}]}})
    assert dshc("run", "--model", "local", "hi").stdout.strip() == "A"
    assert "ping" in json.dumps(dshc.events("tool/result"))
    assert dshc("run", "--continue", "again").stdout.strip() == "B"


@pytest.mark.parametrize(
    "response, words, advice",
    [
        (Raw(b"<p>No good</p>", 400, {"Content-Type": "text/html"}), "No good", "rewind"),
        (error(401, "Authentication Fails"), "Authentication Fails", "dshc auth set"),
        (error(402, "Insufficient Balance"), "Insufficient Balance", "Add credit"),
        (error(429, "You exceeded your current quota"), "current quota", "Add credit"),
        (error(429, "Busy", retry_after=9000), "Busy", "wait of 9000 s"),
        (error(503, "Busy", retry_after="Fri, 01 Jan 2100 00:00:00 GMT"), "Busy", "wait of"),
        (error(400, "The maximum context length is 8"), "length is 8", "no longer fits"),
        (error(307, "Moved", location="/elsewhere"), "Moved", "without a redirect"),
        (Raw(b"<html>Sign in</html>"), "Sign in", "DEEPSEEK_BASE_URL"),
        (Raw(b'data: {"error":{"code":402,"message":"Pay"}}\n\n'), "Pay", "Add credit"),
        (Reply("Well", finish="content_filter"), "content filter", "reword"),
    ],
)
def test_a_lasting_error_is_shown_and_not_retried(dshc, model, response, words, advice):
    model.play(response, "ok")
    shown = dshc("run", "hi", code=1).stderr
    assert words in shown and advice in shown
    assert len(model.requests) == 1
    assert dshc("run", "--continue", "again").stdout.strip() == "ok"


def test_passing_errors_are_retried_with_backoff(dshc, model):
    model.play(
        error(408, "Slow"),
        error(429, "Busy", retry_after=0.05),
        Raw(b'data: {"error":{"message":"Overloaded"}}\n\n'),
        Reply("Hm", finish="insufficient_system_resource"),
        error(503, "Down"),
        "ok",
    )
    assert dshc("run", "hi").stdout.strip() == "ok"
    assert [each["attempt"] for each in retries(dshc)] == [1, 2, 3, 4, 5]
    assert [each["delayMs"] for each in retries(dshc)][:4] == [1, 50, 4, 8]
    assert len(set(model.bodies)) == 1


def test_an_interrupt_ends_the_wait_for_a_retry(dshc, model):
    model.play(error(429, "Busy", retry_after=250))
    child = dshc.start("run", "hi")
    wait_for(lambda: dshc.logs() and retries(dshc))
    child.send_signal(signal.SIGINT)
    dshc.finish(child, 130)
