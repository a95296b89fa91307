"""A Local checkout and its worktrees, for tests of delivery."""

import dataclasses
import json
import os
import shutil
import stat
import struct
import subprocess
from pathlib import Path

import pytest
from harness import FIXTURES

LINES = "".join(f"line {n}\n" for n in range(1, 31))
FILES = {"a.txt": LINES, "b.txt": LINES.upper(), "c.txt": "c\n", "dir/d.txt": "d\n"}
DATE = "2020-01-01T00:00:00Z"
GIT_CONFIG = """
[user]
name = Test
email = test@example.invalid
[init]
defaultBranch = main
templateDir =
[protocol "file"]
allow = always
"""


def edited(**lines):
    """LINES, with `l3="x"` in place of line 3."""
    return "".join(lines.get(f"l{n}", f"line {n}") + "\n" for n in range(1, 31))


class Checkout:
    def __init__(self, dshc, path):
        self.dshc, self.path = dshc, Path(path)

    def __truediv__(self, name):
        return self.path / name

    def git(self, *args, code=0, input=None):
        done = subprocess.run(
            ["git", *map(str, args)],
            cwd=self.path,
            env={**self.dshc.env, "GIT_OPTIONAL_LOCKS": "0"},
            input=input,
            capture_output=True,
        )
        assert code in (None, done.returncode), done.stdout + done.stderr
        return os.fsdecode(done.stdout).removesuffix("\n")

    def write(self, files):
        """Each value is text, bytes, a Path to link to, or None to remove what is there."""
        for name, content in files.items():
            path = self / name
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            elif content is None or isinstance(content, Path) or path.is_symlink():
                path.unlink(missing_ok=True)
            if isinstance(content, Path):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.symlink_to(content)
            elif content is not None:
                self.dshc.write(path, content)
        return self

    def script(self, name, body):
        self.write({name: f"#!/bin/sh\n{body}\n"})
        (self / name).chmod(0o755)

    def stage(self, files):
        self.write(files).git("--literal-pathspecs", "add", "-Af", "--", *files)

    def commit(self, files):
        self.stage(files)
        self.git("--literal-pathspecs", "commit", "-qm", "commit", "--", *files)

    def read(self, name):
        return (self / name).read_bytes().decode()

    def head(self):
        return self.git("rev-parse", "HEAD")

    def status(self):
        listing = self.git("status", "--porcelain", "-z", "-uall", "--no-renames")
        return {entry[3:]: entry[:2] for entry in listing.split("\0") if entry}

    def committed(self):
        """The paths that the last commit changed."""
        listing = self.git("diff", "-z", "--name-only", "--no-renames", "HEAD^", "HEAD")
        return set(listing.split("\0")[:-1])

    def files(self):
        """The mode and bytes of all that is on disk, folders too."""
        found = {}
        for folder, folders, names in os.walk(self.path):
            folders[:] = [name for name in folders if name != ".git"]
            for path in (Path(folder, name) for name in folders + names if name != ".git"):
                mode = path.lstat().st_mode
                read = os.readlink if stat.S_ISLNK(mode) else Path.read_bytes
                content = None if stat.S_ISDIR(mode) else read(path)
                found[str(path.relative_to(self.path))] = oct(mode), content
        return found

    def image(self):
        """All that a user has here: the files, the index with its flags, HEAD and its branch."""
        return {
            "files": self.files(),
            "index": self.git("ls-files", "-svz").split("\0"),
            "head": self.git("rev-parse", "HEAD", "--symbolic-full-name", "HEAD"),
        }


class Local(Checkout):
    def init(self, files=FILES, *options):
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", *options)
        self.write(files).git("add", "-A")
        self.git("commit", "-qm", "first")
        return self

    def __call__(self, *args, **options):
        """A verb that must succeed, and its result."""
        return self.dshc.json("worktree", *args, **{"cwd": self.path, **options})

    def fails(self, code, *args, naming=(), **options):
        done = self.dshc("worktree", *args, "--json", code=None, **{"cwd": self.path, **options})
        assert done.returncode > 0, done.stdout
        error = json.loads(done.stdout)["error"]
        assert error["code"] == code, error
        assert all(str(words) in error["message"] for words in naming), error
        return error["message"]

    def refuses(self, code, *args, **options):
        """The verb fails with this code, says what to do, and leaves Local as it is."""
        before = self.image()
        message = self.fails(code, *args, **options)
        assert self.image() == before
        assert code == "git_error" or "; " in message or "Next:" in message, message
        return message

    def create(self, files=None, *flags, **options):
        made = self("create", *flags, **options)
        task = Task(self.dshc, made["managed_root"], self, made)
        return task.write(files or {})

    def ready(self, files):
        return self.create(files).ready()

    def previewed(self, files):
        task = self.ready(files)
        self("preview", task.id)
        return task

    @property
    def registry(self):
        return self.dshc.home / "managed-checkouts.json"

    def records(self):
        return json.loads(self.registry.read_text())["records"]

    def pins(self):
        return self.git("for-each-ref", "--format=%(refname)", "refs/dshc").split()


class Task(Checkout):
    def __init__(self, dshc, path, local, made):
        super().__init__(dshc, path)
        self.local, self.made = local, made
        self.id, self.session = made["checkout_id"], made["target_session_id"]

    def ready(self):
        self.review = self.local("ready", self.id, "-m", "the task")
        return self

    def record(self):
        return next(each for each in self.local.records() if each["checkout_id"] == self.id)

    def state(self):
        listed = self.local("list", "--all")["worktrees"]
        return next(each["state"] for each in listed if each["checkout_id"] == self.id)

    def call(self, tool, **arguments):
        return self.dshc.call(tool, arguments, "--yes", "--session", self.session)


@dataclasses.dataclass
class Fault:
    """One fault for a run of dshc; write-faults.c explains the members."""

    dshc: object
    kind: str
    match: str = "*"
    at: int = 1
    run: str = ""

    def env(self):
        self.tally = self.dshc.write(
            self.dshc.root.parent / f"{self.dshc.root.name}.tally", bytes(8)
        )
        return {
            "LD_PRELOAD": str(FIXTURES / "write-faults.so"),
            "FAULT_TALLY": str(self.tally),
            "FAULT_KIND": self.kind,
            "FAULT_MATCH": self.match,
            "FAULT_AT": str(self.at),
            "FAULT_RUN": self.run,
        }

    def steps(self):
        return struct.unpack("ii", self.tally.read_bytes())[0]


@pytest.fixture
def empty(dshc):
    """The space, not yet a repository. Commits have a fixed date, so equal ones have one id."""
    dshc.write(dshc.user_home / ".gitconfig", GIT_CONFIG)
    dshc.env.update(GIT_CONFIG_NOSYSTEM="1", GIT_AUTHOR_DATE=DATE, GIT_COMMITTER_DATE=DATE)
    return Local(dshc, dshc.space)


@pytest.fixture
def local(empty):
    return empty.init()


def do_unrelated_work(local):
    """Work in all three layers, and its status."""
    local.stage({"b.txt": "staged\n", "added.txt": "added\n"})
    local.write(
        {"b.txt": "staged, then edited\n", "c.txt": "unstaged\n", "mine.txt": "untracked\n"}
    )
    return {"b.txt": "MM", "added.txt": "A ", "c.txt": " M", "mine.txt": "??"}
