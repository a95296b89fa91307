"""Finding, forking, exporting and removing sessions, and `doctor`."""

import pytest
from model_server import Reply, call, error


def session(dshc, model, prompt, answer="Done.", *options):
    model.play(answer)
    dshc("run", *options, prompt)
    return dshc.logs()[-1].stem


def ids(dshc, *args):
    return [found["id"] for found in dshc.json("session", *args)["sessions"]]


def test_list_is_newest_first_and_a_bad_file_hides_nothing(dshc, model):
    assert dshc("session", "list").stdout == "No sessions.\n"
    first, broken, last = (session(dshc, model, name) for name in ("one", "two", "three"))
    dshc.write(f"~/sessions/{broken}.jsonl", "junk\n")
    assert ids(dshc, "list") == [broken, last, first]
    shown = dshc("session", "list", "--limit", "2").stdout
    assert "damaged" in shown and "three" in shown and "There are more" in shown
    assert (dshc.home / "session-index-1.db").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "words", ["QUOKKA", "quok", "größe", "解析", "析器", "修", 'a "quokka" OR (', "tool-OUTPUT"]
)
def test_search_ignores_case_and_finds_chinese(dshc, model, words):
    session(dshc, model, "unrelated")
    model.play(call("echo", text="x\ntool_output"))
    wanted = session(dshc, model, "请修复解析器的错误", "Such a quokka or other, GRÖßE.")
    assert ids(dshc, "search", words) == [wanted]
    assert ids(dshc, "search", "器解") == ids(dshc, "search", "*") == []


def test_the_index_follows_the_logs_and_is_only_a_cache(dshc, model):
    one = session(dshc, model, "修复 alpha")
    assert dshc.json("session", "search", "修复")["sessions"][0]["snippet"] == "修复 alpha"
    session(dshc, model, "beta", "Done.", "--continue")
    ids(dshc, "list")
    dshc("session", "rename", one[:6], "gamma", "ray")
    index = dshc.home / "session-index-1.db"
    for damage in (lambda: None, index.unlink, lambda: index.write_bytes(b"x" * 9000)):
        damage()
        assert all(ids(dshc, "search", word) == [one] for word in ("alpha", "beta", "gamma ray"))
    index.write_bytes(index.read_bytes()[:4096] + b"\xff" * 20000)
    assert ids(dshc, "search", "beta") == [one]
    dshc("session", "delete", one)
    assert ids(dshc, "search", "beta") == [] and not dshc.logs()


def test_archive_and_restore(dshc, model):
    one = session(dshc, model, "alpha")
    dshc("session", "archive", one)
    assert ids(dshc, "list") == [] and ids(dshc, "list", "--archived") == [one]
    assert ids(dshc, "search", "alpha") == [one]
    dshc("session", "restore", one)
    assert ids(dshc, "list") == [one]


def test_a_fork_keeps_the_turns_up_to_a_boundary_and_the_space(dshc, model):
    elsewhere = dshc.write("../elsewhere/a.txt", "moved\n").parent
    one = session(dshc, model, "first", "A", "--space", elsewhere)
    session(dshc, model, "second", "B", "--session", one)
    assert "no finished turn 3" in dshc("session", "fork", one, "--turn", 3, code=2).stderr
    fork = dshc.json("session", "fork", one, "--turn", 1)["id"]
    model.play(call("read_file", path="a.txt"))
    session(dshc, model, "third", "C", "--session", fork)
    assert b"first" in model.bodies[-1] and b"second" not in model.bodies[-1]
    assert "moved" in model.results()[0]
    assert dshc.json("session", "show", fork)["session"]["parentSession"] == one


def test_show_has_tokens_the_cache_hit_rate_and_pages(dshc, model):
    usage = {"prompt_tokens": 100, "prompt_cache_hit_tokens": 75, "completion_tokens": 7}
    model.play(Reply(calls=[("echo", {"text": "hi"})], usage=usage))
    one = session(dshc, model, "go", Reply("Done.", usage=usage))
    shown = dshc("session", "show", one).stdout
    assert "200 in (75% from the cache), 14 out" in shown and "1 turns, 2 steps, 1 tool" in shown
    assert "> go" in shown and "→ echo hi" in shown and shown.count("Done.") == 1
    whole = dshc.json("session", "show", one)["transcript"]
    paged, end = [], whole["end"]
    while end:
        page = dshc.json("session", "show", one, "--limit", 3, "--before", end)["transcript"]
        paged, end = page["entries"] + paged, page["first"]
    assert paged == whole["entries"]


def test_export_keeps_tool_output_inside_its_fence(dshc, model):
    dshc.write("a.md", "```\n# Not a heading\n")
    model.play(call("read_file", path="a.md"))
    one = session(dshc, model, "read it", "It is **fine**.")
    assert dshc("session", "export", one).stdout == f"{dshc.home}/exports/{one}.md\n"
    text = (dshc.home / f"exports/{one}.md").read_text()
    assert text.startswith("# read it\n") and "It is **fine**." in text
    assert "Not a heading" in text.split("````")[1]


def test_doctor_names_each_fix(dshc):
    dshc.write("~/patch.yml", "- {id: toolz, disabled: true}")
    shown = dshc("doctor", code=1).stdout
    assert "did you mean 'tools'" in shown and "run `dshc auth set DEEPSEEK_API_KEY`" in shown


def test_doctor_asks_the_model_once(dshc, model):
    model.play("OK", error(503, "Service is busy"))

    def status():
        checks = dshc.json("doctor", code=None)["checks"]
        return next(check for check in checks if check["name"] == "model")

    assert status()["status"] == "ok"
    assert "Service is busy" in status()["message"]


def test_a_deleted_session_leaves_no_word_in_the_home(dshc):
    dshc("run", "--model", "local", "zebracorn")
    assert dshc.json("session", "search", "zebracorn")["sessions"]
    dshc("session", "delete", dshc.logs()[0].stem)
    assert not [p for p in dshc.home.rglob("*") if p.is_file() and b"bracorn" in p.read_bytes()]
