#!/usr/bin/env python3
"""Times HTTPS, reasoning, fragmented arguments, parallel calls and Ctrl-C."""

import json
import signal
import ssl
import subprocess
import time
from typing import Any

from common import DSHC, Bench, checking_server, median_ms, print_table, temporary_bench, time_ms

strict = checking_server()


def fragmented(count: int) -> Any:
    """One write_file call whose arguments come four bytes at a time."""
    text = json.dumps({"path": "new.txt", "content": "abc " * count})
    parts = [{"name": "write_file"}, *({"arguments": piece} for piece in strict.pieces(text, 4))]
    events = (strict.event({"tool_calls": [{"index": 0, "function": part}]}) for part in parts)
    return strict.Raw(b"".join([*events, strict.event(finish="tool_calls"), strict.DONE]))


def reads(count: int, together: bool) -> list[Any]:
    calls = [("read_file", {"path": f"{number}.txt"}) for number in range(count)]
    groups = [calls] if together else [[call] for call in calls]
    return [strict.Reply(calls=group).raw() for group in groups]


def measure(bench: Bench, replies: list[Any], tls: ssl.SSLContext | None = None) -> list[object]:
    def run() -> None:
        (bench.space / "new.txt").unlink(missing_ok=True)
        server.connections = 0
        server.play(*replies, "Done.")
        assert bench.dshc("run", "--yes", "go") == "Done.\n"

    with strict.ModelServer(tls) as server:
        bench.env.update(DEEPSEEK_BASE_URL=server.url, DEEPSEEK_API_KEY=strict.KEY)
        return [median_ms(run, 7), server.connections]


def cancel_ms(bench: Bench, reply: Any) -> float:
    """From Ctrl-C, half a second into a wait that has no end, until dshc has exited."""
    times = []
    with strict.ModelServer() as server:
        bench.env.update(DEEPSEEK_BASE_URL=server.url)
        for _ in range(7):
            server.play(reply)
            child = subprocess.Popen(
                [DSHC, "run", "--yes", "go"],
                cwd=bench.space,
                env=bench.env,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            times.append(time_ms(child.wait))
            assert child.returncode == 130
    return max(times)


def make_tls(bench: Bench) -> ssl.SSLContext:
    """Its certificate is trusted beside the system's authorities."""
    request = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=bench -addext subjectAltName=IP:127.0.0.1"
    )
    cert, key = bench.root / "cert.pem", bench.root / "key.pem"
    bench.run("openssl", *request.split(), "-out", cert, "-keyout", key)
    bench.settings("patch.yml", [{"id": "http", "set": {"ca_file": str(cert)}}])
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(cert, key)
    return tls


def main() -> None:
    with temporary_bench() as bench:
        tls = make_tls(bench)
        for number in range(50):
            (bench.space / f"{number}.txt").write_text(f"line of file {number}\n" * 100)
        echo = [("echo", {"text": "x"})]
        rows = [
            ["One reply", *measure(bench, [])],
            ["One reply, over HTTPS", *measure(bench, [], tls)],
            ["50 reads in turn", *measure(bench, reads(50, False))],
            ["50 reads in turn, over HTTPS", *measure(bench, reads(50, False), tls)],
            ["50 reads in one reply", *measure(bench, reads(50, True))],
        ]
        for count in 20_000, 200_000:
            thinking = strict.Reply(reasoning=["word "] * count, calls=echo).raw()
            rows.append([f"{count:,} reasoning deltas", *measure(bench, [thinking])])
            rows.append([f"{count:,} fragments of one call", *measure(bench, [fragmented(count)])])
        print_table(["A whole `dshc run`", "ms", "Connections"], rows)
        waits = {
            "the model": strict.Reply("So far", end="stall"),
            "a retry": strict.error(429, "later", **{"Retry-After": "20"}),
            "a command": strict.call("bash", command="sleep 60"),
        }
        rows = [[name, cancel_ms(bench, reply)] for name, reply in waits.items()]
        print_table(["Ctrl-C in a wait for", "Slowest of 7, ms"], rows)


if __name__ == "__main__":
    main()
