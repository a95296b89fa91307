"""Runs dshc as a user would, with a home, a space and an environment of its own."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DSHC_BUILD", SOURCE / "build"))
BINARY = BUILD / "bin/dshc"
FIXTURES = BUILD / "test/fixtures"
SANITIZED = bool(re.search(r"DSHC_SANITIZE:STRING=\w", (BUILD / "CMakeCache.txt").read_text()))
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|runtime error:")
TIMEOUT = 120 if SANITIZED else 60


def wait_for(condition, what="the condition"):
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + TIMEOUT / 2
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return result


class Dshc:
    def __init__(self, root):
        self.root = root
        self.user_home = root / "user"
        self.home = self.user_home / ".dshc"
        self.space = root / "space"
        self.user_home.mkdir()
        self.space.mkdir()
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.user_home),
            "LANG": "C.UTF-8",
            "G_SLICE": "always-malloc",
            "ASAN_OPTIONS": "verify_asan_link_order=0:intercept_tls_get_addr=0",
            "TSAN_OPTIONS": "atexit_sleep_ms=0:intercept_memmem=0",
            "DSHC_LSP_DETECT": "0",  # whatever language servers this machine has
            # A name that cannot resolve, so that no test can reach the public default.
            "DEEPSEEK_BASE_URL": "http://model.invalid",
        }
        self.prefix = []  # a command that runs dshc, such as nsenter
        self._children = []

    def write(self, path, content):
        """Writes text, bytes or JSON. A relative path is in the space; "~/" is dshc's home."""
        path = str(path)
        target = self.home / path[2:] if path.startswith("~/") else self.space / path
        target.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content, indent=2)
        target.write_bytes(content.encode() if isinstance(content, str) else content)
        return target

    def patch(self, *patches):
        """Adds patches to the home's own layer."""
        layer = self.home / "patch.yml"
        before = layer.read_text() if layer.exists() else ""
        self.write("~/patch.yml", before + "".join(f"- {json.dumps(p)}\n" for p in patches))

    def start(self, *args, env=None, cwd=None, **options):
        """Starts dshc in the background. It is killed at the end of the test."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        child = subprocess.Popen(
            [*self.prefix, BINARY, *map(str, args)],
            env={**self.env, **(env or {})},
            cwd=cwd or self.space,
            **{**pipes, "encoding": "utf-8", "errors": "replace", **options},
        )
        self._children.append(child)
        return child

    def finish(self, child, code=0, input=None):
        """Waits for it, and checks its exit code unless `code` is None."""
        out, err = child.communicate(input, timeout=TIMEOUT)
        assert not SANITIZER_REPORT.search(err or ""), err
        assert code in (None, child.returncode), f"exit {child.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(child.args, child.returncode, out, err)

    def __call__(self, *args, code=0, input=None, **options):
        if input is not None:
            options["stdin"] = subprocess.PIPE
        return self.finish(self.start(*args, **options), code, input)

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def call(self, tool, arguments, *flags, code=None, **options):
        """One `dshc call`: its {ok, value} or {ok, error}."""
        done = self("call", tool, json.dumps(arguments), *flags, code=code, **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def session(self):
        """The id of the newest session that is no subagent's."""
        headers = (json.loads(log.read_text().partition("\n")[0]) for log in self.logs())
        return [header["id"] for header in headers if not header["delegationDepth"]][-1]

    def log(self, session=None):
        return self.home / f"sessions/{session or self.session()}.jsonl"

    def command(self, *args, **options):
        """The result of a command in that session."""
        return self.json(*args, "--session", self.session(), **options)

    def logs(self):
        """The session logs, oldest first."""
        return sorted((self.home / "sessions").glob("*.jsonl"), key=lambda p: p.stat().st_mtime_ns)

    def events(self, *types, log=None):
        """The whole events of a log, by default the newest; of some types only, if given."""
        lines = (log or self.logs()[-1]).read_bytes().split(b"\n")[1:-1]
        return [event for event in map(json.loads, lines) if not types or event["type"] in types]

    def close(self):
        for child in self._children:
            if child.returncode is None:
                child.kill()
                child.communicate()
