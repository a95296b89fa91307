#!/usr/bin/env python3
"""Times the terminal workbench on a pseudo-terminal of 140 by 40."""

import contextlib
import fcntl
import itertools
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import sys
import termios
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from common import DSHC, Bench, checking_server, memory_mb, percentile, print_table, temporary_bench
from sessions import lengthen, multiply, record_session

PAGE_UP = b"\x1b[5~"
Figures = list[tuple[str, float]]

strict = checking_server()


class Screen:
    def __init__(self, bench: Bench, *args: str) -> None:
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
        env = {**bench.env, "TERM": "xterm-256color"}
        # They take turns: one that is erased and typed again within a frame is not drawn again.
        self.marks = itertools.cycle(("Ж".encode(), "Щ".encode()))
        self.started = time.perf_counter()
        self.child = subprocess.Popen(
            [DSHC, *args], cwd=bench.space, env=env, stdin=slave, stdout=slave
        )
        os.close(slave)

    def wait_for(self, text: bytes) -> float:
        """The milliseconds since the last key, or since the start."""
        seen = b""
        while text not in seen:
            assert select.select([self.master], [], [], 20)[0], seen
            seen = seen[-len(text) :] + os.read(self.master, 1 << 16)
        return (time.perf_counter() - self.started) * 1000

    def drain(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0 and select.select([self.master], [], [], left)[
            0
        ]:
            os.read(self.master, 1 << 16)

    def press(self, keys: bytes) -> None:
        self.started = time.perf_counter()
        os.write(self.master, keys)

    def echo_ms(self, before: bytes = b"") -> float:
        """How long until a typed character shows, when it comes behind some other key."""
        mark = next(self.marks)
        self.press(before + mark)
        taken = self.wait_for(mark)
        self.press(b"\x7f")
        self.drain(0.01)
        return taken

    def wakeups(self) -> int:
        statuses = Path(f"/proc/{self.child.pid}/task").glob("*/status")
        text = "".join(path.read_text() for path in statuses)
        return sum(map(int, re.findall(r"ctxt_switches:\s*(\d+)", text)))


@contextlib.contextmanager
def opened(bench: Bench, *args: str) -> Iterator[Screen]:
    screen = Screen(bench, *args)
    try:
        yield screen
    finally:
        screen.child.kill()
        screen.child.wait()
        os.close(screen.master)


def open_ms(bench: Bench, text: bytes, *args: str) -> float:
    times = []
    for _ in range(9):
        with opened(bench, *args) as screen:
            times.append(screen.wait_for(text))
    return statistics.median(times)


def measure_start(bench: Bench) -> Figures:
    multiply(record_session(bench), 1000)
    bench.dshc("session", "list")
    with opened(bench) as screen:
        screen.drain(1)
        before = screen.wakeups()
        screen.drain(5)
        idle = screen.wakeups() - before
    return [
        ("First frame with 1,000 sessions, ms", open_ms(bench, b"F1 keys")),
        ("Their list, ms", open_ms(bench, "…".encode())),
        ("Wake-ups in 5 idle seconds", idle),
    ]


def measure_long(bench: Bench) -> Figures:
    log = record_session(bench)
    lengthen(log, 100_000)
    bench.dshc("session", "list")
    with opened(bench, "--continue") as screen:
        screen.drain(1)
        opened_mb = memory_mb(screen.child.pid, "VmHWM")
        times = [screen.echo_ms(PAGE_UP) for _ in range(300)]
        peak = memory_mb(screen.child.pid, "VmHWM")
    return [
        ("Opening a 100,000-event session, ms", open_ms(bench, b"second sentence", "--continue")),
        ("Peak with it open, MB", opened_mb),
        ("A page up in it: 99th percentile, ms", percentile(times, 0.99)),
        ("Peak after 300 pages, MB", peak),
    ]


def measure_stream(bench: Bench) -> Figures:
    sys.setswitchinterval(0.0005)  # or the model's thread here would hold up the clock
    done = threading.Event()
    words = "Some **words** of a reply, with `code` in them.\n\n- an item\n\n".split(" ")
    burst = b"".join(strict.event({"content": f"{word} "}) for word in words)

    def flood() -> Iterator[bytes]:
        while not done.is_set():
            yield burst * 20

    with strict.ModelServer() as server:
        bench.env.update(DEEPSEEK_BASE_URL=server.url, DEEPSEEK_API_KEY=strict.KEY)
        bench.settings("model.json", {"max_reply_bytes": 1 << 28})
        server.play(strict.Raw(flood(), end="stall"))
        with opened(bench) as screen:
            screen.wait_for(b"F1 keys")
            screen.press(b"Go.\r")
            screen.wait_for(b"an item")
            times = [screen.echo_ms() for _ in range(200)]
            done.set()
    return [
        ("A key while a reply streams: median, ms", statistics.median(times)),
        ("A key while a reply streams: 99th percentile, ms", percentile(times, 0.99)),
    ]


if __name__ == "__main__":
    figures: Figures = []
    for measure in measure_start, measure_long, measure_stream:
        with temporary_bench() as fresh:
            figures += measure(fresh)
    print_table(["", "Figure"], figures)
