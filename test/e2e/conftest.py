"""Fixtures for tests that drive the real binary."""

import pytest
from atlassian_server import site  # noqa: F401
from harness import Dshc
from model_server import model  # noqa: F401


@pytest.fixture
def dshc(tmp_path):
    harness = Dshc(tmp_path.resolve())
    yield harness
    harness.close()
