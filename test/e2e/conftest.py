"""Fixtures for tests that drive the real binary."""

import pytest
from harness import Dshc


@pytest.fixture
def dshc(tmp_path):
    harness = Dshc(tmp_path.resolve())
    yield harness
    harness.close()
