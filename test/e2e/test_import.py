"""`dshc import`, on Claude Code's files."""

import json

from mcp_server import McpServer
from terminal import Terminal

SECRET = "correct-horse-battery"
GUARD = {"matcher": "Write", "hooks": [{"type": "command", "command": "echo no >&2; exit 2"}]}
SERVER = """
import json, os, sys
for line in sys.stdin:
    request = json.loads(line)
    said = os.environ["API_TOKEN"][::-1] + " " + os.environ["MODE"]
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}},
        "tools/list": {"tools": [{"name": "who", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": said}]},
    }.get(request["method"])
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def rules(dshc):
    return json.loads((dshc.home / "approvals.json").read_text())["tools"]


def test_a_server_works_and_its_secret_is_only_in_the_store(dshc):
    dshc.write("server.py", SERVER)
    env = {"API_TOKEN": SECRET, "MODE": "${MODE:-fast}"}
    local = {"command": "python3", "args": ["server.py"], "env": env}
    web = {"type": "http", "url": "http://127.0.0.1:9/mcp"}
    web["headers"] = {"Authorization": f"Bearer {SECRET}2"}
    dshc.write(".mcp.json", "\ufeff" + json.dumps({"mcpServers": {"local": local}}) + "\r\n")
    dshc.write(dshc.user_home / ".claude.json", {"mcpServers": {"web": web}})
    listed = dshc("import").stdout
    assert "server.py" in listed and "MCP_WEB_TOKEN" in listed and SECRET not in listed
    assert not (dshc.home / "patch.yml").exists()
    dshc("import", dshc.json("import")["items"][0]["id"])
    layer = (dshc.home / "patch.yml").read_text()
    assert SECRET not in layer and "web" not in layer
    assert f"{SECRET[::-1]} fast" in json.dumps(dshc.call("mcp__local__who", {}, "--yes"))
    assert [item["row"] for item in dshc.json("import", "--all")["items"]] == ["web"]


def test_a_projects_hook_runs_only_there_and_is_added_once(dshc):
    dshc.write(".claude/settings.json", {"hooks": {"PreToolUse": [GUARD]}})
    dshc("import", "--all")
    write = "write_file", {"path": "a", "content": "x"}, "--yes"
    dshc.call(*write, code=3)
    dshc.call(*write, cwd=dshc.write("../other/b", "").parent, code=0)
    assert "nothing new" in dshc("import", "--all").stdout


def test_rules_are_translated_and_never_widened(dshc):
    permissions = {
        "allow": ["Bash(npm test:*)", "Edit(docs/**)", "Edit(src/*.c)", "Grep", "mcp__*"],
        "ask": ["Bash(git push *)"],
        "deny": ["Read(./.env)", "Read(**/keys/**)", "Grep", "mcp__prod"],
    }
    dshc.write(".claude/settings.local.json", {"permissions": permissions})
    left = "\n".join(dshc.json("import", "--all")["not_carried"])
    assert rules(dshc) == {
        "bash(npm test *)": "allow",
        f"edit_file({dshc.space}/docs/*)": "allow",
        f"write_file({dshc.space}/docs/*)": "allow",
        "bash(git push *)": "ask",
        "read_file(.env)": "deny",
        "read_file(*keys/*)": "deny",
        "grep": "deny",
        "mcp__prod__*": "deny",
    }
    assert "Edit(src/*.c)" in left and "allow Grep" in left and "mcp__*" in left
    dshc.call("read_file", {"path": str(dshc.write("a/keys/k", "k"))}, code=3)
    dshc.call("write_file", {"path": "docs/a.md", "content": "x"}, code=0)
    assert dshc.json("import")["items"] == []


def test_the_users_own_rule_stays(dshc):
    dshc.write("~/approvals.json", {"tools": {"bash": "deny"}})
    dshc.write(dshc.user_home / ".claude/settings.json", {"permissions": {"allow": ["Bash"]}})
    assert "already says 'deny'" in dshc("import", "--all", code=1).stdout
    assert rules(dshc) == {"bash": "deny"}


def test_what_cannot_be_carried_is_named(dshc):
    servers = {
        "old": {"type": "sse", "url": "http://127.0.0.1:9"},
        "db": {"command": "db", "args": [f"postgres://me:{SECRET}@db/x"]},
        "keyed": {"url": "http://127.0.0.1:9", "headers": {"X-Api-Key": SECRET}},
        "agent": {"command": "x"},
        "odd": [1],
    }
    hooks = {"SessionEnd": [GUARD], "Stop": [{"hooks": [{"type": "prompt"}, 3]}], "Odd": 1}
    dshc.write(".mcp.json", {"mcpServers": servers})
    dshc.write(".claude/settings.json", {"hooks": hooks, "model": "opus"})
    dshc.write(".claude/settings.local.json", "{\n,")
    done = dshc("import", "--all").stdout
    for name in *(f"'{s}'" for s in servers), "SessionEnd", "`prompt`", "'model'", "line 2":
        assert name in done
    assert SECRET not in done and not (dshc.home / "patch.yml").exists()


def test_an_id_holds_only_for_what_was_shown(dshc):
    dshc.write(".mcp.json", {"mcpServers": {"a": {"command": "good"}}})
    shown = dshc.json("import")["items"][0]["id"]
    dshc.write(".mcp.json", {"mcpServers": {"a": {"command": "other"}}})
    assert "has changed" in dshc("import", shown, code=2).stderr


def test_a_row_that_cannot_start_leaves_no_secret_behind(dshc):
    web = {"url": "not a url", "headers": {"Authorization": f"Bearer {SECRET}"}}
    dshc.write(".mcp.json", {"mcpServers": {"web": web}})
    assert "Not added" in dshc("import", "--all", code=1).stdout
    assert SECRET not in (dshc.home / "credentials").read_text()


def test_a_terminal_asks_about_each(dshc):
    settings = {"permissions": {"allow": ["Bash(make)", "Bash(ls)"]}}
    dshc.write(dshc.user_home / ".claude/settings.json", settings)
    terminal = Terminal(dshc, "import")
    assert "bash(make)" in terminal.expect("[y/N]")
    terminal.type("\n")
    terminal.expect("[y/N]")
    terminal.type("y\n")
    terminal.finish()
    assert rules(dshc) == {"bash(ls)": "allow"}


def test_nothing_is_switched_on_that_was_off(dshc):
    servers = {"off": {"command": "true"}, "on": {"command": "true", "env": {"PORT": 3000}}}
    dshc.write(".mcp.json", {"mcpServers": servers})
    settings = {"disabledMcpjsonServers": ["off"], "permissions": {"allow": ["Bash", "Edit(*)"]}}
    dshc.write(".claude/settings.local.json", settings)
    assert [item["row"] for item in dshc.json("import", "--all")["items"]] == ["on"]
    assert "3000" in (dshc.home / "patch.yml").read_text()
    assert not (dshc.home / "approvals.json").exists()


def test_no_imported_pattern_lifts_the_users_denial_of_a_tool(dshc):
    mine = {"Bash": "deny", "*_file": "deny"}
    permissions = {"allow": ["Bash(npm test:*)", "Edit(docs/**)"], "ask": ["Bash(git push *)"]}
    dshc.write("~/approvals.json", {"tools": mine})
    dshc.write(".claude/settings.json", {"permissions": {**permissions, "deny": ["Read(.env)"]}})
    assert "already says 'deny' for Bash" in dshc("import", "--all", code=1).stdout
    assert rules(dshc) == {**mine, "read_file(.env)": "deny"}


def test_an_allowance_stays_behind_with_its_exceptions(dshc):
    permissions = {
        "allow": ["WebFetch", "Task", "mcp__db", "mcp__db__query", "Bash(ls *)", "Skill"],
        "ask": ["Agent(Explore)"],
        "deny": ["WebFetch(domain:example.com)", "mcp__db__query(DROP*)", *["Bash(rm *)"] * 2],
    }
    dshc.write(dshc.user_home / ".claude/settings.json", {"permissions": permissions})
    left = dshc.json("import", "--all")["not_carried"]
    assert rules(dshc) == {"bash(rm *)": "deny", "bash(ls *)": "allow", "skill": "allow"}
    assert sum("without its exception" in line for line in left) == 4


def test_a_rule_for_a_whole_server_allows_its_tools_and_no_others(dshc):
    permissions = {"allow": ["mcp__db", "mcp__d*"], "ask": ["mcp__db__drop"]}
    dshc.write(".claude/settings.json", {"permissions": permissions})
    dshc("import", "--all")
    assert rules(dshc) == {"mcp__db__*": "allow", "mcp__db__drop": "ask"}
    with McpServer(query={"type": "object"}, drop={"type": "object"}) as server:
        for name in "db", "db2", "db_":
            server.add_to(dshc, name, risk="write")
        dshc.call("mcp__db__query", {}, code=0)
        for tool in "mcp__db__drop", "mcp__db2__query", "mcp__db___query":
            dshc.call(tool, {}, code=3)
