"""What a release has stored opens whole."""

import hashlib
import json
import shutil

import pytest
from harness import SOURCE
from model_server import call, text_of
from sockets import Gateway
from test_mcp_oauth import Issuer, Protected
from workbench import Bench

DEVICE_TOKEN = "JzKB70wVDCWJMERYzKhzqVgTxunoRhgY3QybV9FAmOs"


def restore(dshc, folder):
    """A stored home, with its project moved to this test's space."""
    shutil.copytree(SOURCE / "test/formats" / folder, dshc.home)
    for path in *dshc.home.glob("*.json"), dshc.log():
        path.write_text(path.read_text().replace("/srv/example/project", str(dshc.space)))
    for path in dshc.home.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
    return dshc


@pytest.fixture
def stored(dshc):
    return restore(dshc, "1")


def test_a_session_log(stored, model):
    shown = stored.json("session", "show", stored.session())
    assert shown["session"]["title"] == "A stored session" and shown["stats"]["toolCalls"] == 3
    assert stored.command("todos")["todos"][0]["content"] == "Change a.txt"
    assert (
        stored.command("goal")["status"] == "paused" and stored.command("plan", "status")["active"]
    )
    assert stored.command("budget")["maxTokens"] == 2_000_000
    fork = stored.json("session", "fork", stored.session())["id"]
    model.play("ok")
    stored("run", "--session", fork, "--space", stored.space, "--model", "deepseek-flash", "more")
    assert "Summary: a.txt says new." in text_of(model.requests[0])
    assert b"data:image/gif;base64" in model.bodies[0]


def test_settings_and_credentials(stored):
    assert stored.json("config", "check")["problems"] == []
    assert stored.json("permission")["default"] == "read-only"
    assert stored.json("setup", "list")["default"] == "research"
    assert stored.json("space", "list")["spaces"][0]["id"] == "project"
    assert not stored.call("echo", {"text": "denied by approvals.json"})["ok"]
    stored.write("token.txt", "not-a-real-key-0001")
    assert "REDACTED" in json.dumps(stored.call("read_file", {"path": "token.txt"}, "--yes"))


def test_an_audit_chain(stored):
    before = stored.json("--profile", "enterprise", "audit", "verify")["records"]
    stored("--profile", "enterprise", "call", "--yes", "list_dir", '{"path": "."}')
    assert stored.json("--profile", "enterprise", "audit", "verify")["records"] > before > 2


def test_a_worktree_record(stored, empty):
    empty.git("init", "-qb", "main")
    empty.commit({"a.txt": "new\n"})
    (record,) = stored.json("worktree", "list", "--all")["worktrees"]
    assert record["state"] == "delivered" and record["target_session_id"] == stored.session()


def test_checkpoints(dshc, empty):
    fixture = SOURCE / "test/formats/checkpoints-1"
    shutil.copytree(fixture / "sessions", dshc.home / "sessions")
    for path in dshc.home.rglob("*.jsonl"):
        path.write_text(path.read_text().replace("/srv/example/project", str(dshc.space)))
    empty.git("clone", "-qb", "main", fixture / "project.bundle", ".")
    empty.git("remote", "remove", "origin")
    empty.write({"notes/100% é.txt": "a note\n", "labels": "only copy\n"})
    assert "-old\n+new" in dshc("diff").stdout
    assert dshc.json("redo")["conversation"] and empty.read("a.txt") == "new\nthird\n"
    done = dshc.json("undo", "--turn", "1")
    assert done["prompt"] == "task 1" and "moved" in done["not_restored"][0]
    assert empty.git("log", "--format=%s") == "first" and empty.status() == {"labels": "??"}
    assert empty.read("a.txt") == "old\n" and (empty / "gone.bin").read_bytes() == b"\0\1"
    assert (empty / "link").is_symlink() and not (empty / "notes").exists()


def test_a_paired_device(stored):
    gateway = Gateway(stored)
    hello = gateway.connect({"Authorization": f"Bearer {DEVICE_TOKEN}"}).receive()
    assert hello["device"]["name"] == "phone"
    gateway.stop()


def test_what_0_2_0_began_to_store(dshc, model):
    restore(dshc, "0.2.0").env["DSHC_PROFILE"] = "enterprise"
    assert "registry.example.com" in dshc("grant", "list").stdout
    token = (dshc.home / "web-token").read_text().split()[-1]
    gateway = Gateway(dshc)
    bench = Bench(gateway.connect(), dshc)
    bench.session = dshc.session()
    assert gateway.token == token and bench.until("job", state="failed")["exitCode"] == 3
    assert bench.until("changes")["diff"][0]["path"] == "made.txt"
    gateway.stop()
    model.play(call("bash", command="true"), "ok")
    dshc("run", "--continue", "is vT9qLm2xRw7zKp4e still known?")
    assert "seen before] still known" in text_of(model.requests[0])
    assert "denied" not in model.results()[-1]


def test_a_login_to_an_mcp_server(dshc):
    def name_of(url):
        return hashlib.sha256(f"{url}/mcp".encode()).hexdigest()[:24].upper()

    store, old = restore(dshc, "0.2.0").home / "credentials", "https://mcp.example.com"
    with Issuer() as issuer, Protected(issuer) as server:
        moved = store.read_text().replace(name_of(old), name_of(server.url))
        store.write_text(
            moved.replace(old, server.url).replace("https://login.example.com", issuer.url)
        )
        server.add_to(dshc)
        server.expire()
        dshc.call("mcp__web__t", {}, code=0)
        assert issuer.requests[0].body == {
            "grant_type": "refresh_token",
            "refresh_token": "made-up-refresh-token-0",
            "resource": f"{server.url}/mcp",
            "client_id": "registered",
        }
