"""Kills at random moments, and a machine or a server that fails. DSHC_KILLS sets how many kills."""

import os
import random
import resource
import signal
import subprocess
import time

import pytest
from checkouts import edited
from harness import BINARY, SANITIZED, SANITIZER_REPORT
from model_server import Raw, Reply, call, text_of

KILLS = int(os.environ.get("DSHC_KILLS", 40))
ENTERPRISE = "--profile", "enterprise"


class Killer:
    """Kills a command, and all that it started, somewhere in the time that it usually takes."""

    def __init__(self, dshc, seed):
        self.dshc, self.chance, self.usual, self.kills = dshc, random.Random(seed), {}, 0

    def __call__(self, kind, *args):
        """Returns whether it succeeded first."""
        started = time.monotonic()
        child = self.dshc.start(*args, start_new_session=True)
        if kind in self.usual:
            time.sleep(self.chance.uniform(0.2, 1.2) * self.usual[kind])
            os.killpg(child.pid, signal.SIGKILL)
        done = self.dshc.finish(child, None)
        self.usual.setdefault(kind, time.monotonic() - started)
        assert done.returncode in (0, -signal.SIGKILL), done.stderr
        self.kills += done.returncode != 0
        return done.returncode == 0


def write_twice(request):
    name = [each["content"] for each in request["messages"] if each["role"] == "user"][-1][-8:]
    if request["messages"][-1]["role"] == "tool":
        return f"wrote {name}"
    return Reply(calls=[("write_file", {"path": name + end, "content": name}) for end in "ab"])


def test_kills_lose_no_turn_file_or_audit_record(dshc, model):
    model.respond = write_twice
    kill, done, resume = Killer(dshc, 1), [], []
    for number in range(10**6):
        if kill.kills >= KILLS // 2:
            break
        name = f"n{number:07}"
        if kill("run", *ENTERPRISE, "run", "--yes", *resume, name):
            done.append(name)
        resume = ["--continue"]
        del model.requests[:], model.bodies[:]
    dshc(*ENTERPRISE, "run", "--yes", "--continue", "the last")
    assert dshc.json(*ENTERPRISE, "audit", "verify")["records"] >= 4 * len(done)
    history, chain = text_of(model.requests[-1]), (dshc.home / "audit/audit.jsonl").read_text()
    assert all(f"wrote {name}" in history for name in done)
    written = list(dshc.space.glob("n*"))
    assert {name + "b" for name in done} <= {path.name for path in written}
    assert all(path.read_text() == path.name[:-1] and path.name in chain for path in written)


def test_kills_lose_no_setting(dshc):
    kill, done = Killer(dshc, 2), set()
    for number in range(10**6):
        if kill.kills >= KILLS // 4:
            break
        folder = dshc.write(f"s{number % 50}/file", "").parent
        if kill("add", "space", "add", folder):
            done.add(str(folder))
        assert done <= {space["root"] for space in dshc.json("space", "list")["spaces"]}
        preset = ["read-only", "workspace-write"][number % 2]
        saved = kill("preset", "permission", "--default", preset)
        assert dshc.json("permission")["default"] == preset or not saved


def test_kills_leave_local_before_or_after_a_worktree_step(dshc, local):
    local.write({"a.txt": edited(l20="mine"), "notes.txt": "mine\n"})
    root = dshc.json("worktree", "create")["managed_root"]
    dshc.write(f"{root}/a.txt", edited(l3="task"))
    dshc.write(f"{root}/new/b.txt", "task\n")
    dshc("worktree", "ready", "-m", "Task")
    kill, previewed = Killer(dshc, 3), False
    while kill.kills < KILLS // 4:
        verb = "rollback" if previewed else "preview"
        done = kill(verb, "worktree", verb)
        previewed = dshc.json("worktree", "status")["state"] == "preview_active"
        assert not done or previewed == (verb == "preview")
        assert local.read("a.txt") == edited(l20="mine", **({"l3": "task"} if previewed else {}))
        assert set(local.status()) == {"a.txt", "notes.txt", *["new/b.txt"] * previewed}


def confined(dshc, mounts, script):
    """Runs a shell script, in which $0 is dshc, with other mounts over the home."""
    command = ["bwrap", "--dev-bind", "/", "/", *mounts, "sh", "-c", script, BINARY]
    done = subprocess.run(command, env=dshc.env, cwd=dshc.space, capture_output=True, text=True)
    assert not SANITIZER_REPORT.search(done.stderr), done.stderr
    return done


def test_a_read_only_home_stops_what_writes_and_says_why(dshc, model):
    model.play("ok")
    dshc("run", "hello")
    mounts = "--ro-bind", dshc.home, dshc.home
    for words in (
        "run hi",
        "run -c hi",
        "space add",
        """--profile enterprise call echo '{"text":""}'""",
    ):
        done = confined(dshc, mounts, f'"$0" {words}')
        assert done.returncode in (1, 3) and "Read-only file system" in done.stderr + done.stdout
    assert "hello" in confined(dshc, mounts, '"$0" session list').stdout
    assert len(model.requests) == 1


@pytest.mark.parametrize("room_kb", [0, 4, 12, 20, 28, 40])
def test_a_full_disk_ends_the_turn_and_the_session_goes_on(dshc, model, room_kb):
    steps = iter(range(10**6))
    model.respond = (
        lambda r: "Going on."
        if "resume" in text_of(r)[-9:]
        else call("echo", text=f"{next(steps)} " * 500)
    )
    script = f"""
        mkdir ~/.dshc/sessions; head -c {1024 - room_kb}k /dev/zero >~/.dshc/filler
        "$0" --profile enterprise run fill; echo "exit $?"; rm ~/.dshc/filler
        "$0" --profile enterprise run $(test {room_kb} = 0 || echo -c) resume &&
        "$0" --profile enterprise call echo '{{"text": "for the record"}}' &&
        "$0" --profile enterprise audit verify"""
    dshc.home.mkdir()
    done = confined(dshc, ["--size", str(1 << 20), "--tmpfs", dshc.home], script)
    assert done.stdout.startswith("exit 1\nGoing on.") and done.returncode == 0, done.stderr
    assert "No space left" in done.stderr


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need descriptors of their own")
def test_each_descriptor_limit_gives_an_answer_or_an_error(dshc, model):
    calls = [("write_file", {"path": "a", "content": "x"}), ("bash", {"command": "cat a"})]
    model.respond = lambda r: "Done." if r["messages"][-1]["role"] == "tool" else Reply(calls=calls)
    dshc.patch({"id": "llm", "set": {"retries": 0}})
    dshc(*ENTERPRISE, "run", "--yes", "first")
    codes = []
    for limit in [*range(4, 48), 64]:

        def lower(limit=limit):
            resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))

        done = dshc(*ENTERPRISE, "run", "--yes", "-c", "go", code=None, preexec_fn=lower)
        assert done.stdout == "Done.\n" or done.returncode in (1, 2) and "dshc: " in done.stderr
        codes.append(done.returncode)
    assert codes[0] and not codes[-1] and model.results()[-1].startswith("x")
    dshc(*ENTERPRISE, "audit", "verify")


def test_a_model_that_sends_garbage_never_spoils_the_session(dshc, model):
    chance = random.Random(4)
    good = Reply("Some text", "A thought", [("echo", {"text": "é"})]).raw().body
    dshc.patch({"id": "llm", "set": {"retries": 0}})
    model.respond = "Fine."
    dshc("run", "first")
    for _ in range(60):
        body = bytearray(good)
        for _ in range(chance.randrange(1, 4)):
            at = chance.randrange(len(body))
            body[at : at + chance.choice([0, 1, 30])] = chance.randbytes(chance.choice([0, 1, 5]))
        model.play(Raw(bytes(body), end=chance.choice(["close", "close", "drop"])))
        assert dshc("run", "-c", "go", code=None).returncode in (0, 1)
    assert dshc("run", "-c", "last").stdout == "Fine.\n"
