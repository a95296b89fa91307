"""A session whose turns make given calls, for tests of undo."""

import json

import pytest
from model_server import call, text_of


def bash(command, **options):
    return call("bash", command=command, **options)


def write(path, content):
    return call("write_file", path=path, content=content)


class Agent:
    def __init__(self, dshc, model):
        self.dshc, self.model, self.turns = dshc, model, 0

    def turn(self, *replies, **options):
        """One more turn, whose prompt is "task N"."""
        self.turns += 1
        self.model.play(*replies, f"answer {self.turns}")
        flags = ["--continue"] if self.turns > 1 else []
        self.dshc("run", "--yes", *flags, f"task {self.turns}", **options)

    def sees(self):
        """What the model is sent in one more turn."""
        self.turn()
        return text_of(self.model.requests[-1])

    def __call__(self, *args, **options):
        return self.dshc.json(*args, **options)

    def fails(self, code, *args):
        error = json.loads(self.dshc(*args, "--json", code=None).stdout)["error"]
        assert error["code"] == code, error
        return error["message"]


def then(action, reply):
    """A reply before which the user does something."""
    return lambda request: (action(), reply)[1]


@pytest.fixture
def agent(dshc, model, empty):
    dshc.write("~/permissions.json", {"default": "danger-full-access"})
    return Agent(dshc, model)
