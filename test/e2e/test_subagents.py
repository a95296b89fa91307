"""Subagents, and the workflows that are made of them."""

import json
import signal
import threading

from harness import wait_for
from model_server import Reply, call, error, said, text_of, tools_of
from terminal import Terminal

WRITE = call("write_file", path="new.txt", content="new\n")
STALL = Reply("thinking", end="stall")
REVIEW = """
description: Review a change
phases:
  - name: look
    agents:
      - {name: safety, prompt: check safety}
      - {name: speed, prompt: check speed}
  - name: sum
    agents:
      - {name: editor, prompt: merge the reports}
"""


def spawn(prompt, **options):
    return "subagent", {"description": f"about {prompt}"[:30], "prompt": prompt, **options}


def is_child(request):
    return "You are a subagent" in text_of(request)


def headers(dshc):
    return [json.loads(log.read_text().partition("\n")[0]) for log in dshc.logs()]


def statuses(dshc):
    return [child["status"] for child in dshc.command("subagents")["subagents"]]


def test_children_run_at_once_with_fresh_histories(dshc, model):
    together = threading.Barrier(20, timeout=30)

    def respond(request):
        if not is_child(request):
            return "All back."
        assert "the secret plan" not in text_of(request)
        together.wait()
        return "did " + said(request)

    model.play(Reply(calls=[spawn(f"part {n}") for n in range(20)]))
    model.respond = respond
    assert dshc("run", "the secret plan").stdout == "All back.\n"
    assert model.results() == [f"did part {n}" for n in range(20)]
    children = [header for header in headers(dshc) if header["delegationDepth"]]
    lineage = {(each["parentSession"], each["origin"], each["cwd"]) for each in children}
    assert lineage == {(dshc.session(), "subagent", str(dshc.space))}
    assert statuses(dshc) == ["done"] * 20


def test_a_fork_starts_with_its_parents_bytes(dshc, model):
    model.play(call("echo", text="seen"), Reply(calls=[spawn("go on", fork=True)]), "child", "ok")
    dshc("run", "--model", "deepseek-v4-pro", "the plan")
    parent, child = model.requests[1:3]
    assert child["messages"][: len(parent["messages"])] == parent["messages"]
    assert child["model"] == "deepseek-v4-pro" and child["tools"] == parent["tools"]


def test_depth_is_bounded(dshc, model):
    model.respond = (
        lambda r: "back" if r["messages"][-1]["role"] == "tool" else Reply(calls=[spawn("p")])
    )
    dshc("run", "go")
    assert sorted(header["delegationDepth"] for header in headers(dshc)) == [0, 1, 2, 3]
    assert "subagent" not in tools_of(model.requests[3]) and "at most 3" in model.results(4)[0]


def test_a_child_that_is_one_too_many_leaves_no_session(dshc, model):
    def respond(request):
        if is_child(request):
            wait_for(lambda: "too_many_subagents" in dshc.log().read_text())
        return "ok"

    dshc.patch({"id": "subagents", "set": {"max_running": 1}})
    model.play(Reply(calls=[spawn(name, background=True) for name in "abc"]), *[respond] * 4)
    dshc("run", "go")
    assert len(dshc.logs()) == 2


def test_a_child_has_no_more_rights_and_its_asks_reach_the_user(dshc, model):
    script = Reply(calls=[spawn("write")]), WRITE, "child", "ok"
    for flags in ("--permission", "read-only"), ("--setup", "research"):
        model.play(*script)
        dshc("run", "--yes", *flags, "go")
        assert not (dshc.space / "new.txt").exists()
    model.play(*script)
    terminal = Terminal(dshc, "run", "go")
    assert "From the subagent 'about write'" in terminal.answer("y")
    terminal.finish()
    assert (dshc.space / "new.txt").exists()


def test_a_background_child_reports_when_it_is_done(dshc, model):
    parent_answered = threading.Event()

    def respond(request):
        if is_child(request):
            assert parent_answered.wait(30)
            return "found it"
        parent_answered.set()
        return "It says: found it." if "found it" in text_of(request) else "Waiting."

    model.play(Reply(calls=[spawn("search", background=True)]))
    model.respond = respond
    assert dshc("run", "go").stdout == "It says: found it.\n"


def test_cancel_reaches_the_whole_tree(dshc, model):
    def respond(request):
        if said(request) == "middle":
            return Reply(calls=[spawn("leaf"), spawn("leaf", background=True)])
        return STALL

    model.play(Reply(calls=[spawn("middle"), spawn("leaf", background=True)]))
    model.respond = respond
    child = dshc.start("run", "go")
    wait_for(lambda: len(model.requests) == 5)
    child.send_signal(signal.SIGINT)
    dshc.finish(child, 130)
    ends = [dshc.events("turn/end", log=log)[-1]["data"]["reason"]["kind"] for log in dshc.logs()]
    assert ends == ["aborted"] * 5 and statuses(dshc) == ["stopped"] * 2


def test_the_model_hears_of_a_child_that_a_crash_took(dshc, model):
    model.play(Reply(calls=[spawn("search", background=True)]), STALL, STALL, "ok")
    child = dshc.start("run", "go")
    wait_for(lambda: len(model.requests) == 3)
    child.kill()
    child.communicate()
    assert statuses(dshc) == ["lost"]
    dshc("run", "--continue", "go on")
    assert "'about search' was cut off" in text_of(model.requests[-1])


def reviewer(request):
    said = text_of(request)
    if "merge the reports" in said:
        assert "safe enough" in said and "fast enough" in said and "the patch" in said
        return "ship it"
    return "safe enough" if "check safety" in said else "fast enough"


def test_a_workflow_passes_results_from_phase_to_phase(dshc, model):
    dshc.write(".agents/workflows/review.yml", "\ufeff" + REVIEW.replace("\n", "\r\n"))
    model.respond = reviewer
    assert dshc("run", "--workflow", "review", "the patch").stdout.endswith("editor\nship it\n")
    model.play(call("workflow", name="review", input="the patch"))
    model.respond = lambda request: reviewer(request) if is_child(request) else "ok"
    dshc("run", "--yes", "review it")
    assert "review: Review a change" in text_of(model.requests[-1])
    assert "ship it" in model.results()[0]


def test_a_workflow_goes_on_after_a_crash_and_after_a_failure(dshc, model):
    dshc.write("~/workflows/review.yml", REVIEW)
    model.respond = lambda r: STALL if "check speed" in text_of(r) else reviewer(r)
    child = dshc.start("run", "--workflow", "review", "the patch")
    wait_for(lambda: model.stalled.is_set() and '"safe enough"' in dshc.log().read_text())
    child.kill()
    child.communicate()
    model.respond = lambda r: error(402, "poor") if "merge the" in text_of(r) else reviewer(r)
    again = "run", "--continue", "--workflow", "review", "the patch"
    assert "agent 'editor' of phase 'sum'" in dshc(*again, code=1).stderr
    model.respond = reviewer
    assert dshc.command("workflow", "resume")["results"][-1]["answer"] == "ship it"
    assert sum("check safety" in text_of(request) for request in model.requests) == 1
    assert len(dshc.logs()) == 4


def test_an_isolated_agent_leaves_a_worktree_to_review(local, dshc, model):
    agent = {"name": "add a file", "prompt": "add it", "isolation": "worktree"}
    dshc.write("~/workflows/add.yml", {"phases": [{"name": "do", "agents": [agent]}]})
    model.play(WRITE, "added")
    assert "for the user to review" in dshc("run", "--yes", "--workflow", "add", "go").stdout
    assert not (local / "new.txt").exists()
    dshc("worktree", "preview")
    assert local.read("new.txt") == "new\n"


def test_a_malformed_workflow_names_its_line_and_hides_no_other(dshc):
    dshc.write(".agents/workflows/review.yml", REVIEW)
    dshc.write(
        ".agents/workflows/typo.yml", REVIEW.replace("name: speed,", "name: speed, isolate: 1,")
    )
    dshc.write(".agents/workflows/broken.yaml", "phases:\n  - name: [\n")
    listed = dshc.json("workflow", "list")
    assert list(listed["workflows"]) == ["review"]
    assert "broken.yaml:" in listed["problems"][0] and "typo.yml:7:" in listed["problems"][1]
