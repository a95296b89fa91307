"""Fixtures that run dshc under each sandbox, as root and as another user."""

import ctypes
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BUILD, Dshc
from workspace import bash

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
LANDLOCK_CREATE_RULESET = 444
LANDLOCK_ABI = ctypes.CDLL(None).syscall(LANDLOCK_CREATE_RULESET, None, 0, 1)
BWRAP = "bwrap --unshare-pid --unshare-net --ro-bind / / --proc /proc true".split()
SYSTEM_PATH = "/usr/bin:/bin"

needs_landlock = pytest.mark.skipif(LANDLOCK_ABI < 3, reason="the kernel lacks Landlock ABI 3")


def open_folder():
    """Not below /tmp, which bubblewrap replaces: a rule must hold for paths that it shows."""
    folder = Path(tempfile.mkdtemp(prefix="dshc-test-", dir="/var/tmp")).resolve()
    folder.chmod(0o755)
    return folder


@pytest.fixture(scope="session")
def installed():
    """A copy of the program that any user can run."""
    folder = open_folder()
    for part in "bin", "lib", "share":
        shutil.copytree(BUILD / part, folder / part)
    yield folder / "bin/dshc"
    shutil.rmtree(folder)


class Confined(Dshc):
    def __init__(self, provider, identity, program):
        super().__init__(open_folder())
        self.provider, self.identity, self.program = provider, identity, program
        self.env |= {"PATH": SYSTEM_PATH, "TMPDIR": str(self.root / "temp")}
        (self.root / "temp").mkdir()
        self.patch({"id": "sandbox", "name": f"sandbox-{provider}"})

    def start(self, *args, **options):
        if self.identity:  # so that file modes refuse nothing, and only the sandbox can
            subprocess.run(["chown", "-hR", "65534:65534", self.root], check=True)
        return super().start(*args, executable=self.program, **self.identity, **options)

    def allowed(self, *commands):
        """Those of the commands that succeed."""
        script = "".join(f"({c}) >/dev/null 2>&1 && echo {i}\n" for i, c in enumerate(commands))
        return [commands[int(line)] for line in bash(self, script)["output"].split()]


def confined(provider, user, program):
    if user == "root" and os.geteuid():
        pytest.skip("the tests are not run by root")
    identity = NOBODY if user == "other" and not os.geteuid() else {}
    if provider == "landlock" and LANDLOCK_ABI < 3:
        pytest.skip("the kernel lacks Landlock ABI 3")
    if provider == "bubblewrap" and subprocess.run(BWRAP, cwd="/", **identity).returncode:
        pytest.skip("the kernel gives this user no namespaces")
    harness = Confined(provider, identity, program)
    yield harness
    harness.close()
    shutil.rmtree(harness.root)


@pytest.fixture(params=["root", "other"])
def user(request):
    return request.param


@pytest.fixture(params=["bubblewrap", "landlock"])
def box(request, user, installed):
    yield from confined(request.param, user, installed)


@pytest.fixture
def bubblewrap(user, installed):
    yield from confined("bubblewrap", user, installed)
