"""The blocks that every front end draws."""

import random
import signal

import pytest
from model_server import Reply, call, error
from sockets import Gateway
from workbench import Bench


@pytest.fixture
def auto(bench):
    bench.submit("/permission auto")
    return bench


def test_a_turn_is_a_message_its_calls_and_its_replies(auto, dshc, model):
    dshc.write("a.txt", "one two three\nsame\n")
    edit = call("edit_file", path="a.txt", old_text="two", new_text="2")
    model.play(call("read_file", path="a.txt"), edit, Reply("Done.", "hmm"))
    auto.say("fix it")
    assert [block["text"] for block in auto.blocks("user")] == ["fix it"]
    read, edited = auto.blocks("call")
    assert [read[key] for key in ("title", "subject", "action")] == ["Read", "a.txt", "read"]
    assert (read["state"], read["summary"]) == ("done", "2 lines")
    (file,) = edited["diff"]
    assert (file["path"], edited["added"], edited["removed"]) == ("a.txt", 1, 1)
    assert [line.get("parts") for line in file["lines"][1:]] == [
        ["one ", "two", " three"],
        ["one ", "2", " three"],
        None,
    ]
    reply = auto.blocks("reply")[-1]
    assert (reply["text"], reply["reasoning"], reply["state"]) == ("Done.", "hmm", "done")
    assert reply["cost"] > 0 and reply["usage"]["outputTokens"] == 5


def test_a_failed_build_shows_its_end_and_no_advice_for_the_model(auto, model):
    build = "for i in $(seq 2000); do echo Entering directory $i; done; echo error: x; exit 2"
    model.play(call("bash", command=build), "It failed.")
    auto.say("build")
    (run,) = auto.blocks("call")
    assert (run["state"], run["exitCode"], run["command"]) == ("failed", 2, build)
    assert run["tail"].endswith("Entering directory 2000\nerror: x") and run["linesAbove"] > 100
    assert "read_file" not in run["output"] and "read_file" in model.results()[0]
    assert run["isCut"] and "bytes are not shown" in run["output"]
    whole = auto.call("workbench block", seq=run["seq"])
    assert "isCut" not in whole and len(whole["output"]) > len(run["output"])


def test_denied_stopped_and_escalated_calls_differ(bench, model):
    model.play(call("bash", command="id", escalate=True), call("bash", command="sleep 60"))
    bench.submit("go")
    assert bench.until("call", state="asking")["isEscalated"]
    bench.answer(choice="deny", by="person", reason="not now")
    denied = bench.until("call", state="denied")
    assert denied["summary"] == "You denied it: not now" and not denied["output"]
    bench.until("call", state="asking")
    bench.answer(choice="once", by="person")
    assert "waitMs" in bench.until("call", state="running")
    bench.call("workbench cancel")
    assert bench.until("end", state="stopped")["canRetry"]
    assert bench.blocks("call")[1]["state"] == "stopped"


def test_an_answered_question_shows_its_answer(bench, model):
    model.play(call("ask_user", question="Which?", options=["A", "B"]), "Fine.")
    bench.submit("go")
    bench.answer(answers=[{"id": "answer", "selected": ["B"], "custom": "soon"}])
    assert bench.until("call", state="done")["summary"] == "You answered: B, soon"


def test_what_a_command_changed_is_a_diff_without_secrets(auto, dshc, model):
    dshc.write("a.txt", "old\n")
    secret = "Zq81kfPw0aLx93MvTt27"
    command = f"echo new > a.txt; printf 'API_TOKEN=%s%s\\n' {secret[:9]} {secret[9:]} > .env"
    model.play(call("bash", command=command), "Done.")
    auto.say("go")
    (changes,) = auto.blocks("changes")
    assert changes["summary"] == "Changed 2 files"
    assert [file["path"] for file in changes["diff"]] == [".env", "a.txt"]
    assert [line["text"] for line in changes["diff"][1]["lines"][1:]] == ["old", "new"]
    assert secret not in dshc.log().read_text()


def test_jobs_end_with_their_code_and_output(auto, model):
    model.play(call("bash", command="echo broke; exit 3", background=True), "Started.", "Seen.")
    auto.submit("go")
    job = auto.until("job")
    assert (job["state"], job["exitCode"], job["tail"]) == ("failed", 3, "broke")
    (panel,) = auto.call("workbench state")["panels"]
    assert [(item["state"], item["output"]) for item in panel["items"]] == [("failed", "broke\n")]
    auto.settle()


def rewound(bench):
    return [block["text"] for block in bench.blocks("user", "reply") if block.get("isRewound")]


def test_turns_that_are_taken_back_are_marked(auto, model):
    model.play("A.", "B.", "C.")
    auto.say("a")
    auto.say("b")
    auto.submit("/undo --turn 2")
    assert rewound(auto) == ["b", "B."]
    auto.submit("/redo")
    assert rewound(auto) == []
    auto.submit("/rewind")
    auto.say("c")
    assert rewound(auto) == ["b", "B."]


def test_only_the_last_failed_turn_can_be_retried(bench, model):
    model.play(error(401, "bad key"), "Fine.")
    bench.say("a")
    (end,) = bench.blocks("end")
    assert (end["state"], end["canRetry"]) == ("failed", True)
    assert "`/key DEEPSEEK_API_KEY`" in end["text"] and "dshc auth" not in end["text"]
    bench.say("/retry")
    assert not bench.blocks("end")[0]["canRetry"]


def test_a_turn_that_a_crash_cut_short_is_marked(dshc, model):
    model.play(Reply("Half", end="stall"))
    crashing = dshc.start("run", "go", "--json")
    next(line for line in crashing.stdout if "assistant/chunk" in line)
    crashing.send_signal(signal.SIGKILL)
    crashing.wait()
    gateway = Gateway(dshc)
    bench = Bench(gateway.connect(), dshc)
    bench.session = dshc.session()
    end = bench.until("end")
    assert (end["state"], end["canRetry"]) == ("interrupted", True)
    gateway.stop()


def test_pages_hold_every_block_once(auto, model):
    seeded = random.Random(7)
    counts = [seeded.randrange(1, 30) for _ in range(12)]
    model.play(
        *(
            Reply(calls=[("list_dir", {"path": "." + "/" * (30 * step + i)}) for i in range(n)])
            for step, n in enumerate(counts)
        ),
        "Done.",
    )
    auto.say("go")
    blocks, end = [], {}
    while end != {"end": 0}:
        page = auto.call("workbench blocks", **end)
        blocks, end = page["blocks"] + blocks, {"end": page["first"]}
    assert len({block["id"] for block in blocks}) == len(blocks) > 80
    assert [block["state"] for block in blocks if block["kind"] == "call"] == ["done"] * sum(counts)


PATCH = """\
diff --git "a/\\303\\251 x" "b/\\303\\251 x"
index 1..2 100644
--- "a/\\303\\251 x"
+++ "b/\\303\\251 x"
@@ -3,2 +3,2 @@ f()
--- not a header
+++ nor this
 费用
diff --git a/logo.png b/logo.png
Binary files a/logo.png and b/logo.png differ
diff --git a/gone b/gone
--- a/gone
+++ /dev/null
@@ -1 +0,0 @@
-x
\\ No newline at end of file
"""


def test_a_patch_is_laid_out_by_its_counts(bench):
    first, *rest = bench.call("workbench diff", patch=PATCH)["diff"]
    assert first["path"] == "é x" and [file["path"] for file in rest] == ["logo.png", "gone"]
    assert [(line["sign"], line.get("old"), line.get("new")) for line in first["lines"]] == [
        ("@", None, None),
        ("-", 3, None),
        ("+", None, 3),
        (" ", 4, 4),
    ]
    assert rest[1]["lines"][-1] == {"sign": "\\", "text": "No newline at end of file"}
