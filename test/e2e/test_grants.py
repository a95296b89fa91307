"""Grants, the preset auto, and the session's private machine with its ports."""

import fcntl
import json
import os
import signal
import urllib.request

import pytest
from file_server import FileServer
from harness import wait_for
from model_server import call
from terminal import Terminal
from workspace import bash, processes_in, repository

COULD_NOT_CONNECT = 7  # curl's exit code
SERVE = """import socket
web, unix = socket.create_server(("127.0.0.1", 3000)), socket.socket(socket.AF_UNIX)
unix.bind("own.sock")
unix.listen()
open("/tmp/up", "w").close()
open("up", "w").close()
while client := web.accept()[0]:
    client.recv(9999)
    client.sendall(b"HTTP/1.0 200 OK\\r\\n\\r\\nserved")
    client.close()
"""


@pytest.fixture
def server(dshc):
    dshc.write("../served/a", "from the user's machine")
    with FileServer(dshc.root / "served") as running:
        yield running


def fetch(server, **more):
    return call("bash", command=f"curl -sS {server.url}/a", **more)


def once(dshc, name, reply):
    return lambda request: wait_for((dshc.space / name).exists) and reply


def saved(dshc):
    return json.loads((dshc.home / "spaces.json").read_text())["by_space"][str(dshc.space)]


def test_yes_grants_nothing_and_a_flag_does(dshc, server):
    wanted = {"command": f"curl -sS {server.url}/a", "allow_hosts": [server.host]}
    assert "--allow-host" in dshc.call("bash", wanted, "-y", code=3)["error"]["message"]
    assert bash(dshc, wanted["command"])["blocked"] and not server.seen
    assert (
        "user's machine"
        in dshc.call("bash", wanted, "-y", "--allow-host", server.host)["value"]["output"]
    )
    assert bash(dshc, wanted["command"], "--allow-host", "localhost:1")["blocked"]


def test_a_caller_of_the_first_sandbox_table_gets_no_network(dshc, server):
    parameters = [{"name": "command", "type": "string"}]
    config = {"library": "libc.so.6", "symbol": "system", "description": "Runs"}
    config["signature"] = {"returns": "int32", "parameters": parameters}
    config["example"] = {"arguments": {"command": "exit 1"}, "expect": {"result": 256}}
    dshc.patch({"insert": [{"id": "system", "name": "native-tools", "config": config}]})
    command = f"curl -s {server.url}/a || curl -s -x 127.0.0.1:61080 {server.url}/a"
    done = dshc.call("system", {"command": command}, "-y", "--allow-host", server.host, code=0)
    assert done["value"]["result"] == COULD_NOT_CONNECT << 8 and not server.seen


def test_an_answer_holds_once_for_the_session_or_in_the_space(dshc, model, server):
    asking = fetch(server, allow_hosts=[server.host])
    model.play(asking, fetch(server), asking, fetch(server), asking, "ok")
    terminal = Terminal(dshc, "run", "--permission", "auto", "go")
    assert f"reach {server.host} on your machine" in terminal.answer("y")
    terminal.answer("s")
    terminal.finish()
    assert ["user's machine" in result for result in model.results()] == [True, False] + [True] * 3
    assert dshc.events("grant/state")[0]["data"] == {"allow_hosts": [server.host]}
    model.play(asking, "ok")
    terminal = Terminal(dshc, "run", "--permission", "auto", "another session")
    terminal.answer("a")
    terminal.finish()
    assert (
        saved(dshc) == {"allow_hosts": [server.host]}
        and not (dshc.home / "approvals.json").exists()
    )
    assert not bash(dshc, f"curl -sS {server.url}/a")["exit_code"]
    dshc.space = dshc.write("../second/file", "").parent
    assert bash(dshc, f"curl -sS {server.url}/a")["exit_code"]


def test_the_ask_says_what_is_private_and_some_things_cannot_be_asked_for(dshc, gateway):
    def refusal(code, **wanted):
        return dshc.call("bash", {"command": "true", **wanted}, "-y", code=code)["error"]["message"]

    dshc.write(dshc.user_home / ".ssh/id", "")
    dshc.write(dshc.user_home / ".cargo/registry/a", "")
    assert "(a private address)" in refusal(3, allow_hosts=["10.1.2.3"])
    assert "gateway" in refusal(3, allow_hosts=[f"127.0.0.1:{gateway.port}"])
    assert "loopback" in refusal(3, allow_hosts=["localhost"])
    assert "no scheme" in refusal(1, allow_hosts=["https://example.test/"])
    assert "protected" in refusal(3, allow_read=["~/.ssh"])
    assert "never writable" in refusal(3, allow_write=["~/.cargo/registry"])
    dshc.write("~/spaces.json", {"allow_hosts": [f"localhost:{gateway.port}"]})
    assert "gateway" in bash(dshc, f"curl -sS localhost:{gateway.port}")["notes"][0]


def test_a_path_is_granted_to_commands_and_file_tools_alike(dshc):
    notes, out = dshc.write("../notes/a", "text"), dshc.write("../out/old", "").parent
    dshc.write(dshc.user_home / ".cargo/registry/a", "")
    assert "allow_read" in dshc.call("read_file", {"path": str(notes)}, code=3)["error"]["message"]
    dshc("grant", "add", "read", "../notes")
    dshc("grant", "add", "write", out)
    dshc("grant", "add", "write", "~")
    assert dshc.call("read_file", {"path": str(notes)})["ok"]
    assert dshc.call("write_file", {"path": f"{out}/new/a", "content": "x"}, "-y")["ok"]
    for closed in notes, dshc.user_home / ".cargo/registry/a", dshc.home / "patch.yml":
        assert not dshc.call("write_file", {"path": str(closed), "content": "x"}, "-y")["ok"]
        assert bash(dshc, f"echo x >{closed}")["exit_code"]
    assert "notes" in bash(
        dshc, f"cp {notes} {out} && git init -q {out} && echo >{out}/.git/hooks/x"
    )
    assert (out / "a").read_text() == "text"
    dshc("grant", "remove", "read", notes.parent)
    assert bash(dshc, f"cat {notes}")["exit_code"]
    edit = {"path": str(notes), "old_text": "text", "new_text": "new"}
    assert dshc.call("edit_file", edit, "-y", "--allow-write", notes)["ok"]
    assert not dshc.call("list_dir", {"path": str(notes.parent)}, "--allow-write", notes)["ok"]


def test_a_command_cannot_choose_what_a_grant_opens(dshc):
    secret = dshc.write(dshc.user_home / "private/a", "text")
    dshc.write("~/spaces.json", {"allow_read": ["shared"]})
    bash(dshc, f"ln -s {secret.parent} shared")
    assert bash(dshc, f"cat {secret}")["exit_code"]
    assert not dshc.call("read_file", {"path": "shared/a"})["ok"]


def test_one_answer_chooses_auto_for_the_space(dshc, model):
    work = call("write_file", path="a", content="x"), call("bash", command="touch b")
    model.play(*work, "ok")
    terminal = Terminal(dshc, "run", "go")
    assert "in this space (auto)" in terminal.answer("f")
    terminal.finish()
    assert saved(dshc) == {"permission": "auto"} and (dshc.space / "b").exists()
    guarded = call("write_file", path=".vscode/tasks.json", content="{}")
    model.play(work[1], guarded, call("bash", command="true", escalate=True), "ok")
    dshc("run", "the next day", code=3)
    assert ["nobody is there" in result for result in model.results()] == [False, True, True]
    assert "other programs run" in model.results()[1]
    dshc("permission", "--default", "read-only")
    assert dshc.json("permission")["preset"] == "read-only"
    dshc("permission", "--default", "workspace-write")
    dshc("permission", "workspace-write", "--space")
    dshc.call("bash", {"command": "true"}, code=3)


def test_a_sessions_commands_share_a_machine_whose_port_the_user_can_open(dshc, model):
    def open_from_a_shell(request):
        assert dshc.json("port", "list") == {"ports": [{"port": 3000, "url": None}]}
        assert bash(dshc, "curl -s localhost:3000 || cat /tmp/up || test -S own.sock")["exit_code"]
        opener = dshc.start("port", "open", 3000)
        with urllib.request.urlopen(opener.stdout.readline()) as reply:
            assert reply.read() == b"served"
        opener.send_signal(signal.SIGINT)
        dshc.finish(opener, None)
        return "ok"

    dshc.write("serve.py", SERVE)
    connect = "import socket; socket.socket(socket.AF_UNIX).connect('own.sock')"
    later = f'curl -sS localhost:3000 && ls /tmp/up && /usr/bin/python3 -c "{connect}"'
    model.play(
        call("bash", command="/usr/bin/python3 serve.py", background=True),
        once(dshc, "up", call("bash", command=later)),
        open_from_a_shell,
    )
    dshc("run", "--permission", "auto", "go")
    assert model.results()[1] == "served/tmp/up\n" and dshc.json("port", "list") == {"ports": []}
    assert "nothing listens" in dshc("port", "open", 3000, code=1).stderr


@pytest.mark.parametrize("change", ["replaced", "created", "denied", "revoked", "garbled"])
def test_a_job_is_stopped_when_its_access_narrows(dshc, model, change):
    def narrow(request):
        wait_for((dshc.space / "up").exists)
        if change == "replaced":
            dshc.write("draft", "new").rename(dshc.space / "secret")
        if change == "created":
            dshc.write("later", "new")
        if change == "denied":
            dshc.write("~/spaces.json", {**settings, "deny_read": ["up"]})
        if change == "garbled":
            wait_for(lambda: "sleep 999" in processes_in(dshc.space))
            broken = dshc.write(dshc.user_home / ".gitconfig", "[core\nhooksPath")
            wait_for(lambda: "sleep 999" not in processes_in(dshc.space), "the job's end")
            broken.unlink()
        if change == "revoked":
            dshc("grant", "remove", "host", "a.test")
        return call("job_output", job_id="job-1", wait_ms=60000)

    settings = {"deny_read": ["secret", "later"], "allow_hosts": ["a.test"]}
    dshc.write("secret", "old")
    dshc.write("~/spaces.json", settings)
    model.play(call("bash", command="touch up; sleep 999", background=True), narrow, "ok")
    dshc("run", "-y", "go")
    assert "was stopped" in model.results()[1] and not processes_in(dshc.space)


def test_a_job_that_is_just_starting_ends_with_its_permission_too(dshc, model, app):
    repository(dshc, {"a": ""})
    bash(dshc, "true")
    (lock,) = dshc.home.glob("cache/git/*/scratch")
    dshc("permission", "auto", "--space")
    model.play(call("bash", command="sleep 999", background=True), "ok", "heard")
    session = app.ask("session-create", cwd=str(dshc.space))["sessionId"]
    held = os.open(lock, os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_EX)
    app.ask("message", sessionId=session, text="go")
    wait_for(lambda: list(dshc.home.glob("cache/running/*")), "the sandbox's start")
    app.ask("command-execute", sessionId=session, line="/permission read-only")
    os.close(held)
    wait_for(lambda: '"status":"killed"' in dshc.log(session).read_text(), "the job's end")


def test_a_workbench_opens_a_port_and_read_only_ends_the_job(dshc, model, app):
    def line(text):
        return app.ask("command-execute", sessionId=session, line=text)["result"]["text"]

    dshc.write("serve.py", SERVE)
    dshc("permission", "auto", "--space")
    model.play(call("bash", command="/usr/bin/python3 serve.py", background=True), "ok", "heard")
    session = app.ask("session-create", cwd=str(dshc.space))["sessionId"]
    app.ask("message", sessionId=session, text="go")
    wait_for((dshc.space / "up").exists)
    url = line("/port open 3000").split()[-1].rstrip(".")
    with urllib.request.urlopen(url) as reply:
        assert reply.read() == b"served" and url in line("/port list")
    line("/port close 3000")
    with pytest.raises(OSError):
        urllib.request.urlopen(url)
    line("/permission read-only")
    wait_for(lambda: "Nothing listens" in line("/port list"))
