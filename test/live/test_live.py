"""dshc against a real model behind llama.cpp's server, in each protocol. `./dev live` runs it.

The model is too small to choose the calls of the task, so the server's chat template shows them to
it. All else is the model's and the server's own.
"""

import os
import shutil
import signal
import socket
import subprocess
import urllib.request
from pathlib import Path

import harness
import pytest
from harness import SOURCE, Dshc, wait_for

LIVE = Path(os.environ["DSHC_LIVE"])
WINDOW = 4096
harness.TIMEOUT = 300  # one thread reads a full window, and then writes a summary


def answers(url):
    try:
        return urllib.request.urlopen(f"{url}/health").status == 200
    except OSError:
        return False


@pytest.fixture(scope="module")
def url():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = {
        "--model": LIVE / "model.gguf",
        "--alias": "smollm2",
        "--host": "127.0.0.1",
        "--port": port,
        "--ctx-size": WINDOW,
        "--parallel": 1,
        "--threads": 1,
        "--temp": 0,
        "--chat-template-file": Path(__file__).with_name("template.jinja"),
    }
    words = [str(word) for option in options.items() for word in option]
    with open(LIVE / "server.log", "w") as log:
        server = subprocess.Popen([LIVE / "llama/bin/llama-server", *words], stderr=log, stdout=log)
    try:
        wait_for(lambda: answers(f"http://127.0.0.1:{port}"), "the server")
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


@pytest.fixture(params=["chat", "messages", "responses"])
def dshc(request, tmp_path, url):
    user = Dshc(tmp_path.resolve())
    user.added = user("model", "add", "llama-cpp", "--base-url", url, "--protocol", request.param)
    user.patch({"id": "llama-cpp", "set": {"max_tokens": 400}})
    yield user
    user.close()


def test_the_server_tells_its_window_and_doctor_gets_an_answer(dshc):
    assert f"window is {WINDOW} tokens" in dshc.added.stdout
    assert "llama-cpp/smollm2 answers" in dshc("doctor", code=None).stdout


def test_the_bug_is_fixed_and_the_session_resumes(dshc):
    shutil.copy(SOURCE / "examples/fix-a-bug/add.c", dshc.space)
    assert dshc("run", "--yes", "fix the bug in add.c").stdout.strip()
    assert [call["data"]["name"] for call in dshc.events("tool/call")] == ["read_file", "edit_file"]
    assert "failed to parse grammar" not in (LIVE / "server.log").read_text()
    subprocess.run("cc add.c -o add && ./add", shell=True, cwd=dshc.space, check=True)

    assert "Paris" in dshc("run", "--continue", "What is the capital of France?", code=None).stdout
    used = dshc.command("usage")
    assert used["requests"] == 4 and used["cacheReadTokens"] > 0 and used["outputTokens"] > 40


def test_a_reply_streams_and_can_be_stopped(dshc):
    child = dshc.start("run", "Write a long story about a lighthouse.")
    wait_for(lambda: dshc.logs() and len(dshc.events("assistant/chunk")) > 3)
    child.send_signal(signal.SIGINT)
    dshc.finish(child, 130)
    assert dshc.events("assistant/message")[0]["data"]["interrupted"]
    assert dshc.command("usage")["outputTokens"] > 0
    dshc("run", "--continue", "What is the capital of France?", code=None)
    assert dshc.events("assistant/message")[1]["data"]["usage"]["outputTokens"]


def test_an_overflow_of_the_real_window_leads_to_compaction(dshc):
    """The row claims a larger window than the server has, so only the server can tell."""
    dshc.patch({"id": "llama-cpp", "set": {"context_window": 128000}})
    dshc.write("notes.txt", "".join(f"Note {n}: the lamp was lit at dusk.\n" for n in range(400)))
    script = [{"tool_calls": [{"name": "read_file", "arguments": {"path": "notes.txt"}}]}]
    dshc.patch({"id": "llm-local", "config": {"script": [*script, {"text": "I read it."}]}})
    dshc("run", "--model", "local", "Read notes.txt.")

    dshc("run", "--continue", "--model", "llama-cpp", "What is the capital of France?", code=None)
    assert dshc.events("compaction/start")[0]["data"]["cause"] == "overflow"
    reply = dshc.events("assistant/message")[-1]["data"]
    assert reply["message"]["source"]["provider"] == "llama-cpp" and reply["usage"]["outputTokens"]
