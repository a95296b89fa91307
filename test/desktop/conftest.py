"""Fixtures for tests that drive the desktop window."""

import signal

import pytest
from basics import dshc, model  # noqa: F401
from checkouts import empty, local  # noqa: F401
from display import private_display
from window import Window


@pytest.fixture(scope="session")
def display(tmp_path_factory):
    with private_display(tmp_path_factory.mktemp("screen")) as shared:
        yield shared


@pytest.fixture
def launch(dshc, model, display):  # noqa: F811
    """Opens a window. It must end cleanly, and without a complaint from GTK."""
    windows = []
    # So that memory which was freed cannot pass for good.
    env = {**display, "MALLOC_PERTURB_": "165"}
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
