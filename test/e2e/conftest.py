"""Fixtures for tests that drive the real binary."""

import pytest
from atlassian_server import site  # noqa: F401
from checkouts import empty, local  # noqa: F401
from confined import box, bubblewrap, installed, user  # noqa: F401
from editor import editor, editors  # noqa: F401
from harness import Dshc
from model_server import KEY, ModelServer
from sockets import Gateway
from tmux import tmux  # noqa: F401
from turns import agent  # noqa: F401
from workbench import bench  # noqa: F401


@pytest.fixture
def dshc(tmp_path):
    harness = Dshc(tmp_path.resolve())
    yield harness
    harness.close()


@pytest.fixture
def model(dshc):
    """A server that the harness's DeepSeek row talks to. A refused request fails the test."""
    with ModelServer() as server:
        dshc.env.update(DEEPSEEK_BASE_URL=server.url, DEEPSEEK_API_KEY=KEY)
        yield server


@pytest.fixture
def gateway(dshc, model):
    running = Gateway(dshc)
    yield running
    running.stop()


@pytest.fixture
def app(gateway):
    """A connected mobile client."""
    client = gateway.connect()
    assert client.receive()["kind"] == "hello"
    return client
