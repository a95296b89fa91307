"""Storing keys, and keeping them out of everything else."""

import json
import os
import pty
import signal
import subprocess
import termios

import pytest
from harness import wait_for
from model_server import KEY, call, error

STORED = "stored-0123456789abcdef"


def stored(dshc):
    return json.loads((dshc.home / "credentials").read_text())


@pytest.mark.parametrize("typed", ["{}", "{}\r\n", "\ufeff\n  {}\n\n"])
def test_a_stored_key_is_private_and_is_sent(dshc, model, typed):
    del dshc.env["DEEPSEEK_API_KEY"]
    dshc("auth", "set", input=typed.format(STORED))
    assert stored(dshc) == {"version": 1, "keys": {"DEEPSEEK_API_KEY": STORED}}
    assert (dshc.home / "credentials").stat().st_mode & 0o777 == 0o600
    assert dshc("auth", "status").stdout == "DEEPSEEK_API_KEY: from the store\n"
    model.play("ok")
    dshc("run", "hi")
    assert model.headers[0]["authorization"] == f"Bearer {STORED}"
    dshc("auth", "remove")
    assert "not set" in dshc("auth", "status").stdout
    assert "no key is stored" in dshc("auth", "remove", code=1).stderr


@pytest.mark.parametrize("typed", ["", "one\ntwo", "a\0b", "x" * 20_000], ids=range(4))
def test_bad_input_keeps_the_old_key(dshc, typed):
    dshc("auth", "set", input=STORED)
    dshc("auth", "set", input=typed, code=2)
    assert stored(dshc)["keys"] == {"DEEPSEEK_API_KEY": STORED}


def test_a_key_given_as_the_name_is_not_repeated(dshc):
    shown = dshc("auth", "set", KEY, code=2).stderr
    assert "stdin" in shown and KEY not in shown


def test_the_environment_wins_and_blocks_writes(dshc, model):
    dshc("auth", "set", input=STORED, env={"DEEPSEEK_API_KEY": ""})
    assert "unset DEEPSEEK_API_KEY" in dshc("auth", "remove", code=1).stderr
    assert "unset DEEPSEEK_API_KEY" in dshc("auth", "set", code=1).stderr
    model.play("ok")
    dshc("run", "hi")
    assert model.headers[0]["authorization"] == f"Bearer {KEY}"


def test_writers_at_the_same_time_lose_nothing(dshc):
    children = [dshc.start("auth", "set", f"KEY_{i}", stdin=subprocess.PIPE) for i in range(6)]
    for child in children:
        child.stdin.write(STORED)
        child.stdin.close()
        child.stdin = None
    for child in children:
        dshc.finish(child)
    assert len(stored(dshc)["keys"]) == 6


@pytest.mark.parametrize("interrupt", [False, True])
def test_a_terminal_hides_the_key_and_gets_its_echo_back(dshc, interrupt):
    master, terminal = pty.openpty()

    def echoes():
        return termios.tcgetattr(terminal)[3] & termios.ECHO

    child = dshc.start("auth", "set", stdin=terminal)
    wait_for(lambda: not echoes())
    if interrupt:
        child.send_signal(signal.SIGINT)
    else:
        os.write(master, f"{STORED}\n".encode())
    dshc.finish(child, 130 if interrupt else 0)
    assert echoes()
    assert (dshc.home / "credentials").exists() != interrupt
    os.close(master)
    os.close(terminal)


@pytest.mark.parametrize("text", ['{"version": 1, "keys": {"A": "%s"', '{"version": 2, "x": "%s"}'])
def test_a_store_that_cannot_be_read_is_kept_and_stops_text(dshc, model, text):
    path = dshc.write("~/credentials", text % STORED)
    for args in ("auth", "set", "OTHER"), ("auth", "status"), ("run", "hi"):
        done = dshc(*args, input="new-key", code=None)
        assert done.returncode and "credentials:1:" in done.stderr and STORED not in done.stderr
    assert path.read_text() == text % STORED
    assert not model.requests


def test_known_keys_reach_neither_the_model_nor_the_log(dshc, model):
    third = "third-key-from-the-environment"
    config = {"base_url": model.url, "model": "m", "key_ref": "THIRD"}
    dshc.patch({"insert": [{"id": "third", "name": "llm-chat", "config": config}]})
    dshc("auth", "set", "OTHER", input=STORED)
    dshc("auth", "set", "LONGER", input=STORED + "-tail")
    dshc("auth", "set", "PLACEHOLDER", input="ollama")
    dshc.write("notes.txt", f"{KEY} {STORED} {STORED}-tail {third} ollama\n")
    model.play(call("read_file", path="notes.txt"), "ok")
    done = dshc("run", "--json", f"my key is {KEY}", env={"THIRD": third})

    masks = "[REDACTED:DEEPSEEK_API_KEY] [REDACTED:OTHER] [REDACTED:LONGER] [REDACTED:THIRD] ollama"
    assert masks in model.results()[0]
    seen = done.stdout + done.stderr + dshc.logs()[0].read_text() + model.bodies[1].decode()
    assert KEY not in seen and STORED not in seen and third not in seen


def test_a_key_in_a_providers_error_is_masked_before_the_cut(dshc, model):
    dshc.patch({"id": "llm", "set": {"retry_delay_ms": 1}})
    model.play(error(500, "x" * 985 + KEY), error(401, f"Bad key {KEY}"))
    shown = dshc("run", "hi", code=1).stderr
    assert "Bad key [REDACTED:DEEPSEEK_API_KEY]" in shown
    assert KEY[:12] not in shown + dshc.logs()[0].read_text()
