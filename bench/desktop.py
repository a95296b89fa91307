#!/usr/bin/env python3
"""Times the window against the page in Chromium, by what reaches the screen of one Xvfb."""

import argparse
import contextlib
import ctypes
import mmap
import os
import random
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

WIDTH, HEIGHT, RUNS = 1440, 900, 5
ALIKE = 0.9  # of the rows: a cursor, a scroll bar or a clock may differ in the rest
STEADY_SECONDS = 1.5  # longer than a cursor's blink
FEWEST_ROWS = 20  # a blank window with a title has fewer different ones
QUIET_SECONDS = 5
CENTRE, COMPOSER = range(0, HEIGHT, 3), range(784, 800)  # rows of the screen
FIRST_SESSION = 150, 165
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
        self.empty = self.look(CENTRE)

    def row(self, y: int) -> bytes:
        """Its part between the side panes."""
        start = len(self.pixels) - (HEIGHT - y) * WIDTH * 4
        return self.pixels[start + 320 * 4 : start + 960 * 4]

    def look(self, rows: range) -> Picture:
        return {y: self.row(y) for y in rows}

    def shows(self, picture: Picture, share: float = ALIKE) -> bool:
        return sum(self.row(y) == row for y, row in picture.items()) >= share * len(picture)

    def wait_ms(self, picture: Picture, started: float) -> float:
        return wait_ms(partial(self.shows, picture), started)

    def settled(self, before: Picture) -> Picture:
        """The rows that have changed once all is drawn. Of those that are alike, one stands for
        all, so that a bare background does not pass for the whole."""
        deadline = time.perf_counter() + 60
        steady, since = self.look(CENTRE), time.perf_counter()
        while time.perf_counter() < deadline:
            time.sleep(0.05)
            steady = {y: row for y, row in steady.items() if self.row(y) == row}
            places = {row: y for y, row in steady.items() if row != before.get(y)}
            if len(steady) < ALIKE * len(CENTRE) or len(places) < FEWEST_ROWS:
                steady, since = self.look(CENTRE), time.perf_counter()
            elif time.perf_counter() > since + STEADY_SECONDS:
                return {y: row for row, y in places.items()}
        raise TimeoutError("nothing has been drawn, or it does not come to rest")

    @contextlib.contextmanager
    def showing(self, launch: Launch) -> Iterator[list[int]]:
        """Runs it, and afterwards waits until its window has gone."""
        with launch() as pids:
            yield pids
        self.wait_ms(self.empty, time.perf_counter())
        time.sleep(0.2)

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
        if time.perf_counter() > started + 15:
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


def read_all(pid: int, files: str) -> Iterator[tuple[Path, str]]:
    """A thread or a process can end while it is read."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        for path in list(Path(f"/proc/{pid}").glob(files)):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                yield path, path.read_text()


def with_children(pids: list[int]) -> list[int]:
    lists = (text for pid in pids for _, text in read_all(pid, "task/*/children"))
    children = [int(word) for text in lists for word in text.split()]
    return pids + with_children(children) if children else pids


def figures(pids: list[int], files: str, field: str) -> dict[Path, int]:
    """The sum of that field in each such file of these processes and their children."""
    texts = {path: text for pid in with_children(pids) for path, text in read_all(pid, files)}
    return {
        path: sum(map(int, re.findall(rf"{field}:\s*(\d+)", text))) for path, text in texts.items()
    }


def median_of(once: Callable[[], float]) -> float:
    """A run whose picture never comes is made again, and reported."""
    times: list[float] = []
    for _ in range(RUNS + 2):
        try:
            times.append(once())
        except TimeoutError:
            print("one run never showed the expected picture, and is left out", file=sys.stderr)
        if len(times) == RUNS:
            return statistics.median(times)
    raise TimeoutError("three runs never showed the expected picture")


def count_wakeups(pids: list[int]) -> int:
    """By thread, so that one which ends meanwhile does not take its count out of the sum."""

    def switches() -> dict[Path, int]:
        return figures(pids, "task/*/status", "ctxt_switches")

    subprocess.run(["xdotool", "getactivewindow", "windowminimize"], check=True)
    time.sleep(QUIET_SECONDS)
    before = switches()
    time.sleep(5)
    after = switches()
    ended = len(before.keys() - after.keys())
    return ended + sum(count - before.get(thread, 0) for thread, count in after.items())


def measure_start(screen: Screen, launch: Launch) -> list[float]:
    """The time until the centre looks as it will in the end; the memory; the wake-ups when idle."""
    with screen.showing(launch):
        screen.settled(screen.empty)  # a new home has no caches yet
    with screen.showing(launch) as pids:
        usable = screen.settled(screen.empty)
        memory = sum(figures(pids, "smaps_rollup", r"\nPss").values()) / 1024
        wakeups = count_wakeups(pids)

    def once() -> float:
        started = time.perf_counter()
        with screen.showing(launch):
            return screen.wait_ms(usable, started)

    return [median_of(once), memory, wakeups]


def measure_opening(screen: Screen, launch: Launch) -> float:
    """From a click on the session in the list. Each is the first of a new process."""
    with screen.showing(launch):
        usable = screen.settled(screen.empty)
        before = screen.look(CENTRE)
        screen.click(*FIRST_SESSION)
        opened = screen.settled(before)

    def once() -> float:
        with screen.showing(launch):
            screen.wait_ms(usable, time.perf_counter())
            time.sleep(1)  # for the list
            started = time.perf_counter()
            screen.click(*FIRST_SESSION)
            return screen.wait_ms(opened, started)

    return median_of(once)


def measure_keys(screen: Screen, bench: Bench, launch: Launch) -> list[float]:
    def stream() -> Iterator[bytes]:
        words = "Some **words** of a reply, with `code` in them.\n\n- an item\n\n".split(" ")
        while True:
            for word in words:
                time.sleep(0.005)
                yield strict.event({"content": f"{word} "})

    times = []
    pauses = random.Random(1)  # a fixed pause would put every key at the same point of a frame
    with strict.ModelServer() as server:
        bench.env["DEEPSEEK_BASE_URL"] = server.url
        server.play(strict.Raw(stream()))
        with screen.showing(launch):
            screen.settled(screen.empty)
            screen.press(ord("g"))
            screen.press(0xFF0D)  # Enter
            wait_ms(lambda: bool(server.requests), time.perf_counter())
            time.sleep(2)  # until the reply fills the window
            for key in [ord("a"), ord("b"), 0xFF08, 0xFF08] * 25:  # and Backspace
                time.sleep(pauses.uniform(0.05, 0.117))
                before, started = screen.look(COMPOSER), time.perf_counter()
                screen.press(key)
                times.append(wait_ms(lambda: not screen.shows(before, 1), started))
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
        start = measure_start(screen, launch)
        return [*start, measure_opening(screen, launch), *measure_keys(screen, bench, launch)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opengl", action="store_true", help="also make the window use OpenGL")
    kinds: dict[str, dict[str, str] | None] = {"Window": {}, "Page in Chromium": None}
    if parser.parse_args().opengl:
        kinds["Window, made to use OpenGL"] = {"GSK_RENDERER": "gl"}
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
        columns = [measure(screen, shared, env) for env in kinds.values()]
    rows = [[name, *(c[n] if n < len(c) else "" for c in columns)] for n, name in enumerate(names)]
    print_table(["", *kinds], rows)


if __name__ == "__main__":
    main()
