"""Fixtures for tests that drive the real binary."""

import pytest
from atlassian_server import site  # noqa: F401
from basics import dshc, model  # noqa: F401
from checkouts import empty, local  # noqa: F401
from confined import box, bubblewrap, installed, user  # noqa: F401
from editor import editor, editors  # noqa: F401
from sockets import Gateway
from tmux import tmux  # noqa: F401
from turns import agent  # noqa: F401
from workbench import bench  # noqa: F401


@pytest.fixture
def gateway(dshc, model):  # noqa: F811
    running = Gateway(dshc)
    yield running
    running.stop()


@pytest.fixture
def app(gateway):
    """A connected mobile client."""
    client = gateway.connect()
    assert client.receive()["kind"] == "hello"
    return client
