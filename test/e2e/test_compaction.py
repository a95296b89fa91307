"""Compaction keeps a long task within the window, and loses neither the request nor the past."""

import json

import pytest
from model_server import Reply, call, error, text_of, tools_of

WINDOW = 16_000
OVERFLOW = error(400, "This model's maximum context length is 16000 tokens")
REQUEST = 'Rename the "frobnicator",\n  and keep its tests green: ünïcode.'


def wants_summary(request):
    return "replaced by your summary" in request["messages"][-1]["content"]


class Reader:
    """A model that reads each file once. Like a provider, it refuses what overflows its window."""

    def __init__(self, dshc, model, files, lines, window=WINDOW, summary="Summary: on track."):
        dshc.patch({"id": "deepseek", "set": {"context_window": WINDOW, "max_tokens": 2000}})
        for n in range(files):
            dshc.write(f"f{n}", "".join(f"file {n} has needle{n}x{k} here\n" for k in range(lines)))
        self.left, self.window, self.summary = list(range(files)), window, summary
        self.overflows = self.summaries = 0
        model.respond = self

    def __call__(self, request):
        tokens = len(json.dumps(request)) // 4
        if tokens + request["max_tokens"] > self.window:
            self.overflows += 1
            return OVERFLOW
        usage = {"prompt_tokens": tokens, "completion_tokens": 5}
        if wants_summary(request):
            self.summaries += 1
            return self.summary
        if not self.left:
            return Reply("Done.", usage=usage)
        return Reply(calls=[("read_file", {"path": f"f{self.left.pop(0)}"})], usage=usage)


def test_a_long_task_fits_and_keeps_its_request_and_its_prefix(dshc, model):
    reader = Reader(dshc, model, files=80, lines=50)
    assert dshc("run", REQUEST).stdout == "Done.\n"
    assert reader.summaries >= 3 and not reader.overflows
    steps = [request for request in model.requests if not wants_summary(request)]
    assert all(text_of(request).count(REQUEST) == 1 for request in steps)
    assert all("The working folder is" in text_of(request) for request in steps)
    pairs = zip(steps, steps[1:])
    breaks = sum(b["messages"][: len(a["messages"])] != a["messages"] for a, b in pairs)
    assert breaks == len(dshc.events("compaction/end"))
    first = next(n for n, request in enumerate(model.requests) if wants_summary(request))
    asked, before = model.requests[first], model.requests[first - 1]
    assert asked["messages"][:-2] == before["messages"][: len(asked["messages"]) - 2]
    assert asked["tools"] == before["tools"]
    assert dshc.command("summary")["summary"] == "Summary: on track."
    assert "compacted" in dshc.command("usage")["cacheBreaks"][-1]["cause"]


def test_pruning_comes_first_and_search_brings_the_text_back(dshc, model):
    reader = Reader(dshc, model, files=4, lines=330)
    dshc("run", "read them")
    assert not reader.summaries and not reader.overflows
    assert "needle0x200 " not in text_of(model.requests[-1])
    assert "session_search" in set(tools_of(model.requests[-1])) - set(tools_of(model.requests[0]))
    session = "--session", dshc.session()
    (hit,) = dshc.call("session_search", {"query": "NEEDLE0x200 file"}, *session)["value"]["hits"]
    assert "needle0x200" in hit["excerpt"] and f"seq {hit['seq']} " in model.results()[0]
    whole = dshc.call("session_search", {"seq": hit["seq"]}, *session)["value"]["text"]
    assert all(f"needle0x{k} " in whole for k in range(330))


def test_a_request_that_was_taken_back_stays_out(dshc, model):
    model.play("A is done. " * 300, "taken back")
    dshc("run", "task A")
    dshc("run", "--continue", "never mind this")
    dshc.command("rewind")
    model.play("Summary.")
    dshc.command("compact")
    Reader(dshc, model, files=0, lines=0)
    dshc("run", "--continue", "task C")
    assert "never mind this" not in text_of(model.requests[-1])


def test_a_resumed_task_keeps_its_first_request_and_drops_the_finished_one(dshc, model):
    model.play("A is done.", error(402, "no balance"))
    dshc("run", "task A")
    dshc("run", "--continue", "task B", code=1)
    Reader(dshc, model, files=30, lines=50)
    dshc("run", "--continue", "go on")
    last = text_of(model.requests[-1])
    assert "task B\ngo on" in last and "task A" not in last and "are finished" in last


@pytest.mark.parametrize("summary", [" ", Reply("cut", finish="length"), call("echo", text="x")])
def test_a_bad_summary_keeps_the_history(dshc, model, summary):
    dshc.patch({"id": "llm", "set": {"retries": 0}})
    model.play("the first answer " * 200, summary, "ok")
    dshc("run", "hello")
    assert "unchanged" in dshc("compact", "--session", dshc.session(), code=1).stderr
    dshc("run", "--continue", "again")
    assert "the first answer" in text_of(model.requests[-1])


def test_a_failing_summary_is_not_asked_for_at_every_step(dshc, model):
    reader = Reader(
        dshc, model, files=80, lines=14, window=10**6, summary=Reply("x", finish="length")
    )
    assert "was not compacted: the summary was cut off" in dshc("run", "go").stderr
    assert 1 <= reader.summaries <= 6


def test_an_overflow_compacts_and_tries_again(dshc, model):
    reader = Reader(dshc, model, files=40, lines=50, window=11_000)
    assert dshc("run", REQUEST).stdout == "Done.\n"
    assert reader.overflows and REQUEST in text_of(model.requests[-1])


def test_a_history_past_the_window_is_summarised_in_pieces(dshc, model):
    Reader(dshc, model, files=80, lines=50, window=10**7)
    dshc.patch({"id": "deepseek", "set": {"context_window": 10**6}})
    dshc("run", "read them")
    reader = Reader(dshc, model, files=0, lines=0)
    dshc("run", "--continue", REQUEST)
    pieces = [request for request in model.requests if wants_summary(request)]
    assert len(pieces) >= 3 and not reader.overflows
    assert all(f"needle{n}x49" in "".join(map(text_of, pieces)) for n in range(70))
    assert all("Summary: on track." in text_of(piece) for piece in pieces[1:])


def test_endless_overflow_ends_the_turn(dshc, model):
    model.respond = OVERFLOW
    assert "context" in dshc("run", "hello", code=1).stderr
    assert len(model.requests) < 10


def test_todos_outlast_a_summary(dshc, model):
    todos = [{"content": "port the lexer", "status": "in_progress"}]
    model.play(call("todo_write", todos=todos), "so far " * 300, "Summary.", "ok")
    dshc("run", "port it")
    assert dshc.command("todos")["todos"] == todos
    dshc.command("compact")
    dshc("run", "--continue", "go on")
    assert "[>] port the lexer" in text_of(model.requests[-1])
    assert "so far" not in text_of(model.requests[-1])
