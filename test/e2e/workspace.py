"""Helpers for tests that run commands and git."""

import subprocess
from pathlib import Path

IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]


def git(dshc, *args, cwd=None):
    command = ["git", *IDENTITY, "-c", "safe.directory=*", *map(str, args)]
    done = subprocess.run(command, cwd=cwd or dshc.space, env=dshc.env, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def repository(dshc, files, cwd=None):
    """Commits the files in a new repository, by default in the space."""
    for path, content in files.items():
        dshc.write((cwd or dshc.space) / path, content)
    git(dshc, "init", "-qb", "main", cwd=cwd)
    git(dshc, "add", "-A", cwd=cwd)
    git(dshc, "commit", "-qm", "first", cwd=cwd)


def bash(dshc, command, *flags, env=None, **arguments):
    """The value of one approved command."""
    return dshc.call("bash", {"command": command, **arguments}, "-y", *flags, env=env, code=0)[
        "value"
    ]


def processes_in(folder):
    """The command lines of the processes that work in a folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").readlink() == folder:
                found.append((process / "cmdline").read_text().replace("\0", " ").strip())
        except OSError:
            pass
    return found
