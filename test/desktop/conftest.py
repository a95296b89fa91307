"""Fixtures for tests that drive the desktop window."""

import signal

import pytest
from checkouts import empty, local  # noqa: F401
from display import private_display
from harness import Dshc
from model_server import KEY, ModelServer
from window import Window


@pytest.fixture(scope="session")
def display(tmp_path_factory):
    with private_display(tmp_path_factory.mktemp("screen")) as shared:
        yield shared


@pytest.fixture
def dshc(tmp_path):
    harness = Dshc(tmp_path.resolve())
    yield harness
    harness.close()


@pytest.fixture
def model(dshc):
    with ModelServer() as server:
        dshc.env.update(DEEPSEEK_BASE_URL=server.url, DEEPSEEK_API_KEY=KEY)
        yield server


@pytest.fixture
def launch(dshc, model, display):
    """Opens a window. It must end cleanly, and without a complaint from GTK."""
    windows = []
    env = {
        **display,
        "MALLOC_PERTURB_": "165",
    }  # so that memory which was freed cannot pass for good
    dshc.write(
        dshc.user_home / ".config/gtk-4.0/settings.ini", "[Settings]\ngtk-enable-animations=0\n"
    )

    def start(*args):
        windows.append(Window(dshc.start("desktop", *args, env=env)))
        return windows[-1]

    yield start
    if windows and windows[-1].child.poll() is None:
        windows[-1].picture().save(dshc.root / "last.png")
    for window in windows:
        window.child.send_signal(signal.SIGTERM)
        ended = dshc.finish(window.child, code=None)
        # This desktop has no server for notifications.
        complaints = [line for line in ended.stderr.splitlines() if "Notifications" not in line]
        assert ended.returncode in (0, -signal.SIGKILL) and not any(complaints), ended.stderr
