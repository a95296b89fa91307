"""Drives the desktop window."""

import os
import subprocess
import time

from accessible import Tree
from PIL import ImageGrab

PATIENCE = 30


def until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


def xdotool(*args):
    return subprocess.check_output(["xdotool", *map(str, args)], text=True).strip()


class Window:
    """`dshc desktop`, as a screen reader finds it and a keyboard drives it."""

    def __init__(self, child):
        self.child = child
        self.tree = Tree(os.environ["AT_SPI_BUS_ADDRESS"])
        self.root = until(lambda: self.tree.application(child.pid), "the window")
        self.find("Message")
        self.id = xdotool("search", "--sync", "--onlyvisible", "--pid", child.pid).split()[0]
        xdotool("windowactivate", "--sync", self.id)

    def nodes(self, name=None):
        """All that is shown, or has this name. What is shown last comes first, as a dialog does."""
        return [node for node in self.tree.walk(self.root)[::-1] if name in (None, node.name)]

    def find(self, name, interface="Accessible"):
        return until(lambda: [n for n in self.nodes(name) if n.has(interface)], name)[0]

    def text(self):
        return "\n".join(node.name for node in self.nodes())

    def see(self, *texts, gone=False):
        def holds():
            shown = self.text()
            return all((text in shown) != gone for text in texts)

        until(holds, f"{texts} {'to go' * gone}")

    def click(self, name):
        """Waits until such a button can be pressed."""
        until(lambda: any(node.click() for node in self.nodes(name)), f"the button {name}")

    def point_at(self, name, share=0.5):
        """Moves the pointer to that share of its width."""

        def place():
            extents = self.find(name, "Component").ask("Component", "GetExtents", "u", 1)
            return extents if extents and extents[2] else None

        x, y, width, height = until(place, f"the place of {name}")
        xdotool("mousemove", "--window", self.id, x + int(width * share), y + height // 2)

    def double_click(self, name):
        self.point_at(name)
        xdotool("click", "--repeat", 2, "--delay", 1, 1)

    def drag(self, start, end):
        """Each is the arguments of point_at."""
        self.point_at(*start)
        xdotool("mousedown", 1)
        self.point_at(*end)
        xdotool("mouseup", 1)

    def fill(self, name, text):
        self.find(name, "EditableText").ask("EditableText", "SetTextContents", "s", text)

    def value(self, name):
        return self.find(name, "EditableText").text()

    def tab_back_to(self, name):
        def has_arrived():
            return any(
                part.has_focus() for part in self.tree.walk(self.find(name, "EditableText").address)
            )

        until(lambda: has_arrived() or self.keys("shift+Tab"), f"the focus on {name}")

    def keys(self, *keys):
        xdotool("key", *keys)

    def type(self, text):
        xdotool("type", "--delay", 2, "--", text.replace("\n", "\r"))

    def say(self, text):
        self.fill("Message", text)
        self.click("Send")

    def resize(self, width, height):
        xdotool("windowsize", "--sync", self.id, width, height)

    def picture(self):
        shape = dict(
            line.split("=") for line in xdotool("getwindowgeometry", "--shell", self.id).split()
        )
        x, y, width, height = (int(shape[key]) for key in ("X", "Y", "WIDTH", "HEIGHT"))
        return ImageGrab.grab((x, y, x + width, y + height), xdisplay=os.environ["DISPLAY"])
