#!/usr/bin/env python3
"""Races agent harnesses against a scripted model and reports time, memory and log size.

    race.py install [NAME...]            install the peers at pinned versions
    race.py run ours dsh                 race them; $DSHC names our binary

Linux only. Everything runs in a fresh network namespace that has only loopback, with a
throw-away HOME and a clean environment. A run counts only if the harness exits 0,
prints the whole answer and sent every file's text to the model.
"""

from __future__ import annotations

import argparse
import contextlib
import ctypes
import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from string import Template

from model_server import ModelServer, Script

Metrics = dict[str, float]


@dataclass(frozen=True)
class Harness:
    """Strings may use $dir (install directory), $home, $url (the model) and $prompt."""

    argv: Sequence[str]
    resume_argv: Sequence[str] = ()  # continues the latest session; empty if it cannot
    env: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)  # path under HOME -> content
    sessions: str = ""  # glob under HOME for the files that hold its sessions
    npm: Sequence[str] = ()
    conda: Sequence[str] = ()


MODEL = "deepseek-v4-flash"
CONTEXT = 1_000_000  # large enough that steps-500 never compacts
NODE = "nodejs=24.16.0"  # runs dsh and pi

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PEERS = Path(os.environ.get("RACE_PEERS", CACHE / "dsh-race")).resolve()
DSHC = os.environ.get("DSHC", "build/bin/dshc")
OURS = os.path.abspath(shutil.which(DSHC) or DSHC)
FLOOR = (sys.executable, "-IS", str(Path(__file__).resolve().with_name("floor_client.py")), "$url")
PI = ("$dir/node_modules/.bin/pi", "--provider", "bench", "--model", MODEL, "--print")
# The native binaries, without their npm launchers.
CODEX = (
    "$dir/node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex",
    "exec",
    "--skip-git-repo-check",
)
OPENCODE = ("$dir/node_modules/opencode-linux-x64/bin/opencode", "run")
DEEPSEEK_ENV = {"DEEPSEEK_API_KEY": "bench", "DEEPSEEK_BASE_URL": "$url"}

# npm does not finish resolving dsh's peer dependencies, so they are listed by hand; and
# dsh does not boot on the newest Cordis that its version ranges allow.
CORDIS_PACKAGES = """cordis@4.0.1 cordis-plugin-group@1.0.1 cordis-plugin-hmr@1.0.16
    cordis-plugin-include@1.0.6 cordis-plugin-loader@1.0.2 cordis-plugin-timer@1.1.3""".split()
DSH_PACKAGES = """dsh dsh-anonymous-user-id dsh-atomic-write dsh-bash-local dsh-code-runtime
    dsh-compaction dsh-fs dsh-invariants dsh-output-retention dsh-sandbox dsh-scope
    dsh-session-telemetry dsh-session-title-llm dsh-shell dsh-spill
    dsh-subagent-in-process-driver dsh-timeout dsh-workflow""".split()

HARNESSES = {
    "ours": Harness(
        argv=(OURS, "run", "--yes", "$prompt"),
        resume_argv=(OURS, "run", "--continue", "--yes", "$prompt"),
        env={**DEEPSEEK_ENV, "DSHC_HOME": "$home/.dshc"},
        sessions=".dshc/**/*",
    ),
    "ours-enterprise": Harness(
        argv=(OURS, "run", "--yes", "$prompt"),
        resume_argv=(OURS, "run", "--continue", "--yes", "$prompt"),
        env={**DEEPSEEK_ENV, "DSHC_HOME": "$home/.dshc", "DSHC_PROFILE": "enterprise"},
        sessions=".dshc/**/*",
    ),
    "floor": Harness(argv=FLOOR, resume_argv=(*FLOOR, "--continue")),
    "dsh": Harness(
        npm=(
            *(f"@deepseek-ai/{name}@0.1.0-rc.8" for name in DSH_PACKAGES),
            *(f"@deepseek-ai/{package}" for package in CORDIS_PACKAGES),
        ),
        argv=("$dir/node_modules/.bin/dsh", "--profile", "headless", "$prompt"),
        env={**DEEPSEEK_ENV, "DSH_HOME": "$home/.dsh", "DSH_TELEMETRY_DISABLED": "1"},
        sessions=".dsh/sessions/**/*",
    ),
    "codex": Harness(
        npm=("@openai/codex@0.177.4",),
        argv=(*CODEX, "$prompt"),
        resume_argv=(*CODEX, "resume", "--last", "$prompt"),
        files={
            ".codex/config.toml": f"""
            model = "{MODEL}"
            model_provider = "bench"
            model_context_window = {CONTEXT}
            sandbox_mode = "danger-full-access"  # it reads with `cat`; do not time its sandbox
            approval_policy = "never"
            web_search = "disabled"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            otel.metrics_exporter = "none"
            features = {{ plugins = false, apps = false }}
            model_providers.bench = {{ name = "bench", base_url = "$url", wire_api = "responses" }}
        """
        },
        sessions=".codex/sessions/**/*",
    ),
    "pi": Harness(
        npm=("@earendil-works/pi-coding-agent@1.11.0",),
        argv=(*PI, "$prompt"),
        resume_argv=(*PI, "--continue", "$prompt"),
        env={"PI_OFFLINE": "1", "PI_TELEMETRY": "0"},
        files={
            ".pi/agent/models.json": json.dumps(
                {
                    "providers": {
                        "bench": {
                            "baseUrl": "$url",
                            "api": "openai-completions",
                            "apiKey": "bench",
                            "models": [{"id": MODEL, "contextWindow": CONTEXT}],
                        }
                    }
                }
            )
        },
        sessions=".pi/agent/sessions/**/*",
    ),
    "opencode": Harness(
        npm=("opencode-ai@1.19.5",),
        argv=(*OPENCODE, "$prompt"),
        resume_argv=(*OPENCODE, "--continue", "$prompt"),
        env={
            "OPENCODE_PURE": "1",
            "npm_config_offline": "true",
            **{
                f"OPENCODE_DISABLE_{feature}": "1"
                for feature in (
                    "AUTOUPDATE",
                    "MODELS_FETCH",
                    "DEFAULT_PLUGINS",
                    "LSP_DOWNLOAD",
                    "AUTOCOMPACT",
                    "PRUNE",
                )
            },
        },
        files={
            ".config/opencode/opencode.json": json.dumps(
                {
                    "model": f"bench/{MODEL}",
                    "share": "disabled",
                    "enabled_providers": ["bench"],
                    "provider": {
                        "bench": {
                            "npm": "@ai-sdk/openai-compatible",
                            "options": {"baseURL": "$url", "apiKey": "bench"},
                            "models": {MODEL: {"limit": {"context": CONTEXT, "output": 200_000}}},
                        }
                    },
                }
            ),
            # Without these it tries to install its plugin SDK at every start.
            ".config/opencode/node_modules/.keep": "",
            ".config/opencode/package-lock.json": json.dumps(
                {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
            ),
        },
        sessions=".local/share/opencode/opencode.db*",
    ),
    "crush": Harness(
        conda=("crush=0.46.1",),  # its npm package only downloads a binary from elsewhere
        argv=("$dir/bin/crush", "run", "--quiet", "$prompt"),
        env={
            "CRUSH_DISABLE_METRICS": "1",
            "CRUSH_DISABLE_PROVIDER_AUTO_UPDATE": "1",
            "HTTPS_PROXY": "$url",
        },  # its update check has no switch; keep it on loopback
        files={
            ".config/crush/crush.json": json.dumps(
                {
                    "options": {
                        "data_directory": "$home/.crush",
                        "disable_default_providers": True,
                        "disable_auto_summarize": True,
                    },
                    "models": {
                        size: {"provider": "bench", "model": MODEL} for size in ("large", "small")
                    },
                    "providers": {
                        "bench": {
                            "type": "openai-compat",
                            "base_url": "$url",
                            "api_key": "bench",
                            "models": [
                                {
                                    "id": MODEL,
                                    "name": MODEL,
                                    "context_window": CONTEXT,
                                    "default_max_tokens": 200_000,
                                }
                            ],
                        }
                    },
                }
            )
        },
        sessions=".crush/crush.db*",
    ),
}


@dataclass(frozen=True)
class Scenario:
    steps: int = 0
    chunks: int = 1
    resumes: str = ""


# Each round plays these in order in one new HOME. `first-run` is `hello` with an empty
# HOME; it always runs, so that no other scenario pays for one-time set-up.
SCENARIOS = {
    "first-run": Scenario(),
    "hello": Scenario(),
    "steps-50": Scenario(steps=50),
    "steps-500": Scenario(steps=500),
    "resume": Scenario(resumes="steps-500"),
    "stream": Scenario(chunks=50_000),
}

COLUMNS = {
    "wall_ms": "spawn to exit",
    "cpu_ms": "user + system, the whole process tree",
    "rss_mb": "peak resident memory of the largest process",
    "ready_ms": "spawn to the start of the first agent request",
    "early_step_ms": "median time between requests, first 25 steps",
    "late_step_ms": "the same, last 25 steps",
    "request_kb": "size of the last request",
    "log_kb": "growth of the session store",
}
STEP_WINDOW = 25

# A process inherits its parent's peak RSS, which would hide a small harness behind
# Python's. So a shell forks it and exits; it waits for our signal, and we adopt it.
LAUNCHER = 'exec 3<&0; o=$1; shift; (read _ <&3; exec "$@" 3<&- >"$o.out" 2>"$o.err") & echo $!'
PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Exit:
    code: int
    started: float
    wall: float
    cpu: float
    rss_bytes: int


class RunFailed(Exception):
    """The harness did not do a scenario's work."""


def execute(
    argv: Sequence[str], env: Mapping[str, str], cwd: Path, output: Path, timeout: float
) -> Exit:
    """Runs `argv` to its end, writing `output`.out and `output`.err."""
    with subprocess.Popen(
        ["/bin/sh", "-c", LAUNCHER, "sh", output, *argv],
        env=env,
        cwd=cwd,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        start_new_session=True,
    ) as shell:
        assert shell.stdin and shell.stdout
        pid = int(shell.stdout.readline())
        shell.wait()

        def kill_group() -> None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)

        watchdog = threading.Timer(timeout, kill_group)
        watchdog.start()
        try:
            started = time.perf_counter()
            shell.stdin.write(b"\n")
            _, status, usage = os.wait4(pid, 0)
            wall = time.perf_counter() - started
        finally:
            watchdog.cancel()
            kill_group()
    usages = [usage]
    with contextlib.suppress(ChildProcessError):  # descendants that it did not wait for
        while (orphan := os.wait4(-1, os.WNOHANG))[0]:
            usages.append(orphan[2])
    return Exit(
        os.waitstatus_to_exitcode(status),
        started,
        wall,
        cpu=sum(u.ru_utime + u.ru_stime for u in usages),
        rss_bytes=1024 * max(u.ru_maxrss for u in usages),
    )


def file_bytes(root: Path, pattern: str) -> int:
    return sum(p.stat().st_size for p in root.glob(pattern) if p.is_file() and not p.is_symlink())


class Round:
    """One harness in one throw-away HOME and workspace."""

    def __init__(self, name: str, root: Path, peers: Path, server: ModelServer) -> None:
        self.harness = HARNESSES[name]
        self.root, self.home, self.workspace = root, root / "home", root / "workspace"
        self.server = server
        self.scripts: dict[str, Script] = {}
        self.values = {
            "dir": peers / name,
            "home": self.home,
            "url": server.url,
            "prompt": "Read the files, then answer.",
        }
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(root / "tmp"),
            "LANG": "C.UTF-8",
            "PATH": f"{peers}/node/bin:/usr/bin:/bin",
            **{key: self.expand(value) for key, value in self.harness.env.items()},
        }
        for directory in (self.home, self.workspace, root / "tmp"):
            directory.mkdir()
        for path, content in self.harness.files.items():
            (self.home / path).parent.mkdir(parents=True, exist_ok=True)
            (self.home / path).write_text(self.expand(content))

    def expand(self, text: str) -> str:
        return Template(text).safe_substitute(self.values)

    def session_bytes(self) -> int:
        return file_bytes(self.home, self.harness.sessions) if self.harness.sessions else 0

    def play(self, name: str, timeout: float) -> Metrics:
        scenario = SCENARIOS[name]
        resumes = self.scripts.get(scenario.resumes)
        if scenario.resumes and not resumes:
            raise RunFailed(f"needs {scenario.resumes}")
        self.server.script = script = Script(
            self.workspace, scenario.steps, scenario.chunks, resumes
        )
        argv = self.harness.resume_argv if resumes else self.harness.argv
        logged, output = self.session_bytes(), self.root / name
        done = execute(
            [self.expand(arg) for arg in argv], self.env, self.workspace, output, timeout
        )
        trace, problems = script.trace, script.problems()
        output.with_suffix(".request.json").write_bytes(trace.last_request)
        if done.wall >= timeout:
            problems.insert(0, f"stopped after {timeout:.0f} s")
        elif done.code:
            stderr = output.with_suffix(".err").read_text(errors="replace").strip()
            problems.append(f"exit {done.code}: {stderr[-200:]!r}")
        elif script.answer.encode() not in output.with_suffix(".out").read_bytes():
            problems.append("the answer is not on stdout")
        if problems:
            raise RunFailed("; ".join(problems))
        self.scripts[name] = script
        metrics = {
            "wall_ms": done.wall * 1e3,
            "cpu_ms": done.cpu * 1e3,
            "rss_mb": done.rss_bytes / 1e6,
            "ready_ms": (trace.arrivals[0] - done.started) * 1e3,
            "request_kb": len(trace.last_request) / 1e3,
            "log_kb": (self.session_bytes() - logged) / 1e3,
            "side_requests": trace.side_requests,
        }
        if gaps := [(b - a) * 1e3 for a, b in pairwise(trace.arrivals)]:
            metrics["early_step_ms"] = statistics.median(gaps[:STEP_WINDOW])
            metrics["late_step_ms"] = statistics.median(gaps[-STEP_WINDOW:])
        return metrics


@dataclass
class Result:
    runs: list[Metrics] = field(default_factory=list)
    error: str = ""

    def median(self) -> Metrics:
        keys = self.runs[0] if self.runs and not self.error else ()
        return {key: statistics.median(run[key] for run in self.runs) for key in keys}


@contextlib.contextmanager
def scratch(name: str, keep: Path | None) -> Iterator[Path]:
    root = Path(tempfile.mkdtemp(prefix=f"race-{name}-", dir=keep)).resolve()
    try:
        yield root
    finally:
        if not keep:
            shutil.rmtree(root, ignore_errors=True)


def isolate() -> None:
    """Restarts this program in a network namespace of its own, unless that was done."""
    namespace = os.readlink("/proc/self/ns/net")
    if os.environ.get("RACE_OUTER_NETNS", namespace) == namespace:
        flags = "-n" if os.geteuid() == 0 else "-rn"
        os.execvpe(
            "unshare",
            [
                "unshare",
                flags,
                "sh",
                "-c",
                'ip link set lo up && exec "$@"',
                "sh",
                sys.executable,
                *sys.argv,
            ],
            {**os.environ, "RACE_OUTER_NETNS": namespace},
        )
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        sys.exit("cannot adopt child processes")


def race(args: argparse.Namespace) -> dict[tuple[str, str], Result]:
    """Harnesses take turns within each round, so that load hits them alike."""
    wanted = {"first-run", *args.scenarios, *(SCENARIOS[s].resumes for s in args.scenarios)}
    results = {
        (scenario, name): Result()
        for scenario, spec in SCENARIOS.items()
        if scenario in wanted
        for name in args.names
        if HARNESSES[name].resume_argv or not spec.resumes
    }
    server = ModelServer()
    for name in args.names * args.rounds:
        with scratch(name, args.keep) as root:
            current = Round(name, root, args.peers, server)
            for (scenario, owner), result in results.items():
                if owner != name or result.error:
                    continue
                try:
                    result.runs.append(current.play(scenario, args.timeout))
                except RunFailed as failure:
                    result.error = str(failure)
                outcome = result.error or f"{result.runs[-1]['wall_ms']:.0f} ms"
                print(f"{name} {scenario}: {outcome}", file=sys.stderr)
    return results


def table(results: Mapping[tuple[str, str], Result]) -> str:
    """Medians as a Markdown table, then the failures."""

    def cell(value: float | None) -> str:
        return "-" if value is None else f"{value:.0f}" if value >= 100 else f"{value:.3g}"

    rows = [["scenario", "harness", *COLUMNS]]
    rows += [
        [*key, *(cell(result.median().get(column)) for column in COLUMNS)]
        for key, result in results.items()
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = ["| " + " | ".join(map(str.rjust, row, widths)) + " |" for row in rows]
    failures = [
        f"\nFAILED {name} {scenario}: {result.error}"
        for (scenario, name), result in results.items()
        if result.error
    ]
    return "\n".join(lines + failures)


def run(args: argparse.Namespace) -> int:
    isolate()
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)
    results = race(args)
    print(table(results))
    report = [
        {"scenario": scenario, "harness": name, "median": result.median(), **vars(result)}
        for (scenario, name), result in results.items()
    ]
    args.json.write_text(json.dumps(report, indent=1) + "\n")
    return 1 if any(result.error for result in results.values()) else 0


def install(args: argparse.Namespace) -> int:
    def conda(name: str, packages: Sequence[str]) -> None:
        if not (args.peers / name).exists():
            subprocess.run(
                [
                    "micromamba",
                    "create",
                    "-qy",
                    "-c",
                    "conda-forge",
                    "-p",
                    args.peers / name,
                    *packages,
                ],
                check=True,
            )

    if shutil.which("micromamba"):
        conda("node", [NODE])
    else:
        print("no micromamba: skipping crush; dsh needs Node 22.19+ in /usr/bin", file=sys.stderr)
    for name in args.names:
        harness, target = HARNESSES[name], args.peers / name
        if harness.npm:
            subprocess.run(
                [
                    "npm",
                    "install",
                    "--prefix",
                    target,
                    "--legacy-peer-deps",
                    "--ignore-scripts",
                    "--no-audit",
                    "--no-fund",
                    *harness.npm,
                ],
                check=True,
            )
        if harness.conda and shutil.which("micromamba"):
            conda(name, harness.conda)
        if target.exists():
            print(f"{name}: {file_bytes(target, '**/*') / 1e6:.0f} MB in {target}")
    return 0


def main() -> int:
    legend = "\n".join(f"  {column:14} {meaning}" for column, meaning in COLUMNS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"columns:\n{legend}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(required=True, metavar="{install,run}")
    installer, runner = commands.add_parser("install"), commands.add_parser("run")
    for command, action in ((installer, install), (runner, run)):
        command.set_defaults(action=action)
        command.add_argument(
            "names",
            nargs="*",
            metavar="NAME",
            default=list(HARNESSES),
            help=f"any of: {' '.join(HARNESSES)} (default: all)",
        )
        command.add_argument(
            "--peers",
            type=lambda path: Path(path).resolve(),
            default=PEERS,
            help="install directory (default: $RACE_PEERS or %(default)s)",
        )
    runner.add_argument("-s", "--scenarios", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    runner.add_argument("-n", "--rounds", type=int, default=3)
    runner.add_argument("--timeout", type=float, default=300, help="seconds for each run")
    runner.add_argument("--json", type=Path, default=Path("race.json"), help="report to write")
    runner.add_argument("--keep", type=Path, help="keep each HOME, output and last request here")
    args = parser.parse_args()
    if unknown := set(args.names) - set(HARNESSES):
        parser.error(f"unknown harness: {' '.join(sorted(unknown))}")
    return int(args.action(args))


if __name__ == "__main__":
    raise SystemExit(main())
