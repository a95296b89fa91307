"""Runs the terminal workbench in a tmux of its own, below a shell, and presses real keys."""

import shlex
import subprocess

import pytest
from harness import BINARY, SANITIZER_REPORT, wait_for


class Tmux:
    def __init__(self, dshc):
        self.dshc, self.is_open = dshc, False
        self.errors = dshc.root / "stderr"

    def run(self, *args, input=None):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", "../tmux", *map(str, args)]
        options = {"env": self.dshc.env, "cwd": self.dshc.space, "text": True, "input": input}
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout

    def start(self, *args, size=(140, 40), ready="F1 keys"):
        if not self.is_open:
            shell = "PS1='shell> ' bash --norc --noprofile"
            self.run("new-session", "-d", "-x", size[0], "-y", size[1], shell)
            self.run("set", "-g", "status", "off", ";", "set", "-s", "set-clipboard", "on")
            self.is_open = True
        self.say(f"{shlex.join(map(str, [BINARY, *args]))} 2>>{self.errors}; echo exit $?.")
        self.see(ready)
        return self

    def keys(self, *names):
        self.run("send-keys", *names)

    def type(self, text):
        self.run("send-keys", "-l", "--", text.removesuffix(";") + "\\;" * text.endswith(";"))

    def say(self, text):
        self.type(text)
        self.keys("Enter")

    def paste(self, text):
        self.run("load-buffer", "-", input=text)
        self.run("paste-buffer", "-dpr")

    def screen(self, *flags):
        return self.run("capture-pane", "-p", *flags)

    def see(self, *texts, gone=False):
        """Waits until all of the texts are on the screen, or none is. Returns the screen."""

        def look():
            screen = self.screen()
            return screen if all((text in screen) != gone for text in texts) else None

        try:
            return wait_for(look)
        except AssertionError:
            raise AssertionError(f"{texts}, {gone=}:\n{self.screen()}") from None

    def click(self, text, button=0):
        lines = self.see(text).splitlines()
        y, line = next((y, line) for y, line in enumerate(lines) if text in line)
        place = f"\033[<{button};{line.index(text) + 1};{y + 1}"
        self.type(f"{place}M{place}m" if button == 0 else f"{place}M")

    def palette(self, words):
        self.keys("C-p")
        self.say(words)

    def ask(self, what):
        return self.run("display", "-p", f"#{{{what}}}").strip()

    def quit(self):
        """A turn may still be ending when its answer shows, and then it takes a second press."""
        self.keys("C-q")
        if "Press again" in wait_for(self.reacted_to_quit, "a reaction to Ctrl+Q"):
            self.keys("C-q")
        return self.see("exit 0.")

    def reacted_to_quit(self):
        screen = self.screen()
        return screen if "exit 0." in screen or "Press again" in screen else None

    def close(self):
        if self.is_open:
            self.run("kill-server")
            assert not SANITIZER_REPORT.search(self.errors.read_text()), self.errors.read_text()


@pytest.fixture
def tmux(dshc):
    terminal = Tmux(dshc)
    yield terminal
    terminal.close()
