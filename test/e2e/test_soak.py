"""The gateway under reloads, cancels and reconnects. DSHC_SOAK_SECONDS makes it last."""

import os
import random
import re
import time
from pathlib import Path

from harness import SANITIZED, wait_for
from model_server import Reply, call, said, text_of

SECONDS = int(os.environ.get("DSHC_SOAK_SECONDS", 0))
WARM_UP, LEAST_ROUNDS, GROWTH_KB = 20, 60, 4096


def respond(request):
    last = request["messages"][-1]
    if last["role"] == "tool" or "You are a subagent" in text_of(request):
        return "Done. " * 200
    return {
        "stall": Reply("Thinking", end="stall"),
        "ask": call("bash", command="echo hello"),
        "delegate": call("subagent", description="part", prompt="do it"),
    }[said(request)]


def play_round(gateway, dshc, chance, number):
    client = gateway.connect()
    session = {"sessionId": client.ask("session-create", cwd=str(dshc.space))["sessionId"]}
    client.ask("subscribe", **session)
    kind = chance.choice(["stall", "ask", "delegate"])
    client.ask("message", text=kind, **session)
    dshc.write(
        "~/next.yml",
        [
            {"id": "goals", "set": {"max_rounds": number + 1}},
            {"id": "deepseek", "set": {"max_tokens": 5000 + number}},
        ]
        * (kind != "stall"),
    )
    (dshc.home / "next.yml").rename(dshc.home / "patch.yml")
    if kind == "stall":
        client.event("step/start")
        client.ask("session-cancel", **session)
    elif kind == "ask":
        client.close()
        client = gateway.connect()
        client.ask(
            "approval-response",
            approvalId=client.next("approval-requested")["approvalId"],
            outcome="allowed-once",
        )
    client.until(
        lambda f: f.get("event", {}).get("type") == "turn/end" and session.items() <= f.items()
    )
    client.ask("call", name="workbench state", **session)
    client.ask("history", **session)
    client.close()


def holdings(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    threads, memory = (
        int(re.search(rf"{key}:\s*(\d+)", status)[1]) for key in ("Threads", "VmRSS")
    )
    return threads, len(os.listdir(f"/proc/{pid}/fd")), memory


def test_memory_threads_and_descriptors_stay_flat(gateway, dshc, model):
    model.respond, chance, started = respond, random.Random(1), time.monotonic()
    for number in range(10**9):
        if number == WARM_UP:
            first = holdings(gateway.child.pid)
        if number > LEAST_ROUNDS and time.monotonic() - started > SECONDS:
            break
        play_round(gateway, dshc, chance, number)
        del model.requests[:], model.bodies[:], model.headers[:]
    wait_for(lambda: holdings(gateway.child.pid)[0] <= first[0], "the threads to end")
    wait_for(lambda: holdings(gateway.child.pid)[1] <= first[1] + 4, "the descriptors to close")
    last = holdings(gateway.child.pid)
    print(f"{number} rounds; threads, descriptors and KB: {first} then {last}")
    assert SANITIZED or last[2] < first[2] + GROWTH_KB
