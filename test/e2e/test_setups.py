"""Spaces, setups and instruction files."""

import json
import re

import pytest
from model_server import call, text_of

REVIEW = {"id": "review", "name": "Review", "system_prompt": "Review.", "enabled_tools": ["echo"]}


def offered(model):
    return {tool["function"]["name"] for tool in model.requests[-1].get("tools", [])}


def test_spaces_can_be_added_used_and_removed(dshc, model):
    other = dshc.write("../Other Project/a.txt", "there\n").parent.resolve()
    assert dshc.json("space", "list")["spaces"][0]["root"] == f"{dshc.home}/workspaces/default"
    dshc("space", "add")
    assert dshc.json("space", "add", "../Other Project")["space"]["id"] == "other-project"
    assert not dshc.json("space", "add", other)["created"]
    dshc("space", "move", "other-project", 1)
    dshc("space", "rename", "space", "Mine")
    assert [s["name"] for s in dshc.json("space", "list")["spaces"]] == ["Other Project", "Mine"]
    model.play(call("read_file", path="a.txt"), "ok", "again")
    dshc("run", "--space", "other-project", "go")
    assert "there" in model.results()[0]
    assert dshc.events("session/space")[0]["data"] == {"root": str(other), "space": "other-project"}
    dshc("run", "--continue", "more", cwd=other)
    dshc("space", "remove", "space")
    assert len(json.loads((dshc.home / "spaces.json").read_text())["spaces"]) == 1


def test_a_moved_space_is_marked_and_hides_no_other(dshc):
    moved = {"id": "a", "name": "A", "root": "/no/such"}
    dshc.write("~/spaces.json", {"spaces": [moved]})
    assert [s["id"] for s in dshc.json("space", "list")["spaces"]] == ["default", "a"]
    good = {"id": "b", "name": "B", "root": str(dshc.write("file", "text").parent)}
    dshc.write("~/spaces.json", {"spaces": [moved, {**moved, "id": "c", "root": "~/c"}, good]})
    first, second, _ = dshc.json("space", "list")["spaces"]
    assert first == good and "has no folder at /no/such" in second["problem"]
    assert "has no folder at" in dshc("config", "check", code=2).stdout
    assert dshc.call("read_file", {"path": "file"})["ok"]
    dshc("space", "relocate", "a", dshc.user_home)
    dshc("space", "remove", "c")
    assert dshc.json("space", "list") == {"spaces": [{**moved, "root": str(dshc.user_home)}, good]}


def test_a_renamed_project_is_rebound_only_when_asked(dshc, model):
    model.play("one", "two", "three")
    dshc("run", "a")
    session, dshc.space = dshc.logs()[0].stem, dshc.space.rename(dshc.root / "renamed")
    assert "add --space NEW_FOLDER" in dshc("run", "--session", session, "b", code=1).stderr
    dshc("run", "--session", session, "--space", ".", "b")
    dshc("run", "--continue", "c")
    assert len(dshc.logs()) == 1 and b"renamed" in model.bodies[-1]


def test_a_setup_gives_the_prompt_the_tools_and_the_budget(dshc, model):
    dshc.write("~/harness-setups.json", {"setups": [{**REVIEW, "max_steps": 2}]})
    model.play(call("list_dir", path="."), call("echo", text="x"))
    assert "limit of 2 steps" in dshc("run", "--setup", "review", "go", code=1).stderr
    assert model.requests[0]["messages"][0]["content"].startswith("Review.")
    assert offered(model) == {"echo"} and "does not enable" in model.results()[0]


def test_research_only_reads(dshc, model):
    model.play(call("write_file", path="a", content="x"), "ok")
    dshc("run", "--yes", "--setup", "research", "--permission", "danger-full-access", "go")
    assert "read_file" in offered(model) and not {"write_file", "bash"} & offered(model)
    assert not (dshc.space / "a").exists()


@pytest.mark.parametrize(
    "setups, message",
    [
        ([], "must have at least 1"),
        ([REVIEW, REVIEW], "appears twice"),
        ([{**REVIEW, "enabled_tools": ["ecko"]}], "did you mean 'echo'?"),
        ([{**REVIEW, "max_steps": 0}], "must be at least 1"),
        ([{**REVIEW, "id": "minimal"}], "cannot be redefined"),
    ],
)
def test_a_bad_file_leaves_a_session_with_the_minimal_setup(dshc, model, setups, message):
    dshc.write("~/harness-setups.json", {"setups": [REVIEW]})
    model.play("one", "two")
    dshc("run", "--setup", "review", "a")
    dshc.write("~/harness-setups.json", {"setups": setups})
    assert message in dshc("run", "--continue", "b").stderr
    assert offered(model) == {"list_dir", "read_file"}
    assert message in dshc("config", "check", code=2).stdout


def test_a_file_that_cannot_be_read_gives_new_sessions_the_minimal_setup(dshc, model):
    dshc.write("~/harness-setups.json", '{"default": "research",}')
    model.play("ok")
    assert "harness-setups.json" in dshc("run", "a").stderr
    assert offered(model) == {"list_dir", "read_file"}


def instructions(model):
    whole = r'<context name="instructions">.*?</context>'
    return re.findall(whole, text_of(model.requests[-1]), re.DOTALL)


def test_instruction_files_come_from_the_home_and_the_git_root_down(dshc, model):
    dshc.write("../AGENTS.md", "above the repository")
    dshc.write("~/AGENTS.md", "from home")
    dshc.write(".git/HEAD", "")
    dshc.write("AGENTS.md", "\ufefffrom top\r\nline two\r\n")
    (dshc.space / "CLAUDE.md").symlink_to("AGENTS.md")
    inner = dshc.write("sub/claude.md", "from sub")
    model.play("one", "two", "three")
    dshc("run", "a", cwd=inner.parent)
    dshc("run", "--continue", "b", cwd=inner.parent)
    [text] = instructions(model)
    assert text.index("from home") < text.index(":\nfrom top\nline two") < text.index("from sub")
    assert text.count("from top") == 1 and "above" not in text
    inner.write_text("changed")
    dshc("run", "--continue", "c", cwd=inner.parent)
    assert instructions(model)[0] == text and "changed" in instructions(model)[1]


def test_instruction_files_are_bounded_and_cannot_link_out(dshc, model):
    (dshc.space / "CLAUDE.md").symlink_to(dshc.write("../user/.ssh/id", "private"))
    dshc.write("AGENTS.md", "中" * 1_000_000)
    model.play("ok")
    assert "CLAUDE.md is left out" in dshc("run", "a").stderr
    [text] = instructions(model)
    assert len(text.encode()) < 66_000 and "cut here" in text and "private" not in text
