"""Questions, plan mode, goals, budgets and the guard against loops."""

import json

import pytest
from model_server import Reply, call, text_of, tools_of
from terminal import Terminal

WRITE = call("write_file", path="a.txt", content="new\n")


def costly(reply, tokens=1000, cached=0):
    usage = {"prompt_tokens": tokens, "prompt_cache_hit_tokens": cached, "completion_tokens": 100}
    return Reply(reply.text, calls=reply.calls, usage=usage)


def test_the_prompt_and_the_tools_stay_small(dshc, model):
    dshc.write(".git/HEAD", "ref: refs/heads/main\n")
    model.play("ok")
    dshc("run", "hello")
    assert {"todo_write", "ask_user", "subagent"} <= set(tools_of(model.requests[0]))
    assert len(model.bodies[0]) < 12_000


def test_a_question_reaches_the_user_or_fails_clearly(dshc, model):
    ask = call("ask_user", question="Which database?", options=["SQLite", "Postgres"])
    model.play(ask, "ok", ask, "ok")
    terminal = Terminal(dshc, "run", "go")
    assert "Which database?" in terminal.expect("own answer >")
    terminal.type("2\n")
    terminal.finish()
    assert json.loads(model.results()[0])["selected"] == ["Postgres"]
    dshc("run", "--yes", "go")
    assert "nobody is there to answer" in model.results()[0]


def test_nothing_is_written_until_the_plan_is_approved(dshc, model):
    first, second = call("exit_plan_mode", plan="Plan one"), call("exit_plan_mode", plan="Plan two")
    model.play(WRITE, first, WRITE, second, WRITE, "Done.")
    terminal = Terminal(dshc, "run", "--plan", "--permission", "danger-full-access", "go")
    assert "Plan one" in terminal.expect("own answer >")
    terminal.type("add tests too\n")
    assert "Plan two" in terminal.expect("own answer >") and not (dshc.space / "a.txt").exists()
    terminal.type("1\n")
    terminal.finish()
    results = model.results()
    assert "plan mode" in results[0] and "add tests too" in results[1] and "plan mode" in results[2]
    assert (dshc.space / "a.txt").read_text() == "new\n"
    assert len({json.dumps(request["tools"]) for request in model.requests}) == 1


def test_no_flag_resume_fork_or_subagent_leaves_plan_mode(dshc, model):
    model.play(call("exit_plan_mode", plan="x"), "The plan.")
    dshc("run", "--plan", "--yes", "go")
    assert "nobody is there to approve" in model.results()[0]
    fork = dshc.json("session", "fork", dshc.session())["id"]
    child = call("subagent", description="d", prompt="write it")
    model.play(child, call("exit_plan_mode", plan="x"), WRITE, "child", WRITE, "ok")
    dshc("run", "--session", fork, "--yes", "go on")
    assert not (dshc.space / "a.txt").exists()
    dshc("plan", "off", "--session", fork)
    assert dshc.call("write_file", {"path": "a", "content": ""}, "--yes", "--session", fork)["ok"]


def test_a_goal_goes_on_until_it_is_done(dshc, model):
    steps = [each for n in range(3) for each in (call("echo", text=str(n)), "Some progress.")]
    model.play(*steps, call("finish_goal", status="done", note="tests pass"), "All done.")
    assert dshc("run", "--goal", "make the tests pass").stdout == "All done.\n"
    assert len(dshc.events("turn/end")) == 4 and dshc.command("goal")["status"] == "done"


@pytest.mark.parametrize(
    "replies, flags, status",
    [
        ([call("finish_goal", status="blocked", note="need a key"), "Stuck."], [], "blocked"),
        (["Talk.", "More talk."], [], "paused"),
        ([costly(call("echo", text="x"))], ["--budget", "1k"], "out_of_budget"),
        ([call("echo", text="x"), "a", call("echo", text="y"), "b"], [], "out_of_budget"),
    ],
)
def test_a_goal_that_is_not_met_stops_and_fails_the_run(dshc, model, replies, flags, status):
    dshc.patch({"id": "goals", "config": {"max_rounds": 2}})
    model.play(*replies)
    dshc("run", "--goal", *flags, "reach it", code=1)
    assert dshc.command("goal")["status"] == status
    assert dshc.command("goal", "edit", "reach that")["status"] == status
    assert dshc.command("goal", "resume")["status"] == "active"
    assert dshc.command("goal", "clear")["objective"] is None


def test_a_budget_pauses_and_asks(dshc, model):
    model.play(*(costly(call("echo", text=str(n))) for n in range(4)))
    terminal = Terminal(dshc, "run", "--budget", "2k", "go")
    assert "2200 of 2000 tokens" in terminal.expect("own answer >")
    terminal.type("1\n")
    assert "4400 of 4000 tokens" in terminal.expect("own answer >")
    terminal.type("2\n")
    terminal.finish(1)
    assert "budget is spent" in dshc("run", "--continue", "--yes", "go on", code=1).stderr
    assert len(model.requests) == 4


def test_subagents_spend_their_parents_money(dshc, model):
    price = {"input": 1000, "cached_input": 100, "output": 2000}
    dshc.write("~/budget.json", {"max_cost": 1.5, "prices": {"deepseek-flash": price}})
    child = call("subagent", description="d", prompt="p")
    model.play(costly(child, cached=500), costly(call("echo", text="x")))
    assert "$1.95 of $1.50" in dshc("run", "go", code=1).stderr
    usage = dshc.command("usage")
    assert usage["cost"] == pytest.approx(1.95) and usage["cacheHitRate"] == 0.25


def test_a_cap_that_cannot_be_checked_stops_the_run(dshc, model):
    assert "has no price" in dshc("run", "--model", "new", "--budget", "5usd", "go", code=2).stderr
    assert "no budget" in dshc("run", "--budget", "lots", "go", code=2).stderr
    dshc.write("~/budget.json", '{"max_tokens": 10,}')
    assert "budget.json" in dshc("run", "go", code=2).stderr
    assert not model.requests


@pytest.mark.parametrize(
    ("typed", "cap"), [("5 USD", (0, 5)), (" $ 5 ", (0, 5)), ("500 K", (500_000, 0))]
)
def test_a_budget_may_have_a_space_before_its_unit(dshc, model, typed, cap):
    model.play("a")
    dshc("run", "--budget", typed, "go")
    for budget in dshc.command("budget"), dshc.command("budget", *typed.split()):
        assert (budget["maxTokens"], budget["maxCost"]) == cap


def test_usage_names_what_broke_the_cache(dshc, model):
    model.play("a", "b", "c")
    dshc("run", "one")
    dshc("run", "--continue", "two")
    assert dshc.command("usage")["cacheBreaks"] == []
    dshc("run", "--continue", "--model", "deepseek-v4-pro", "--setup", "research", "three")
    shown = dshc("usage", "--session", dshc.session()).stdout
    for cause in "model became deepseek-v4-pro", "system prompt changed", "removed tool bash":
        assert cause in shown


def test_a_loop_pauses_and_takes_advice(dshc, model):
    model.play(*(call("echo", text="ab"[n % 2]) for n in range(10)), "Done.")
    terminal = Terminal(dshc, "run", "go")
    assert "same echo call 5 times" in terminal.expect("own answer >")
    terminal.type("try the other file\n")
    terminal.finish()
    assert text_of(model.requests[-1]).endswith("try the other file")
    model.respond = call("echo", text="same")
    assert "same echo call" in dshc("run", "--yes", "go", code=3).stderr
    assert len(model.results()) == 4


def test_the_same_check_after_each_new_step_is_no_loop(dshc, model):
    steps = [(call("echo", text=f"edit {n}"), call("echo", text="check")) for n in range(8)]
    model.play(*(each for step in steps for each in step), "Done.")
    assert dshc("run", "go").stdout == "Done.\n"
