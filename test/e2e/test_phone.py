"""What the newest phone apps add: streams, goals, menus, changes, transfers and pairing."""

import os
import random
import subprocess
import threading
import time

import pytest
from harness import SOURCE
from model_server import DONE, KEY, Raw, call, event
from phone import Follower, download, send_chunks, upload
from sockets import Gateway
from test_gateway import STALL, talk
from test_managed import machine  # noqa: F401
from test_screens import run

BINARY_DATA = random.Random(1).randbytes(1_300_000)
REFUSED, FAILED = "file-download-refused", "file-upload-failed"


@pytest.fixture
def session(app, dshc):
    return app.ask("session-create", cwd=str(dshc.space))["sessionId"]


@pytest.fixture
def start(dshc, model):
    """Starts a gateway once the test has set it up, and gives a client and a session."""
    started = []

    def start(*args):
        started.append(Gateway(dshc, *args))
        start.gateway = started[-1]
        app = start.gateway.connect()
        return app, app.ask("session-create", cwd=str(dshc.space))["sessionId"]

    yield start
    for gateway in started:
        gateway.stop()


def refusal(app, session, path, code=REFUSED):
    return app.ask("file-download-open", code, sessionId=session, path=path)["message"]


def test_a_running_session_opens_with_the_reply_so_far(app, gateway, model):
    go_on = threading.Event()
    rest = event({"content": "two"}, "stop")
    model.play(Raw([event({"content": "one "}), go_on.wait, rest, DONE]))
    session = app.ask("message", text="count")["sessionId"]
    app.event("assistant/chunk")
    late = Follower(gateway.connect(), session)
    assert late.text() == "one " and "user/message" in late.events.values()
    go_on.set()
    late.until_event("turn/end")
    assert late.finished == [("one two", "committed")]
    assert not [frame for frame in late.client.unread if frame["kind"] == "event"]


def test_whenever_an_app_joins_it_misses_nothing(app, gateway, session, model):
    words = [f"{number} " for number in range(300)]
    parts = [p for word in words for p in (event({"content": word}), lambda: time.sleep(0.002))]
    model.play(Raw([*parts, event({}, "stop"), DONE]))
    followers = [Follower(gateway.connect(), session)]
    app.ask("message", sessionId=session, text="count")
    followers += [Follower(gateway.connect(), session) for _ in range(40)]
    app.event("turn/end")
    stored = app.ask("history", sessionId=session, view="conversation")["events"]
    for follower in followers:
        follower.until_event("turn/end")
        assert {(e["seq"], e["type"]) for e in stored} <= follower.events.items()
        assert follower.finished in ([], [("".join(words), "committed")])
    assert followers[0].finished


def test_a_broken_reply_is_abandoned_and_a_stopped_one_ends(app, session, model):
    model.play(Raw([event({"content": "half"}), lambda: time.sleep(0.3)]), STALL)
    follower = Follower(app, session)
    app.ask("message", sessionId=session, text="go")
    follower.until(lambda: follower.text() == "thinking")
    app.ask("session-cancel", sessionId=session)
    follower.until_event("turn/end")
    assert follower.finished[0] == ("half", "abandoned") and not follower.attempt


def test_a_goal_is_changed_only_by_one_who_has_seen_it(app, session, model):
    assert app.ask("goal", sessionId=session)["goal"] is None
    model.respond = "Thinking about it."
    app.ask("command-execute", sessionId=session, line="/goal ship it")
    paused = app.until(lambda f: f["kind"] == "goal-updated" and "paused" in str(f))["goal"]["goal"]
    old = {"id": paused["id"], "revision": paused["revision"]}
    ref = app.ask("goal-edit", sessionId=session, ref=old, objective="ship it well")["ref"]
    app.ask("goal-clear", "goal-stale", sessionId=session, ref=old)
    assert app.ask("goal", sessionId=session)["goal"]["goal"]["objective"] == "ship it well"
    model.play(STALL)
    ref = app.ask("goal-resume", sessionId=session, ref=ref)["ref"]
    assert app.ask("goal", sessionId=session)["goal"]["goal"]["phase"] == "active"
    ref = app.ask("goal-pause", sessionId=session, ref=ref)["ref"]
    assert app.ask("goal-clear", sessionId=session, ref=ref)["cleared"]
    assert app.ask("goal", sessionId=session)["goal"] is None


def test_each_menu_with_choices_lists_and_selects(app, session):
    items = app.ask("commands", sessionId=session)["groups"][0]["items"]
    names = [item["name"] for item in items if item["ui"]["kind"] == "select"]
    assert sorted(names) == ["model-use", "permission", "setup-use"]
    for name in names:
        where = {"sessionId": session, "command": name}
        other = next(o for o in app.ask("command-options", **where)["options"] if not o["selected"])
        chosen = app.ask("command-select", **where, optionId=other["id"])["selected"]
        assert chosen == {**other, "selected": True}
    app.ask("command-select", "bad-request", sessionId=session, command="setup-use", optionId="x")
    app.ask("command-options", "unknown-command", sessionId=session, command="compact")


def test_a_sessions_preset_is_its_setup(app, session):
    assert app.ask("session-agent-preset", sessionId=session)["agentPreset"] == "standard"
    chosen = app.ask("select-agent-preset", sessionId=session, agentPreset="research")
    assert chosen["agentPreset"] == app.next("session-agent-preset-updated")["agentPreset"]
    assert chosen["agentPreset"] == "research"
    app.ask("select-agent-preset", sessionId=session, agentPreset="minimal")
    assert "setup" in upload(app, session, "a.txt", b"a", FAILED)["message"]
    app.ask("select-agent-preset", "agent-preset/invalid", sessionId=session, agentPreset="x")


def test_a_turns_changes_are_announced_listed_and_shown(app, session, dshc, model):
    dshc.write("a.txt", "".join(f"{number}\n" for number in range(1, 31)))
    edits = [{"old_text": "\n5\n", "new_text": "\nfive\n"}, {"old_text": "25\n", "new_text": ""}]
    app.ask("permission", sessionId=session, name="auto")
    model.play(
        call("read_file", path="a.txt"),
        call("edit_file", path="a.txt", edits=edits),
        call("write_file", path="b.txt", content="new\n"),
        "Done.",
    )
    talk(app, "edit", sessionId=session)
    where = {"sessionId": session, "seq": app.event("workspace/changes")["seq"]}
    summary = app.ask("workspace-changes-summary", **where)["summary"]
    assert [summary[key] for key in ("turn", "total", "added", "deleted")] == [1, 2, 2, 2]
    edited, made = (app.ask("workspace-changes-diff", **where, index=i)["diff"] for i in (0, 1))
    ranges = [(h["oldStart"], h["oldLines"], h["newStart"], h["newLines"]) for h in edited["hunks"]]
    assert ranges == [(2, 7, 2, 7), (22, 7, 22, 6)] and "+five" in edited["hunks"][0]["lines"]
    assert not made["before"] and made["hunks"][0]["lines"] == ["+new"]
    missing = "workspace-changes-missing"
    assert app.ask("workspace-changes-diff", missing, **where, index=2)["seq"] == where["seq"]
    app.ask("workspace-changes-summary", missing, sessionId=session, seq=0)


@pytest.mark.parametrize("data", [b"", "\ufeffé\r\n".encode(), BINARY_DATA], ids=len)
def test_a_file_goes_up_and_comes_down_unchanged(app, session, dshc, data):
    first, second = (upload(app, session, "my résumé.bin", data) for _ in range(2))
    assert second["file"]["name"] == "2-my résumé.bin"
    assert (dshc.space / first["receiptId"]).read_bytes() == data
    entries = app.ask("file-list", sessionId=session, path="uploads")["entries"]
    assert [(each["kind"], each["bytes"]) for each in entries] == [("file", len(data))] * 2
    assert download(app, session, entries[0]["path"]) == data


def test_an_upload_can_be_as_large_as_the_docs_say(app, session, dshc):
    data = random.Random(2).randbytes(32 << 20)
    assert (dshc.space / upload(app, session, "a.bin", data)["receiptId"]).read_bytes() == data
    assert "16 MiB" in upload(app, session, "a.txt", b"a" * (16 << 20), FAILED)["message"]


def test_a_message_tells_the_model_of_its_uploads(app, session, model):
    receipt = upload(app, session, "notes.txt", b"hello")["receiptId"]
    for forged in "uploads/none", "uploads/../a", "/etc/hostname":
        files = [{"receiptId": forged}]
        app.ask("message", "session/attachment-invalid", sessionId=session, files=files)
    model.play(call("gateway_download", path=receipt), "Seen.")
    talk(app, "", sessionId=session, files=[{"receiptId": receipt}])
    assert "5 bytes to uploads/notes.txt" in str(model.requests[0])
    assert "gateway_download" not in str(model.requests[0])
    assert "only a phone app" in str(model.requests[1])


def test_a_bad_or_unfinished_upload_leaves_nothing(app, gateway, session, dshc):
    about = {"sessionId": session, "size": 3, "sha256": "0" * 64}
    for name in "", "..", "../a", "a\nb", "x" * 300:
        app.ask("file-upload-open", "bad-request", **about, name=name)
    app.ask("file-upload-open", "file-too-large", **{**about, "size": (32 << 20) + 1}, name="a")
    mine = {"uploadId": app.ask("file-upload-open", **about, name="a")["uploadId"]}
    other = gateway.connect()
    other.ask("file-upload-finish", "file-upload-not-found", **mine)
    app.ask("file-upload-chunk", "file-upload-offset", **mine, offset=1, data="YWJj")
    for data in "YWJjZA==", "Y!Jj":
        app.ask("file-upload-chunk", "file-upload-invalid-data", **mine, offset=0, data=data)
    app.ask("file-upload-chunk", **mine, offset=0, data="YWJj")
    app.ask("file-upload-finish", "file-upload-checksum", **mine)
    mine = {"uploadId": send_chunks(app, session, "b", b"b")}
    app.ask("file-upload-cancel", **mine)
    app.ask("file-upload-finish", "file-upload-not-found", **mine)
    send_chunks(other, session, "c", BINARY_DATA)
    other.close()
    app.ask("permission", sessionId=session, name="read-only")
    upload(app, session, "d", b"d", FAILED)
    assert not list(dshc.space.iterdir())


def test_transfers_stay_in_the_space_and_keep_its_secrets(start, dshc):
    outside = dshc.write(dshc.root / "outside/a.txt", "outside")
    dshc.write("~/spaces.json", {"version": 1, "deny_read": ["private"]})
    dshc.write("private/a.txt", "private")
    dshc.write("key.txt", KEY)
    dshc.write("key.bin", b"\0\xff" + KEY.encode() + b"\0")
    dshc.write("wide.txt", KEY.encode("utf-16"))
    os.truncate(dshc.write("large", ""), (32 << 20) + 1)
    os.mkfifo(dshc.space / "pipe")
    (dshc.space / "uploads").symlink_to(outside.parent)
    app, session = start()
    for path in str(outside), "../outside/a.txt", "uploads/a.txt", "private/a.txt", "none":
        refusal(app, session, path)
    for path in "key.txt", "key.bin", "wide.txt":
        assert "holds a secret" in refusal(app, session, path)
    assert "32 MiB" in refusal(app, session, "large")
    refusal(app, session, "pipe", "file-not-regular")
    names = {each["name"] for each in app.ask("file-list", sessionId=session)["entries"]}
    assert names == {"key.txt", "key.bin", "wide.txt", "large"}
    app.ask("file-list", "directory-unreadable", sessionId=session, path="..")
    upload(app, session, "b.txt", b"b", FAILED)
    assert list(outside.parent.iterdir()) == [outside]


def test_the_policy_on_the_file_tools_binds_transfers_which_are_audited(start, dshc):
    rules = [
        {"id": "no-hr", "effect": "deny", "tool": "read_file", "arguments": {"path": "^hr"}},
        {"id": "no-sh", "effect": "deny", "tool": "write_file", "arguments": {"content": "^#!"}},
        {"id": "csv", "effect": "ask", "tool": "write_file", "arguments": {"path": "csv$"}},
    ]
    dshc.env["DSHC_PROFILE"] = "enterprise"
    dshc.patch({"id": "enterprise-policy", "set": {"rules": rules, "images": "deny"}})
    dshc.write("hr.txt", "salaries")
    app, session = start()
    assert "no-hr" in refusal(app, session, "hr.txt")
    assert "no-sh" in upload(app, session, "a.sh", b"#!/bin/sh", FAILED)["message"]
    assert "images" in upload(app, session, "a.png", b"\x89PNG\0", FAILED)["message"]

    leaver = start.gateway.connect()
    leaver.send(
        {"type": "file-upload-finish", "uploadId": send_chunks(leaver, session, "a.csv", b"")}
    )
    app.next("approval-requested")
    leaver.close()
    assert app.next("approval-resolved")["outcome"] == "cancelled"
    mine = {"uploadId": send_chunks(app, session, "b.csv", b"1,2")}
    app.send({"type": "file-upload-finish", **mine})
    asked = app.next("approval-requested")
    app.ask("file-upload-finish", "file-upload-busy", **mine)
    app.ask("approval-response", approvalId=asked["approvalId"], outcome="allowed-once")
    app.next("file-upload-completed")
    assert os.listdir(dshc.space / "uploads") == ["b.csv"]
    chain = (dshc.home / "audit/audit.jsonl").read_text().splitlines()
    assert any("gateway_download" in line and "no-hr" in line for line in chain)
    assert any("gateway_upload" in line and "b.csv" in line for line in chain)


def test_a_folder_is_listed_only_where_list_dir_may(start, dshc):
    rule = {"id": "no-hr", "effect": "deny", "tool": "list_dir", "arguments": {"path": "^hr"}}
    dshc.env["DSHC_PROFILE"] = "enterprise"
    dshc.patch({"id": "enterprise-policy", "set": {"rules": [rule]}})
    dshc.write("~/approvals.json", {"tools": {"read_file(pay)": "deny"}})
    for folder in "hr", "pay", "open":
        dshc.write(f"{folder}/a.txt", "")
    app, session = start()
    for folder in "hr", "pay":
        app.ask("file-list", "directory-unreadable", sessionId=session, path=folder)
    assert app.ask("file-list", sessionId=session, path="open")["entries"]


@pytest.mark.parametrize(
    "patch, content, why",
    [
        ({"id": "enterprise-policy", "set": {"images": "deny"}}, b"", "images"),
        ({"id": "gateway", "set": {"transfers": "text"}}, b"", "only text"),
        ({"id": "gateway", "set": {"transfers": "all"}}, KEY.encode(), "holds a secret"),
    ],
)
def test_the_viewer_shows_no_image_that_a_download_would_refuse(start, dshc, patch, content, why):
    dshc.env["DSHC_PROFILE"] = "enterprise"
    dshc.patch(patch)
    dshc.write("a.png", b"\x89PNG\0" + content)
    app, session = start()
    assert why in refusal(app, session, "a.png")
    assert why in run(app, "files read", "bad-request", dshc.space, path="a.png")["message"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make root-owned files")
def test_a_released_managed_layer_admits_only_clean_text(machine, start, dshc):  # noqa: F811
    released = (SOURCE / "test/release/0.1.0/examples/enterprise/managed.yml").read_text()
    # Its collector is no server of this test's.
    layer = released.partition("- insert:")[0]
    machine.manage(layer)
    dshc.prefix = machine.prefix()
    dshc.patch({"id": "gateway", "set": {"transfers": "all"}})
    dshc.write("staff.txt", "EMP-123456")
    dshc.write("a.zip", BINARY_DATA)
    app, session = start()
    assert "holds a secret" in refusal(app, session, "staff.txt")
    assert "employee-number" in upload(app, session, "b.txt", b"EMP-654321", FAILED)["message"]
    assert "only text" in refusal(app, session, "a.zip")
    assert "only text" in upload(app, session, "a.zip", BINARY_DATA, FAILED)["message"]
    assert download(app, session, upload(app, session, "a.txt", b"fine")["receiptId"]) == b"fine"
    machine.manage(layer + "- {id: gateway, set: {transfers: all}}\n")
    assert download(*start(), "a.zip") == BINARY_DATA


def test_transfers_can_be_switched_off(start, dshc):
    dshc.patch({"id": "gateway", "set": {"transfers": "off"}})
    dshc.write("a.txt", "a")
    app, session = start()
    assert "off" in refusal(app, session, "a.txt")
    upload(app, session, "b.txt", b"b", FAILED)


@pytest.mark.parametrize(
    "given, coded, warning",
    [
        ("https://agent.example/", "wss://agent.example/ws/mobile", None),
        ("http://100.64.0.7:3080", "ws://100.64.0.7:3080/ws/mobile", None),
        ("wss://agent.example/dshc/ws", "wss://agent.example/dshc/ws", None),
        ("ws://agent.example", "ws://agent.example/ws/mobile", "only with a private"),
        ("ws://172.32.0.1", "ws://172.32.0.1/ws/mobile", "only with a private"),
        ("ws://[::1]:1", "ws://[::1]:1/ws/mobile", "Only this machine"),
    ],
)
def test_the_code_has_the_address_that_was_asked_for(dshc, given, coded, warning):
    result = dshc.json("pair", "--url", given)
    assert result["offer"]["publicUrl"] == coded
    assert warning in result["message"] if warning else result["message"].endswith(coded)


@pytest.mark.parametrize("host", ["0.0.0.0", "100.64.0.7"])
def test_pairing_says_why_an_app_would_refuse_the_certificate(dshc, host):
    cert, key = dshc.root / "cert.pem", dshc.root / "key.pem"
    request = (
        "req -x509 -newkey ed25519 -nodes -subj /CN=x -addext subjectAltName=DNS:agent.example"
    )
    subprocess.run(["openssl", *request.split(), "-out", cert, "-keyout", key], check=True)
    dshc.prefix = ["unshare", "--map-root-user", "--net"]  # where "every address" is no network
    dshc.prefix += ["sh", "-c", 'echo 1 >/proc/sys/net/ipv4/ip_nonlocal_bind && exec "$@"', "sh"]
    if subprocess.run([*dshc.prefix, "true"]).returncode:
        pytest.skip("this kernel gives no network namespace")
    gateway = Gateway(dshc, "--host", host, "--tls-cert", cert, "--tls-key", key)
    dshc.prefix = []
    result = dshc.json("pair")
    assert result["offer"]["publicUrl"] == f"wss://agent.example:{gateway.port}/ws/mobile"
    assert "self-signed" in result["message"] and "does not name" not in result["message"]
    told = dshc("pair", "--url", f"https://other.example:{gateway.port}").stdout
    assert "does not name other.example" in told and "does not know the name" in told
    assert "cannot connect" in dshc("pair", "--url", "ws://0.0.0.0:1", code=2).stderr
    gateway.stop()
    assert "self-signed" in gateway.errors.read_text()
