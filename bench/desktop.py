#!/usr/bin/env python3
"""Times the window against the page in Chromium, by what reaches the screen of one Xvfb."""

import contextlib
import ctypes
import mmap
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from common import (
    DSHC,
    Bench,
    checking_server,
    percentile,
    print_table,
    temporary_bench,
    test_module,
)
from gateway import serving
from sessions import lengthen, record_session

WIDTH, HEIGHT, RUNS = 1440, 900, 7
CENTRE, COMPOSER = range(0, HEIGHT, 5), range(784, 800)  # rows of the screen
FIRST_SESSION = 150, 165
AS_IT_COMES: dict[str, str] = {}
WITH_GL = {"GSK_RENDERER": "gl"}
CHROMIUM = [
    *("chromium", "--no-first-run", "--disable-background-networking", "--disable-sync"),
    *("--disable-component-update", "--window-size=1360,860", "--window-position=40,20"),
    *("--password-store=basic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
    *["--no-sandbox"] * (os.geteuid() == 0),
]
Picture = dict[int, bytes]
Launch = Callable[[], contextlib.AbstractContextManager[list[int]]]

strict = checking_server()


class Screen:
    """Xvfb's pixels, and its keyboard and pointer."""

    def __init__(self, folder: Path) -> None:
        with (folder / "Xvfb_screen0").open("rb") as file:
            self.pixels = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        self.x, self.xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
        self.x.XOpenDisplay.restype = ctypes.c_void_p
        self.display = ctypes.c_void_p(self.x.XOpenDisplay(None))
        self.click(*FIRST_SESSION)  # the pointer is among the pixels, so it leaves the centre

    def row(self, y: int) -> bytes:
        """Its part between the side panes."""
        start = len(self.pixels) - (HEIGHT - y) * WIDTH * 4
        return self.pixels[start + 320 * 4 : start + 960 * 4]

    def look(self, rows: range) -> Picture:
        return {y: self.row(y) for y in rows}

    def shows(self, picture: Picture) -> bool:
        return all(self.row(y) == row for y, row in picture.items())

    def wait_ms(self, picture: Picture, started: float) -> float:
        with contextlib.suppress(TimeoutError):
            return wait_ms(partial(self.shows, picture), started)
        raise TimeoutError(
            f"these rows differ: {[y for y in picture if self.row(y) != picture[y]]}"
        )

    def settled(self) -> Picture:
        """What is shown in the end, without the rows in which a cursor blinks."""
        time.sleep(8)
        steady = self.look(CENTRE)
        for _ in range(15):
            time.sleep(0.1)
            steady = {y: row for y, row in steady.items() if self.row(y) == row}
        assert len(set(steady.values())) > 5, "nothing has been drawn"
        return steady

    def press(self, keysym: int) -> None:
        for is_down in 1, 0:
            code = self.x.XKeysymToKeycode(self.display, keysym) & 0xFF
            self.xtest.XTestFakeKeyEvent(self.display, code, is_down, 0)
        self.x.XFlush(self.display)

    def click(self, x: int, y: int) -> None:
        self.xtest.XTestFakeMotionEvent(self.display, 0, x, y, 0)
        for is_down in 1, 0:
            self.xtest.XTestFakeButtonEvent(self.display, 1, is_down, 0)
        self.x.XFlush(self.display)


def wait_ms(condition: Callable[[], bool], started: float) -> float:
    while not condition():
        if time.perf_counter() > started + 30:
            raise TimeoutError("the screen did not show it")
        time.sleep(0.001)
    return (time.perf_counter() - started) * 1000


@contextlib.contextmanager
def running(bench: Bench, env: dict[str, str], *argv: str | Path) -> Iterator[list[int]]:
    with subprocess.Popen(
        argv, cwd=bench.space, env=bench.env | env, stderr=subprocess.DEVNULL
    ) as child:
        try:
            yield [child.pid]
        finally:
            child.terminate()


@contextlib.contextmanager
def page(bench: Bench) -> Iterator[list[int]]:
    with serving(bench) as gateway, running(bench, {}, *CHROMIUM, f"--app={gateway.link}") as pids:
        yield [gateway.child.pid, *pids]


def with_children(pids: list[int]) -> list[int]:
    lists = (path for pid in pids for path in Path(f"/proc/{pid}/task").glob("*/children"))
    children = [int(word) for path in lists for word in path.read_text().split()]
    return pids + with_children(children) if children else pids


def total(pids: list[int], files: str, field: str) -> int:
    paths = (path for pid in with_children(pids) for path in Path(f"/proc/{pid}").glob(files))
    return sum(int(n) for path in paths for n in re.findall(rf"{field}:\s*(\d+)", path.read_text()))


def measure_start(screen: Screen, launch: Launch) -> list[float]:
    """The time until the centre looks as it will in the end; the memory; the wake-ups when idle."""
    empty = screen.look(CENTRE)
    with launch():
        time.sleep(4)  # a new home has no caches yet
    with launch() as pids:
        usable = screen.settled()
        memory = total(pids, "smaps_rollup", r"\nPss") / 1024
        subprocess.run(["xdotool", "getactivewindow", "windowminimize"], check=True)
        time.sleep(12)
        before = total(pids, "task/*/status", "ctxt_switches")
        time.sleep(5)
        wakeups = total(pids, "task/*/status", "ctxt_switches") - before
    times = []
    for _ in range(RUNS):
        screen.wait_ms(empty, time.perf_counter())
        time.sleep(0.5)
        started = time.perf_counter()
        with launch():
            times.append(screen.wait_ms(usable, started))
    return [statistics.median(times), memory, wakeups]


def measure_opening(screen: Screen, launch: Launch) -> float:
    """From a click on the session in the list. Each is the first of a new process."""
    with launch():
        usable = screen.settled()
        screen.click(*FIRST_SESSION)
        opened = screen.settled()
    assert not opened.items() <= usable.items(), "the click opened nothing"
    times = []
    for _ in range(RUNS):
        with launch():
            screen.wait_ms(usable, time.perf_counter())
            time.sleep(1)
            started = time.perf_counter()
            screen.click(*FIRST_SESSION)
            times.append(screen.wait_ms(opened, started))
    return statistics.median(times)


def measure_keys(screen: Screen, bench: Bench, launch: Launch) -> list[float]:
    def stream() -> Iterator[bytes]:
        words = "Some **words** of a reply, with `code` in them.\n\n- an item\n\n".split(" ")
        while True:
            for word in words:
                time.sleep(0.005)
                yield strict.event({"content": f"{word} "})

    times = []
    with strict.ModelServer() as server:
        bench.env["DEEPSEEK_BASE_URL"] = server.url
        server.play(strict.Raw(stream()))
        with launch():
            screen.settled()
            screen.press(ord("g"))
            screen.press(0xFF0D)  # Enter
            time.sleep(3)
            assert server.requests, "the message was not sent"
            for key in [ord("a"), ord("b"), 0xFF08, 0xFF08] * 40:  # and Backspace
                time.sleep(0.083)
                before, started = screen.look(COMPOSER), time.perf_counter()
                screen.press(key)
                times.append(wait_ms(lambda: not screen.shows(before), started))
    return [statistics.median(times), percentile(times, 0.99)]


def measure(screen: Screen, shared: dict[str, str], env: dict[str, str] | None) -> list[float]:
    """The window with these variables, or the page."""
    with temporary_bench() as bench:
        lengthen(record_session(bench), 100_000)
        bench.dshc("session", "list")
        bench.env.update(shared, DEEPSEEK_API_KEY=strict.KEY)
        if env is None:
            return measure_start(screen, partial(page, bench))
        launch = partial(running, bench, env, DSHC, "desktop")
        figures = measure_start(screen, launch)
        return [*figures, measure_opening(screen, launch), *measure_keys(screen, bench, launch)]


def main() -> None:
    sys.setswitchinterval(0.0005)  # or the model's thread here would hold up the clock
    names = [
        "From launch to usable, ms",
        "Memory, PSS of all processes, MB",
        "Wake-ups in 5 idle seconds, unfocused",
        "Opening 100,000 events, ms",
        "A key while a reply streams: median, ms",
        "A key while a reply streams: 99th percentile, ms",
    ]
    with temporary_bench() as host, test_module("display", "desktop").private_display(
        host.root
    ) as shared:
        screen = Screen(host.root)
        columns = [measure(screen, shared, env) for env in (AS_IT_COMES, WITH_GL)]
        columns.append(measure(screen, shared, None))
    rows = [[name, *(c[n] if n < len(c) else "" for c in columns)] for n, name in enumerate(names)]
    print_table(["", "Window", "Window, made to use OpenGL", "Page in Chromium"], rows)


if __name__ == "__main__":
    main()
