"""Runs dshc on a pseudo-terminal, as a person at a shell would."""

import fcntl
import os
import pty
import select
import termios

from harness import SANITIZER_REPORT, TIMEOUT


class Terminal:
    def __init__(self, dshc, *args):
        self.master, slave = pty.openpty()
        self.child = dshc.start(
            *args,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)
        self.raw = b""
        self._seen = 0

    def _read(self):
        assert select.select([self.master], [], [], TIMEOUT)[0], self.raw
        try:
            data = os.read(self.master, 65536)
        except OSError:
            data = b""
        self.raw += data
        return data

    def expect(self, text):
        """Reads until `text` comes, and returns all since the last match."""
        while (found := self.raw.find(text.encode(), self._seen)) < 0:
            assert self._read(), f"no {text!r} in {self.raw!r}"
        start, self._seen = self._seen, found + len(text.encode())
        return self.raw[start : self._seen].decode()

    def type(self, keys):
        os.write(self.master, keys.encode())

    def answer(self, line):
        shown = self.expect("\n> ")
        self.type(line + "\n")
        return shown

    def finish(self, code=0):
        while self._read():
            pass
        os.close(self.master)
        text = self.raw.decode()
        assert self.child.wait() == code and not SANITIZER_REPORT.search(text), text
        return text
