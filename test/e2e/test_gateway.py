"""The mobile protocol, as the apps speak it."""

import base64
import threading

from harness import wait_for
from model_server import DONE, Raw, Reply, call, event, text_of
from test_input import PNG

WRITE = call("write_file", path="a.txt", content="new\n")
STALL = Reply("thinking", end="stall")


def talk(app, text, **members):
    session = app.ask("message", text=text, **members)["sessionId"]
    app.event("turn/end")
    return session


def test_the_apps_connect_sequence_gets_every_answer(app, model):
    for type in "workspaces sessions host agent-presets defaults default-model providers".split():
        assert app.ask(type)["kind"] == type
    model.play("Hello.")
    session = talk(app, "  hi  ", images=[], clientTimeZone="Asia/Shanghai")
    assert app.ask("subscribe", sessionId=session)["kind"] == "subscribed"
    for type in "history models permission-options context-usage session-stats tasks".split():
        assert app.ask(type, sessionId=session)["sessionId"] == session
    (item,) = app.ask("sessions")["items"]
    assert item["projections"]["values"]["title"] == "hi"
    (workspace,) = app.ask("workspaces")["items"]
    assert workspace["sessionIds"] == [session] and workspace["path"] == item["cwd"]
    assert app.ask("search", query="hello")["items"][0]["sessionId"] == session
    assert app.ask("unsubscribe")["sessionId"] is None and app.ask("ping")["kind"] == "pong"


def test_live_events_and_history_agree(app, model):
    model.play(Reply("Looking.", "hmm", [("echo", {"text": "é" * 3000})]), "Done.")
    session = talk(app, "go")
    live = {f["seq"]: f["event"] for f in app.unread if f["kind"] == "event"}
    stored = app.ask("history", sessionId=session)["events"]
    assert [e["seq"] for e in stored] == [*live, len(live)]
    assert all(live[e["seq"]]["type"] == e["type"] for e in stored[:-1])
    (result,) = (each for each in live.values() if each["type"] == "tool/result")
    assert len(result["preview"]) == 401 and result["preview"].endswith("é…")
    brief = app.ask("history", sessionId=session, view="conversation")["events"]
    assert not {"assistant/chunk", "request/header"} & {e["type"] for e in brief}
    assert "é" * 2001 not in str([e for e in brief if e["type"] == "tool/result"])


def test_history_pages_by_count_and_by_bytes(app, model):
    model.respond = "An answer."
    session = talk(app, "turn 0")
    for number in range(1, 8):
        talk(app, f"turn {number}", sessionId=session)
    whole = app.ask("history", sessionId=session)["events"]
    for limit in {"maxMessages": 3}, {"maxBytes": 900}, {"maxBytes": 1}:
        pages = [app.ask("history", sessionId=session, **limit)]
        while pages[0]["hasMore"]:
            before = pages[0]["nextBeforeSeq"]
            pages.insert(0, app.ask("history", sessionId=session, beforeSeq=before, **limit))
        assert len(pages) > 4 and [e for page in pages for e in page["events"]] == whole
        assert ["projections" in page for page in pages].count(True) == 1


def test_errors_name_their_request_and_leave_the_socket_open(app):
    app.send({"no": "type"})
    app.send(b"{not json")
    assert app.next("error")["code"] == "bad-request"
    assert app.ask("teleport", fails="bad-request")["requestType"] == "teleport"
    app.ask("message", text=" ", fails="bad-request")
    app.ask("history", sessionId="ffff", fails="session-not-found")
    app.ask("history", sessionId="../credentials", fails="session-not-found")
    app.ask("message", text="hi", workspaceId="none", fails="workspace-not-found")
    app.ask("workspace-create", path="/no/such/folder", fails="workspace-invalid-path")
    app.ask("directories", path="/no/such/folder", fails="directory-unreadable")
    assert app.ask("sessions")["items"] == []


def test_workspaces_folders_and_session_care(app, dshc, model):
    path = app.ask("directory-create", path=str(dshc.space), name="app")["path"]
    assert app.ask("directories", path=str(dshc.space))["entries"][0]["path"] == path
    made = [app.ask("workspace-create", path=path) for _ in range(2)]
    assert [each["created"] for each in made] == [True, False]
    session = app.ask("session-create", workspaceId=made[0]["workspace"]["workspaceId"])[
        "sessionId"
    ]
    app.ask("fork", sessionId=session, fails="fork-unavailable")
    model.play("one", "two")
    talk(app, "first", sessionId=session)
    talk(app, "second", sessionId=session)
    fork = app.ask("fork", sessionId=session, atSeq=3)["sessionId"]
    kept = str(app.ask("history", sessionId=fork)["events"])
    assert "'one'" in kept and "second" not in kept
    assert app.ask("session-rename", sessionId=fork, title="Fork")["title"] == "Fork"
    app.until(lambda frame: frame["kind"] == "session-title-changed" and frame["title"] == "Fork")
    assert app.ask("session-archive", sessionId=fork)["archivedSessionIds"] == [fork]
    assert app.next("session-archives")["archivedSessionIds"] == [fork]


def test_settings_commands_tasks_and_images(app, model):
    session = app.ask("session-create")["sessionId"]
    choice = {"provider": "deepseek", "model": "deepseek-flash", "reasoningEffort": "low"}
    assert app.ask("select-model", sessionId=session, **choice)["selected"] == choice
    app.ask("select-model", sessionId=session, provider="x", model="y", fails="model-unavailable")
    app.ask("permission", sessionId=session, name="read-only")
    options = app.ask("permission-options", sessionId=session)["sessionPermissions"]
    assert options["currentValue"] == "read-only"
    app.ask("set-default", target="agent-preset", value="research")
    assert app.ask("defaults")["agentPresetDefault"] == "research"
    names = [item["name"] for item in app.ask("commands", sessionId=session)["groups"][0]["items"]]
    assert "compact" in names and "web" not in names and "workbench-key" not in names
    assert "is on" in app.ask("command-execute", sessionId=session, line="/plan")["result"]["text"]
    app.ask("command-execute", sessionId=session, line="/nope", fails="unknown-command")
    todos = [{"content": "look", "status": "pending"}]
    image = {"mediaType": "image/png", "data": base64.b64encode(PNG).decode()}
    model.play(call("todo_write", todos=todos), "A picture.")
    talk(app, "", sessionId=session, images=[image])
    assert app.next("tasks-updated")["todos"] == todos
    (shown,) = app.until(lambda frame: frame.get("event", {}).get("images"))["event"]["images"]
    got = app.ask("attachment", sessionId=session, attachmentId=shown["attachmentId"])
    assert got["data"] == image["data"] and got["attachment"]["width"] == 640
    app.ask(
        "attachment", sessionId=session, attachmentId="../credentials", fails="attachment-error"
    )


def test_the_queue_can_be_edited_and_survives_a_cancel(app, gateway, model):
    model.play(STALL, "ok")
    session = app.ask("message", text="first")["sessionId"]
    app.event("assistant/chunk")
    app.ask("message", sessionId=session, text="second")
    (item,) = app.until(lambda f: f["kind"] == "session-queue" and "second" in str(f))["items"]
    assert gateway.connect().next("session-queues")["queues"] == {session: [item]}
    change = {"sessionId": session, "itemId": item["id"]}
    assert app.ask("queue-update", action="edit", text="third", **change)["accepted"]
    assert app.ask("session-cancel", sessionId=session)["accepted"]
    assert app.event("turn/end")["event"]["reason"] == "aborted"
    assert app.ask("queue-update", action="steer", **change)["accepted"]
    app.event("turn/end")
    assert text_of(model.requests[-1]).endswith("third")
    assert not app.ask("queue-update", action="remove", **change)["accepted"]


def test_an_approval_waits_for_any_client_and_the_first_answer_wins(app, gateway, dshc, model):
    model.play(WRITE, "Done.")
    app.ask("message", text="write", cwd=str(dshc.space))
    asked = app.next("approval-requested")
    assert "+new" in asked["reason"]
    app.close()
    late, other = gateway.connect(), gateway.connect()
    assert late.next("approval-requested") == {**asked, "replay": True}
    answer = {key: asked[key] for key in ("approvalId", "rpcId", "sessionId")}
    assert late.ask("approval-response", outcome="maybe", **answer)["reason"] == "bad-response"
    assert late.ask("approval-response", outcome="allowed-once", **answer)["accepted"]
    assert other.ask("approval-response", outcome="rejected", **answer)["reason"] == "not-pending"
    assert other.next("approval-resolved")["outcome"] == "allowed-once"
    late.event("turn/end")
    assert (dshc.space / "a.txt").read_text() == "new\n"


def test_a_question_is_answered_or_cancelled(app, model):
    ask = call("ask_user", question="Which?", options=["A", "B"])
    model.play(ask, ask, "ok")
    app.ask("message", text="go")
    first = app.next("question-requested")
    answers = [{"id": first["questions"][0]["id"], "selected": ["B"]}]
    assert app.ask("question-answer", rpcId=first["rpcId"], answers=answers)["accepted"]
    assert app.ask("question-cancel", rpcId=app.next("question-requested")["rpcId"])["accepted"]
    app.event("turn/end")
    assert [app.next("question-resolved")["outcome"] for _ in "12"] == ["answered", "cancelled"]
    assert '"B"' in model.results()[0] and "dismissed" in model.results()[1]


def test_a_subscriber_gets_only_its_session(app, gateway, model):
    model.respond = "ok"
    mine = app.ask("session-create")["sessionId"]
    app.ask("subscribe", sessionId=mine)
    talk(gateway.connect(), "another")
    talk(app, "mine", sessionId=mine)
    assert {frame["sessionId"] for frame in app.unread if frame["kind"] == "event"} == {mine}


def test_a_client_that_stops_reading_is_dropped_and_catches_up(app, gateway, model):
    sleeper = gateway.connect()
    model.play(
        *(Reply(["x" * 2**20], calls=[("echo", {"text": str(n)})]) for n in range(12)), "end"
    )
    model.respond = "A summary."
    session = talk(app, "flood")
    assert sleeper.close_code() in (None, 1013)
    assert gateway.connect().ask("history", sessionId=session)["events"][-1]["type"] == "turn/end"


def test_a_session_of_another_process_is_watched_read_only(app, dshc, model):
    go_on = threading.Event()
    model.play(Raw([event({"content": "a"}), go_on.wait, event({"content": "b"}, "stop"), DONE]))
    child = dshc.start("run", "elsewhere")
    wait_for(lambda: model.requests)
    app.ask("subscribe", sessionId=dshc.session())
    app.ask("message", sessionId=dshc.session(), text="me too", fails="agent-busy")
    go_on.set()
    assert app.event("assistant/message")["event"]["text"] == "ab"
    dshc.finish(child)
