"""A front end that is only commands: it asks the gateway for what a workbench would."""

import pytest
from harness import wait_for


class Bench:
    def __init__(self, client, dshc):
        self.client, self.dshc, self.session = client, dshc, None

    def call(self, name, fails=None, /, **args):
        place = {"sessionId": self.session} if self.session else {"cwd": str(self.dshc.space)}
        self.client.send({"type": "call", "requestId": name, "name": name, "args": args, **place})
        reply = self.client.until(lambda frame: frame.get("requestId") == name)
        assert reply.get("cause") == fails, reply
        return reply["message"] if fails else reply["result"]

    def submit(self, text, fails=None, **more):
        result = self.call("workbench submit", fails, text=text, **more)
        if not fails:
            self.session = result.get("open", self.session)
        return result

    def settle(self):
        wait_for(lambda: not self.call("workbench state")["running"], "the turn's end")

    def say(self, text):
        self.submit(text)
        self.settle()

    def blocks(self, *kinds):
        blocks = self.call("workbench blocks")["blocks"]
        return [block for block in blocks if not kinds or block["kind"] in kinds]

    def until(self, kind, **members):
        """The first block of a kind that has these members, once there is one."""

        def find():
            fits = (block for block in self.blocks(kind) if members.items() <= block.items())
            return next(fits, None)

        return wait_for(find, f"a {kind} with {members}")

    def answer(self, **answer):
        ask = wait_for(lambda: self.client.ask("workbench")["asks"], "an ask")[0]
        self.client.ask("answer", id=ask["id"], answer=answer)


@pytest.fixture
def bench(app, dshc):
    return Bench(app, dshc)
