"""What is done while the model thinks or the person types, and what may not wait for that."""

import json

import pytest
from checkouts import Fault
from harness import wait_for
from model_server import KEY, call
from test_lsp import fake
from test_network import authority, secure  # noqa: F401

STEPS = 30


def once(condition, reply):
    """A reply that the model holds back until the condition is true."""
    return lambda request: wait_for(condition) and reply


def count_syncs(dshc, model, calls, *flags):
    counter = Fault(dshc, "once", match="fdatasync */sessions/*", at=0)
    model.play(*calls, "done")
    dshc(*flags, "run", "--yes", "work", env=counter.env())
    return counter.steps()


def reads(dshc):
    return [call("read_file", path=dshc.write(f"{n}.txt", "x").name) for n in range(STEPS)]


def test_a_read_does_not_wait_for_the_disk(dshc, model):
    assert 1 <= count_syncs(dshc, model, reads(dshc)) < STEPS


def test_under_audit_a_read_is_durable_first(dshc, model):
    assert count_syncs(dshc, model, reads(dshc), "--profile", "enterprise") > STEPS


def test_a_write_is_durable_first(dshc, model):
    writes = [call("write_file", path=f"{n}.txt", content="x") for n in range(STEPS)]
    assert count_syncs(dshc, model, writes) > STEPS


def test_a_read_is_synced_while_the_model_thinks_and_a_failure_ends_the_turn(dshc, model):
    fault = Fault(dshc, "once", match="fdatasync */sessions/*", at=1)
    env = fault.env()
    model.respond = once(fault.steps, call("write_file", path="late.txt", content="x"))
    model.play(call("list_dir"))
    assert "cannot sync the session log" in dshc("run", "--yes", "work", env=env, code=1).stderr
    assert not (dshc.space / "late.txt").exists()


def test_the_machine_and_the_copy_are_ready_before_the_first_command(dshc, model):
    dshc.write("a.txt", "old\n")

    def ready():
        return list(dshc.user_home.rglob("machines/*")) and list(dshc.home.rglob("index"))

    model.play(call("list_dir"), once(ready, call("bash", command="echo new >a.txt")), "done")
    dshc("run", "--yes", "work")
    assert (dshc.space / "a.txt").read_text() == "new\n"
    dshc("undo")
    assert [path.name for path in dshc.space.iterdir()] == ["a.txt"]
    assert (dshc.space / "a.txt").read_text() == "old\n"


def test_a_read_only_session_copies_nothing(dshc, model):
    syncs = Fault(dshc, "once", match="fdatasync */sessions/*", at=0)
    env = syncs.env()
    model.play(call("list_dir"), once(syncs.steps, call("list_dir", path=".")))
    model.play(once(lambda: syncs.steps() > 1, "done"))
    dshc("run", "--permission", "read-only", "look", env=env)
    assert not list(dshc.home.rglob("*.mirror")) and not list(dshc.home.rglob("machines/*"))


def test_a_language_server_starts_once_its_kind_of_file_is_read(dshc, model):
    dshc.write("main.c", "int x;\n")
    fake(dshc, "touch started; cat >/dev/null")
    model.play(call("read_file", path="main.c"), once((dshc.space / "started").exists, "done"))
    assert dshc("run", "work").stdout == "done\n"


@pytest.fixture
def trusted(dshc, secure, authority):  # noqa: F811
    dshc.env["SSL_CERT_DIR"] = str(authority)
    return secure


def test_typing_opens_one_connection_and_sends_no_key(trusted, bench):
    for _ in range(3):
        bench.call("workbench typing")
        wait_for(lambda: trusted.heads)
    bench.say("hello")
    assert len(trusted.heads) == 1 and KEY not in json.dumps(trusted.heads)
    assert trusted.connections == 1


def test_typing_contacts_no_provider_that_lacks_its_key(dshc, trusted, request):
    del dshc.env["DEEPSEEK_API_KEY"]
    bench = request.getfixturevalue("bench")
    bench.call("workbench typing")
    bench.say("hello")
    assert trusted.connections == 0


def test_libcurl_is_loaded_only_for_a_request(dshc, model):
    def loads(*args):
        return "libcurl" in dshc(*args, env={"LD_DEBUG": "files"}).stderr

    model.play("hi")
    assert loads("run", "hello") and not loads("call", "list_dir")
