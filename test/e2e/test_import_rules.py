"""Imported permission rules hold, and lift no denial of the user's."""

import json
import random
import shutil

import pytest
from mcp_server import McpServer

ALLOW, ASK, DENY = range(3)
VERDICTS = "allow", "ask", "deny"
LONG = "drop_" + "very_" * 12 + "much"
TOUCH_PROGRAM = shutil.which("touch")
TOUCH = "bash", {"command": "touch x"}
CALLS = {
    "touch": TOUCH,
    "true": ("bash", {"command": "true"}),
    "argv": ("run_command", {"binary": TOUCH_PROGRAM, "args": ["x"]}),
    "read": ("read_file", {"path": "src/a"}),
    "grep": ("grep", {"pattern": "a"}),
    "write": ("write_file", {"path": "src/b", "content": "b"}),
    "query": ("mcp__db__query", {}),
}
# Claude Code's rules, and the calls that each covers when it asks or denies.
THEIRS = {
    "Bash": {"touch", "true", "argv"},
    "Bash(touch:*)": {"touch", "argv"},
    "Bash(t*)": {"touch", "true", "argv"},
    "Read": {"read", "grep"},
    "Read(src/**)": {"read"},
    "Grep": {"grep"},
    "Edit": {"write"},
    "Write": {"write"},
    "Edit(src/**)": {"write"},
    "mcp__db": {"query", "dotted"},
    "mcp__db__query": {"query"},
    "mcp__db__a_b": {"dotted"},
}
OWN = [
    *("bash", "BASH", "bash(touch *)", "bash(*)", "run_command(touch *)", "grep", "grep(*)"),
    *("read_file(src/*)", "*_file", "write_file(src/*)", "mcp__db__*", "mcp__db__query"),
]


@pytest.fixture(autouse=True)
def runnable(dshc):
    dshc("dock", "allow", TOUCH_PROGRAM)


def judged(dshc, tool, arguments):
    code = dshc.call(tool, arguments).get("error", {}).get("code")
    assert code in (None, "approval_unavailable", "denied", "unknown_tool"), code
    return {None: ALLOW, "approval_unavailable": ASK}.get(code, DENY)


def set_theirs(dshc, **permissions):
    dshc.write(dshc.user_home / ".claude/settings.json", {"permissions": permissions})


def tools_of_db(dshc):
    return [word for word in dshc("plugin", "tools").stdout.split() if word.startswith("mcp__db")]


@pytest.mark.parametrize("seed", range(24))
def test_an_import_widens_no_denial_and_says_what_does_not_hold(dshc, seed):
    pick = random.Random(seed)
    own = {"tools": {name: pick.choice(VERDICTS) for name in pick.sample(OWN, pick.randint(0, 4))}}
    if seed % 3 == 0:
        own["default"] = pick.choice(["ask", "deny", "deny"])
    dshc.write("~/approvals.json", own)
    dshc.write("src/a", "a")
    with McpServer(**{"query": {"type": "object"}, "a.b": {"type": "object"}}) as server:
        server.add_to(dshc, "db", risk="write")
        dotted = next(name for name in tools_of_db(dshc) if "a_b" in name)
        calls = {**CALLS, "dotted": (dotted, {})}
        before = {name: judged(dshc, *call) for name, call in calls.items()}
        for _ in range(2):  # the second import meets what the first one added
            theirs = {v: pick.sample(sorted(THEIRS), pick.randint(0, 3)) for v in VERDICTS}
            set_theirs(dshc, **theirs)
            told = dshc("import", "--all", code=None).stdout.split("\n\n")
            after = {name: judged(dshc, *call) for name, call in calls.items()}
            story = json.dumps([own, theirs, before, after, told], indent=1)
            assert all(after[name] == DENY for name in calls if before[name] == DENY), story
            failed = {n for r in THEIRS for part in told if is_refusal(part, r) for n in THEIRS[r]}
            for verdict in ASK, DENY:
                for rule in theirs[VERDICTS[verdict]]:
                    for name in THEIRS[rule]:
                        assert after[name] >= verdict or name in failed, story
                        assert after[name] > ALLOW or before[name] == ALLOW, story
            before = after


def is_refusal(part, rule):
    about = any(f"rule {verdict} {rule}, from" in part for verdict in ("ask", "deny"))
    return about and "    Added." not in part


@pytest.mark.parametrize("verdict", [ASK, DENY])
def test_a_later_rule_for_the_whole_tool_beats_an_earlier_pattern(dshc, verdict):
    set_theirs(dshc, allow=["Bash(touch:*)"])
    dshc("import", "--all")
    set_theirs(dshc, allow=["Bash(touch:*)"], **{VERDICTS[verdict]: ["Bash"]})
    assert "overrides bash(touch *)" in dshc("import", "--all").stdout
    assert judged(dshc, *TOUCH) == judged(dshc, *CALLS["argv"]) == verdict
    assert dshc.json("import")["items"] == []


def test_an_allowance_that_should_no_longer_stand_is_named(dshc):
    set_theirs(dshc, allow=["WebFetch", "Bash(touch:*)"])
    dshc("import", "--all")
    set_theirs(dshc, allow=["WebFetch"], deny=["WebFetch(domain:example.com)", "Bash(touch:*)"])
    told = dshc("import", "--all", code=1).stdout
    assert "'allow' for bash(touch *); remove that" in told
    assert "still allows web_fetch" in told


def test_a_denial_of_read_covers_the_other_tools_that_read(dshc):
    set_theirs(dshc, deny=["Read"], allow=["Grep"])
    dshc("import", "--all")
    for call in CALLS["grep"], ("glob", {"pattern": "*"}), ("list_dir", {"path": "."}):
        assert judged(dshc, *call) == DENY
    dshc("config", "check")


def test_a_default_that_denies_gets_no_exception(dshc):
    dshc.write("~/approvals.json", {"default": "deny"})
    set_theirs(dshc, ask=["Bash(touch:*)", "Edit"], allow=["Grep"])
    assert dshc("import", "--all", code=1).stdout.count("'deny' for default") == 3
    dshc.call(*TOUCH, "--yes", code=3)


def test_an_allowance_waits_for_its_exceptions(dshc):
    set_theirs(dshc, allow=["Bash"], deny=["Bash(touch:*)"])
    allowance = dshc.json("import")["items"][1]["id"]
    assert "without its exception bash(touch *)" in dshc("import", allowance, code=1).stdout
    dshc.write("~/approvals.json", {"tools": {"bash(touch *)": "ask"}})
    assert "Added 0 of 2" in dshc("import", "--all", code=1).stdout
    assert judged(dshc, *CALLS["true"]) == ASK


@pytest.mark.parametrize(
    "tool, rule", [("a.b", "a_b"), ("a.b", "a.b"), ("aé.b", "a__b"), (LONG, LONG), (LONG, "*_much")]
)
def test_a_denial_holds_for_a_tool_that_dshc_has_renamed(dshc, tool, rule):
    set_theirs(dshc, allow=["mcp__db"], deny=[f"mcp__db__{rule}"])
    dshc("import", "--all")
    others = "a_b_c", "a.c"
    with McpServer(**{name: {"type": "object"} for name in (tool, *others)}) as server:
        server.add_to(dshc, "db", risk="write")
        for name in tools_of_db(dshc):
            dshc.call(name, {})
        assert sorted(call["name"] for call in server.calls()) == sorted(others)


def test_a_rule_for_a_renamed_tool_only_tightens_and_can_pick_one(dshc):
    with McpServer(**{LONG + end: {"type": "object"} for end in "12"}) as server:
        server.add_to(dshc, "db")
        first, second = tools_of_db(dshc)
        dshc.write("~/approvals.json", {"tools": {first: "deny"}})
        assert [judged(dshc, tool, {}) for tool in (first, second)] == [DENY, ALLOW]
        dshc.write("~/approvals.json", {"default": "deny", "tools": {"mcp__db__*x": "ask"}})
        assert judged(dshc, first, {}) == DENY
