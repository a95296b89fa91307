"""Rights that nobody gave, and rules that must mean what they say."""

import json
import re

import pytest
from harness import FIXTURES
from model_server import KEY, call, text_of, tools_of

SECRET = "hunter-two"


def preset(dshc, model, session=None):
    """What the model is told when the session goes on."""
    model.play("ok")
    dshc("run", "--session", session or dshc.session(), "go on")
    return re.findall(r"The permission is ([a-z-]+):", text_of(model.requests[-1]))[-1]


def rewrite(log, change):
    log.write_text("".join(map(change, log.read_text().splitlines(keepends=True))))


def test_a_session_keeps_what_it_began_with(dshc, model):
    model.play("one")
    dshc("run", "a")
    old = dshc.session()
    dshc("permission", "--default", "danger-full-access")
    dshc("model", "default", "deepseek-v4-pro")
    dshc("setup", "default", "minimal")
    assert preset(dshc, model) == "workspace-write"
    assert model.requests[1]["model"] == model.requests[0]["model"]
    assert tools_of(model.requests[1]) == tools_of(model.requests[0])
    model.play("two")
    dshc("run", "new")
    assert preset(dshc, model) == "danger-full-access"
    assert model.requests[2]["model"] == "deepseek-v4-pro"
    assert tools_of(model.requests[2]) == ["list_dir", "read_file"]
    dshc("permission", "--default", "read-only")
    assert preset(dshc, model) == preset(dshc, model, old) == "read-only"


@pytest.mark.parametrize("setup", ["standard", "research", "minimal"])
def test_a_log_that_names_no_setup_or_permission_gains_nothing(dshc, model, setup):
    model.play("one")
    dshc("setup", "default", setup)
    dshc("run", "a")
    rewrite(dshc.log(), lambda line: line.replace("setup/default", "x/y"))
    rewrite(dshc.log(), lambda line: line.replace('"context":"permission"', '"context":"x"'))
    dshc("setup", "default", "research" if setup == "standard" else "standard")
    dshc("permission", "--default", "danger-full-access")
    assert preset(dshc, model) == "workspace-write"
    assert tools_of(model.requests[1]) == tools_of(model.requests[0])


@pytest.mark.parametrize(
    "flags, lost",
    [
        (["--permission", "read-only"], "permission/preset"),
        (["--setup", "research"], "setup/selected"),
        (["--plan"], "plan/mode"),
    ],
)
def test_a_repair_widens_nothing(dshc, model, flags, lost):
    model.play("one", call("write_file", path="a", content="x"), "two")
    dshc("run", *flags, "a")
    rewrite(dshc.log(), lambda line: "#" + line[9:] if f'"{lost}"' in line else line)
    copy = dshc.json("session", "repair", dshc.session())
    assert "read-only" in copy["message"]
    dshc("run", "--yes", "--session", copy["id"], "b")
    assert "log was lost" in model.results()[0] and not (dshc.space / "a").exists()
    model.play("three")
    dshc("run", "--permission", "workspace-write", "--session", copy["id"], "c")
    assert preset(dshc, model, copy["id"]) == "workspace-write"


@pytest.mark.parametrize("end", ["\n", ""])
def test_a_damaged_last_line_widens_nothing(dshc, model, end):
    model.play("one")
    dshc("run", "a")
    with dshc.log().open("a") as log:
        log.write('{"type":"permission/preset","seq":' + end)
    assert preset(dshc, model, dshc.json("session", "repair", dshc.session())["id"]) == "read-only"


def test_a_lost_reply_costs_no_rights(dshc, model):
    model.play("one")
    dshc("run", "a")
    rewrite(dshc.log(), lambda line: line[:60] + "\n" if "assistant/message" in line else line)
    assert (
        preset(dshc, model, dshc.json("session", "repair", dshc.session())["id"])
        == "workspace-write"
    )


def test_keys_are_masked_whichever_row_stores_them(dshc, model):
    dshc.env["VAULT_DEEPSEEK_API_KEY"] = dshc.env.pop("DEEPSEEK_API_KEY")
    dshc.patch(
        {"id": "credentials", "disabled": True},
        {"insert": [{"id": "vault", "name": str(FIXTURES / "vault.so")}]},
    )
    dshc.write("notes", f"key {KEY}\n")
    model.play(call("read_file", path="notes"), "ok")
    dshc("run", f"is {KEY} in notes?")
    assert "[REDACTED:DEEPSEEK_API_KEY]" in model.results()[0]
    assert KEY not in dshc.log().read_text() and KEY.encode() not in model.bodies[-1]
    dshc("config", "check")


def test_a_profile_without_masking_names_the_row(dshc, model):
    dshc.patch({"id": "masking", "disabled": True})
    assert "row 'masking'" in dshc("config", "check", code=2).stdout
    assert "row 'masking'" in dshc("run", "a", code=2).stderr and not model.requests


def secrets(dshc):
    for path in ".env", "sub/.env", "secret/deep/a.txt", "real/token":
        dshc.write(path, SECRET + "\n")
    dshc.write("open.txt", "hunter-free\n")
    dshc.write(".git/HEAD", "")
    (dshc.space / "secret/.env").symlink_to("../real/token")
    (dshc.space / "alias").symlink_to(".env")
    (dshc.space / "token.link").symlink_to("real/token")


PATTERNS = [
    (".env", [".env", "./sub/../.env", "sub/.env", "secret/.env", "alias"]),
    ("./.ENV", [".env"]),
    ("**/.env", [".env", "sub/.env"]),
    ("*.txt", ["secret/deep/a.txt"]),
    ("secret/*", ["secret/deep/a.txt"]),
    ("secret/", ["secret/deep/a.txt"]),
    ("~/../space/secret/**", ["secret/deep/a.txt"]),
    ("token.link", ["token.link", "real/token"]),
    ("{*.{md,txt},.env}", [".env", "secret/deep/a.txt"]),
    ('"/secret", sub\\.env', ["sub/.env", "secret/deep/a.txt"]),
    ("path:.env|${HOME}/../space/secret", [".env", "secret/deep/a.txt"]),
]


@pytest.mark.parametrize("by_policy", [False, True])
@pytest.mark.parametrize("pattern, paths", PATTERNS)
def test_a_denied_path_is_closed_to_every_file_tool(dshc, by_policy, pattern, paths):
    secrets(dshc)
    if by_policy:
        row = {"id": "p", "name": "policy", "config": {"denied_resources": [f"file:{pattern}"]}}
        dshc.patch({"insert": [row]})
    else:
        dshc.write("~/approvals.json", {"tools": {f"read_file({pattern})": "deny"}})
    for path in paths:
        dshc.call("read_file", {"path": path}, "--yes", code=3)
    dshc.call("edit_file", {"path": path, "old_text": "h", "new_text": "j"}, "--yes", code=3)
    found = {m["path"] for m in dshc.call("grep", {"pattern": "hunter"})["value"]["matches"]}
    assert found and not found & set(paths)
    dshc.call("read_file", {"path": ".git/HEAD"}, code=0)


def test_a_path_rule_holds_in_a_subfolder_and_for_a_mention(dshc, model):
    secrets(dshc)
    dshc.write("~/approvals.json", {"tools": {"read_file(secret/*)": "deny"}})
    dshc.call("read_file", {"path": "a.txt"}, cwd=dshc.space / "secret/deep", code=3)
    model.play("ok")
    dshc("run", "see @secret/deep/a.txt", code=None)
    assert not any(SECRET.encode() in body for body in model.bodies)


def test_path_rules_also_allow_and_ask(dshc):
    secrets(dshc)
    rules = {"write_file(docs/*)": "allow", "edit_file(*.lock)": "deny", "read_file(.env)": "ask"}
    dshc.write("~/approvals.json", {"tools": rules})
    for path, code in ("docs/a/b.md", 0), ("docs/../b.md", 3), ("docs/a.lock", 3):
        dshc.call("write_file", {"path": path, "content": "x"}, code=code)
    dshc.call("read_file", {"path": ".env"}, code=3)
    dshc.call("read_file", {"path": ".env"}, "--yes", code=0)
    assert '.env"' not in json.dumps(dshc.call("grep", {"pattern": "hunter"}, code=0))


@pytest.mark.parametrize("rule", ["bash(touch *)", "Bash(touch:*)", "run_command(touch *)"])
def test_where_a_denial_might_apply_no_flag_answers(dshc, rule):
    dshc.write("~/approvals.json", {"tools": {rule: "deny"}})
    for command in (
        "touch x",
        "touch x >f",
        "env touch x",
        "echo $(touch x)",
        "find . -exec touch x \\;",
    ):
        dshc.call("bash", {"command": command}, "--yes", code=3)
    dshc.call("run_command", {"binary": "/usr/bin/touch", "args": ["x"]}, "--yes", code=3)
    dshc.call("run_command", {"binary": "/bin/sh", "args": ["-c", "touch x"]}, "--yes", code=3)
    assert not (dshc.space / "x").exists()
    dshc.call("bash", {"command": "echo touch x"}, "--yes", code=0)
    dshc.call("bash", {"command": "echo *"}, "--yes", code=0)


@pytest.mark.parametrize(
    "pattern, command, other",
    [
        ("touch", "touch x", "echo touch"),
        ("touch x", "touch x y", "touch xy"),
        ("/usr/bin/touch *", "touch x", "echo x"),
        ("/usr/bin/t*", "/usr/bin/touch x", "true"),
        ("Touch *", "touch x", "echo x"),
        ('touch "x"', "touch x", "touch y"),
        ("echo * | tee *", "echo a | tee x", "echo a | cat"),
        ("true && touch *", "true && touch x", "touch y"),
    ],
)
def test_a_denied_command_is_read_as_it_was_meant(dshc, pattern, command, other):
    dshc.write("~/approvals.json", {"tools": {f"bash({pattern})": "deny"}})
    dshc.call("bash", {"command": command}, "--yes", code=3)
    assert not (dshc.space / "x").exists()
    dshc.call("bash", {"command": other}, "--yes", code=0)


def test_an_option_does_not_carry_a_command_past_a_denial(dshc):
    dshc.write("~/approvals.json", {"tools": {"bash(git push *)": "deny", "bash(git *)": "allow"}})
    refusal = dshc.call("bash", {"command": "git -C . push"}, "--yes", code=3)["error"]["message"]
    assert "Only a person" in refusal
    dshc.call("bash", {"command": "git --version"}, code=0)


@pytest.mark.parametrize("rule", ["red_file", "Read(.env)", "bash()", "shell(rm *)"])
def test_an_approval_rule_that_can_do_nothing_is_an_error(dshc, rule):
    dshc.write("~/approvals.json", {"tools": {rule: "deny", "jira_issue_create": "deny"}})
    assert f"'{rule}' does nothing" in dshc("config", "check", code=2).stdout


@pytest.mark.parametrize(
    "config, message",
    [
        ({"denied_resources": ["secret/*"]}, "can match nothing"),
        ({"denied_resources": ["jira:HR"]}, "can match nothing"),
        ({"rules": [{"tool": "read_file", "arguments": {"file": "x"}}]}, "argument 'file'"),
        ({"rules": [{"risk": "read", "arguments": {"pth": "x"}}]}, "did you mean 'path'"),
    ],
)
def test_a_policy_that_can_do_nothing_is_an_error_and_denies(dshc, config, message):
    for rule in config.get("rules", []):
        rule.update(id="r", effect="deny")
    dshc.patch({"insert": [{"id": "p", "name": "policy", "config": config}]})
    dshc.write("x", "text")
    assert message in dshc("config", "check", code=2).stdout
    done = dshc("call", "read_file", '{"path": "x"}', code=None)
    assert done.returncode in (2, 3) and message in done.stdout + done.stderr
