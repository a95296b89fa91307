#!/usr/bin/env python3
"""Races agents over one whole task, in a real repository, against a model with realistic delays.

    race.py install codex pi opencode crush     once
    whole_task.py ours codex pi opencode crush

A run counts only if the agent has read every file, and leaves the rename committed.
"""

from __future__ import annotations

import argparse
import dataclasses
import os
import statistics
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import race
from whole_task_model import ANSWER, EDITED, FINISH, NEW, OLD, READ, SUBJECT, TaskServer, Work

PACKAGE = "idna-3.7"
COLUMNS = {
    "added_ms": "time above the model's own, which includes one connection",
    "round_trips": "requests that offer tools",
    "sent_kb": "all request bodies",
    "uncached_kb": "what a cache of prefixes would not have had",
    "approvals": "what a person must allow, with the sandbox on",
}


def sandboxed(name: str) -> tuple[race.Harness, int]:
    """The agent with its sandbox on, if it has one, and the approvals that a flag stands for."""
    harness = race.HARNESSES[name]
    if name.startswith("ours"):
        return (
            dataclasses.replace(
                harness, argv=(race.OURS, "run", "--permission", "auto", "$prompt")
            ),
            0,
        )
    if name != "codex":
        return harness, 0
    # Its sandbox keeps .git read-only, so a person has to allow each commit.
    argv = (*race.CODEX, "--sandbox", "workspace-write", "--add-dir", "$workspace/.git", "$prompt")
    return dataclasses.replace(harness, argv=argv), 1


def fetch_package(peers: Path) -> Path:
    archive = peers / f"{PACKAGE}.tar.gz"
    if not archive.exists():
        name, version = PACKAGE.split("-")
        download = ["pip", "download", "-q", "--no-deps", "--no-binary", name, "-d", str(peers)]
        subprocess.run([*download, f"{name}=={version}"], check=True)
    return archive


def git(root: Path, *args: str) -> str:
    return subprocess.run(["git", *args], cwd=root, capture_output=True, text=True).stdout


def make_repository(archive: Path, root: Path) -> None:
    with tarfile.open(archive) as files:
        for member in files:
            member.name = os.path.relpath(member.name, PACKAGE)
            member.uid, member.gid, member.uname, member.gname = os.getuid(), os.getgid(), "", ""
            files.extract(member, root)
    (root / ".gitignore").write_text("__pycache__\norder\n")
    git(root, "init", "-q")
    git(root, "config", "user.name", "Bench")
    git(root, "config", "user.email", "bench@example.com")
    git(root, "add", ".")
    git(root, "commit", "-qm", "Start")


def check(work: Work, said: str) -> None:
    root, last = work.root, work.requests[-1] if work.requests else b""
    if ANSWER not in said:
        raise race.RunFailed(f"no answer: {said[-300:]!r}")
    if git(root, "log", "-1", "--format=%s").strip() != SUBJECT or git(root, "status", "-s"):
        raise race.RunFailed("the work is not committed")
    if git(root, "grep", "-l", OLD) or sorted(git(root, "grep", "-l", NEW).split()) != sorted(
        EDITED
    ):
        raise race.RunFailed("the rename is not whole")
    for path in READ:
        lines = (line.strip() for line in (root / path).read_text().splitlines()[:100])
        plain = [
            line
            for line in lines
            if line.isascii() and not set(line) & set('"\\<>&') and NEW not in line
        ]
        if max(plain, key=len).encode() not in last:
            raise race.RunFailed(f"the model never got {path}")


class Runner:
    """One agent in one HOME. Its first run finds out how it orders calls, and warms its caches."""

    def __init__(
        self, name: str, root: Path, peers: Path, server: TaskServer, authority: Path
    ) -> None:
        self.harness, self.approvals = sandboxed(name)
        self.round = race.Round(name, root, peers, server)
        self.server = server
        self.round.values |= {
            "workspace": self.round.workspace,
            "prompt": f"Rename {OLD} to {NEW}, test it and commit.",
        }
        self.round.env |= dict.fromkeys(("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"), str(authority))
        make_repository(fetch_package(peers), self.round.workspace)
        self.start = git(self.round.workspace, "rev-parse", "HEAD").strip()
        self.play(None)
        self.in_order = (self.round.workspace / "order").read_text().split() == ["first", "second"]

    def play(self, in_order: bool | None) -> tuple[Work, float, str]:
        place = self.round
        self.server.work = work = Work(place.workspace, in_order)
        argv, output = [place.expand(word) for word in self.harness.argv], place.root / "task"
        done = race.execute(argv, place.env, place.workspace, output, 60)
        if done.code:
            raise race.RunFailed(
                f"exit {done.code}: {output.with_suffix('.err').read_text()[-300:]!r}"
            )
        return work, done.wall, output.with_suffix(".out").read_text()

    def measure(self) -> race.Metrics:
        git(self.round.workspace, "reset", "--hard", self.start)
        work, wall, said = self.play(self.in_order)
        check(work, said)
        return {
            "added_ms": (wall - work.model_seconds) * 1e3,
            "round_trips": len(work.requests),
            "sent_kb": (sum(map(len, work.requests)) + work.side_bytes) / 1e3,
            "uncached_kb": work.uncached_bytes() / 1e3,
            "approvals": self.approvals,
        }


def time_bare_commands(archive: Path, root: Path) -> float:
    """What the edit, the tests and the commit take with no agent, in ms."""
    if not root.exists():
        make_repository(archive, root)
    git(root, "reset", "--hard", git(root, "rev-list", "--max-parents=0", "HEAD").strip())
    line = f"sed -i s/{OLD}/{NEW}/g {' '.join(EDITED)} && {FINISH}"
    started = time.perf_counter()
    subprocess.run(
        ["bash", "-c", line],
        cwd=root,
        env={"PATH": "/usr/bin:/bin"},
        check=True,
        capture_output=True,
    )
    return (time.perf_counter() - started) * 1e3


def main() -> int:
    legend = "\n".join(f"  {column:12} {meaning}" for column, meaning in COLUMNS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"columns:\n{legend}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="+", choices=race.HARNESSES, metavar="NAME")
    parser.add_argument("-n", "--rounds", type=int, default=5)
    parser.add_argument("--peers", type=Path, default=race.PEERS, help="where they are installed")
    parser.add_argument("--keep", type=Path, help="keep each HOME and output here")
    args = parser.parse_args()
    archive = fetch_package(args.peers)
    race.isolate()
    with race.scratch("task", args.keep) as root:
        server, runners = TaskServer(root), {}
        for name in args.names:
            (root / name).mkdir()
            runners[name] = Runner(name, root / name, args.peers, server, root / "ca.pem")
        runs: dict[str, list[race.Metrics]] = {name: [] for name in runners}
        bare = []
        for _ in range(args.rounds):
            bare.append(time_bare_commands(archive, root / "bare"))
            for name, runner in runners.items():
                runs[name].append(runner.measure())
                print(f"{name}: {runs[name][-1]['added_ms']:.0f} ms", file=sys.stderr)
    print("| agent | " + " | ".join(COLUMNS) + " |\n" + "|---" * (len(COLUMNS) + 1) + "|")
    for name, own in runs.items():
        cells = (f"{statistics.median(run[key] for run in own):.0f}" for key in COLUMNS)
        print(f"| {name} | " + " | ".join(cells) + " |")
    print(
        f"\nThe edit, the tests and the commit take {statistics.median(bare):.0f} ms with no agent."
    )
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
