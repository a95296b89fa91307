"""What a watcher of the view gets while a turn runs."""

import random

import pytest
from model_server import Reply, call

STORED = "sk-stored-7Hq2Lx9Vb4Nd8Rt1"
KEY_LINES = [
    "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7Zq81kfPw0aLx",
    "93MvTt27uYb5Rn0Hs6Jd4Ge8Wc1Ki3Qo7Xa2Vm9Fz5Bp0Dl6Ny4Tr8Eh1Cu3Sj7G",
]
PRIVATE_KEY = "\n".join(["-----BEGIN PRIVATE KEY-----", *KEY_LINES, "-----END PRIVATE KEY-----"])
WAIT = "until [ -e go ]; do sleep .02; done"


class Watcher:
    """Folds the changes, as docs/view.md says to."""

    def __init__(self, gateway, session):
        self.client, self.blocks, self.changes = gateway.connect(), [], []
        self.client.ask("workbench")
        self.client.ask("subscribe", sessionId=session)

    def fold(self, change):
        self.changes.append(change)
        if change["op"] == "reset":
            self.blocks = change["blocks"]
            return
        ids = [block["id"] for block in self.blocks]
        id = change.get("block", change)["id"]
        if id not in ids:
            self.blocks += [change["block"]] if change.get("isNew") else []
        elif change["op"] == "upsert":
            self.blocks[ids.index(id)] = change["block"]
        elif change["op"] == "remove":
            del self.blocks[ids.index(id)]
        else:
            self.blocks[ids.index(id)][change["member"]] += change["text"]

    def until(self, fits):
        while not (found := next(filter(fits, self.blocks), None)):
            self.fold(self.client.next("view")["change"])
        return found

    def running(self, text):
        return self.until(lambda b: b.get("state") == "running" and text in b.get("output", ""))

    def catch_up(self):
        self.client.ask("ping")
        while any(frame["kind"] == "view" for frame in self.client.unread):
            self.fold(self.client.next("view")["change"])
        return self.blocks


@pytest.fixture
def watcher(gateway, bench):
    bench.submit("/permission auto")
    return Watcher(gateway, bench.session)


def test_output_shows_while_a_command_runs_and_is_not_logged(watcher, gateway, bench, dshc, model):
    steps = (f"echo step$((0 + {n})); {WAIT}; rm go" for n in range(3))
    model.play(call("bash", command="; ".join(steps)), "Done.")
    bench.submit("go")
    watcher.running("step0")
    logged = dshc.log().read_text()
    for n in 1, 2:
        dshc.write("go", "")
        watcher.running(f"step{n}")
    assert dshc.log().read_text() == logged and "step0" not in logged
    assert Watcher(gateway, bench.session).running("step2")["output"] == "step0\nstep1\nstep2\n"
    dshc.write("go", "")
    bench.settle()
    assert [event["type"] for event in dshc.events() if "step0" in str(event)] == ["tool/result"]


def print_in_two_reads(watcher, bench, dshc, model, text, cut):
    dshc.write("first", f"before\n{text[:cut]}")
    dshc.write("second", f"{text[cut:]}\nafter\n")
    model.play(call("bash", command=f"cat first; {WAIT}; cat second; sleep 60"))
    bench.submit("go")
    watcher.running("before")
    dshc.write("go", "")
    shown = watcher.running("after")["output"]
    bench.call("workbench cancel")
    bench.settle()
    watcher.catch_up()
    assert "[REDACTED:" in shown
    return str(watcher.changes) + dshc.log().read_text()


@pytest.mark.parametrize("cut", [12, len(STORED) - 1])
def test_a_stored_key_is_masked_across_two_reads(watcher, bench, dshc, model, cut):
    bench.call("workbench key", name="OTHER_KEY", value=STORED)
    seen = print_in_two_reads(watcher, bench, dshc, model, STORED, cut)
    assert STORED[:12] not in seen and STORED[-12:] not in seen


@pytest.mark.parametrize("cut", [60, PRIVATE_KEY.index(KEY_LINES[1]), -40])
@pytest.mark.parametrize("place", ["store", ".env", "escaped in .env"])
def test_a_secret_of_several_lines_is_masked_before_it_ends(
    watcher, bench, dshc, model, place, cut
):
    if place == "store":
        dshc.write("~/credentials", {"version": 1, "keys": {"SIGNING_KEY": PRIVATE_KEY}})
        (dshc.home / "credentials").chmod(0o600)
    else:
        value = PRIVATE_KEY if place == ".env" else PRIVATE_KEY.replace("\n", "\\n")
        dshc.write(".env", f'SIGNING_KEY="{value}"\n')
    seen = print_in_two_reads(watcher, bench, dshc, model, PRIVATE_KEY, cut)
    assert not any(line[:16] in seen or line[-16:] in seen for line in KEY_LINES)


@pytest.mark.parametrize("seed", range(3))
def test_the_folded_changes_equal_a_page(watcher, bench, model, seed):
    seeded = random.Random(seed)
    steps = [
        lambda n: call("write_file", path=f"{n}.txt", content=f"{n}\n"),
        lambda n: call("bash", command=f"echo {n} | tee -a log.txt; sleep .15; exit {n % 2}"),
        lambda n: call("read_file", path=f"missing-{n}"),
        lambda n: Reply(f"Looking {n}.", "hmm", [("list_dir", {"path": "./" * (n + 1)})] * 2),
    ]
    for turn in range(4):
        model.play(*(seeded.choice(steps)(3 * turn + n) for n in range(3)), f"Done {turn}.")
        bench.say(f"turn {turn}")
        assert watcher.catch_up() == bench.blocks()
        for line in seeded.choice([[], [f"/undo --turn {turn + 1}"], ["/rewind"]]):
            bench.say(line)
            assert watcher.catch_up() == bench.blocks()
    model.play(Reply("Half", end="stall"), "Whole.")
    bench.submit("last")
    watcher.until(lambda block: block.get("text") == "Half")
    bench.call("workbench cancel")
    bench.settle()
    bench.say("/retry")
    assert watcher.catch_up() == bench.blocks()


def test_a_stopped_command_keeps_its_output_for_the_person_and_the_model(watcher, bench, model):
    bench.call("workbench key", name="OTHER_KEY", value=STORED)
    script = f"echo $((6 * 7))th {STORED[:9]}''{STORED[9:]}; printf half$((1 + 1)); sleep 60"
    model.play(call("bash", command=script), "Seen.")
    bench.submit("go")
    watcher.running("42th")
    bench.call("workbench cancel")
    bench.settle()
    stopped = bench.until("call", state="stopped")
    assert stopped["tail"] == stopped["output"].strip() == "42th [REDACTED:OTHER_KEY]"
    assert watcher.catch_up() == bench.blocks()
    bench.say("and?")
    (result,) = model.results()
    assert "cancelled" in result and "42th [REDACTED" in result and "half2" not in result


def test_progress_lines_and_colours_read_as_on_a_terminal(watcher, bench):
    bench.submit(rf"!printf '1%%\r99%%\n\n\033[1;31mred\033[m\033[K \033[2J\n'; {WAIT}")
    live = watcher.running("red")["output"]
    bench.dshc.write("go", "")
    assert bench.until("call", state="done")["output"] == live
    assert live.startswith("99%\n\nred ") and live.endswith("[2J\n")
