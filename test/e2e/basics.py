"""The two fixtures that every suite uses."""

import pytest
from harness import Dshc
from model_server import KEY, ModelServer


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
