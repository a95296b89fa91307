"""A display of its own, with a window manager and an accessibility bus, and a window on it."""

import contextlib
import os
import subprocess
import time

from PIL import ImageGrab

PATIENCE = 20
# No service is started by name, so no portal or notification server of the machine is reached.
BUS_CONFIG = """<busconfig><type>session</type><listen>unix:dir={}</listen>
<policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/>
<allow own="*"/></policy></busconfig>"""


def until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


@contextlib.contextmanager
def screen(folder):
    """Yields the variables that put a program on it. pyatspi keeps its bus, so make only one."""
    env = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    with contextlib.ExitStack() as stack:

        def start(*argv):
            quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
            child = stack.enter_context(subprocess.Popen(argv, env=env, **quiet))
            stack.callback(child.terminate)
            return child.stdout

        (folder / "bus.conf").write_text(BUS_CONFIG.format(folder))
        display = start("Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-noreset")
        env["DISPLAY"] = ":" + display.readline().strip()
        bus = start("dbus-daemon", "--config-file", folder / "bus.conf", "--print-address")
        env["DBUS_SESSION_BUS_ADDRESS"] = env["AT_SPI_BUS_ADDRESS"] = bus.readline().strip()
        start("/usr/libexec/at-spi2-registryd").readline()
        start("openbox", "--startup", "echo ready").readline()
        shared = {key: env[key] for key in env.keys() - {"PATH", "HOME"}}
        os.environ.update(shared)
        yield shared


def xdotool(*args):
    return subprocess.check_output(["xdotool", *map(str, args)], text=True).strip()


class Window:
    """`dshc desktop`, as a screen reader finds it and a keyboard drives it."""

    def __init__(self, child):
        import pyatspi  # only once the bus is there

        def find():
            apps = pyatspi.Registry.getDesktop(0)
            return [app for app in apps if app is not None and app.get_process_id() == child.pid]

        self.spi, self.child = pyatspi, child
        self.app = until(find, "the window")[0]
        self.find("Message")
        self.id = xdotool("search", "--sync", "--onlyvisible", "--pid", child.pid).split()[0]
        xdotool("windowactivate", "--sync", self.id)

    def nodes(self):
        """All that is shown, the newest window first. What vanishes meanwhile is left out."""
        from gi.repository import GLib

        waiting = [self.app]
        while waiting:
            node = waiting.pop()
            with contextlib.suppress(GLib.Error, IndexError):
                node.clear_cache()
                waiting += [child for child in node if child is not None]
                yield node, node.name

    def look(self, name, role=None):
        for node, own in self.nodes():
            if own == name and role in (None, node.getRoleName()):
                return node
        return None

    def find(self, name, role=None):
        return until(lambda: [node] if (node := self.look(name, role)) is not None else [], name)[0]

    def text(self):
        return "\n".join(name for _, name in self.nodes())

    def see(self, *texts, gone=False):
        def holds():
            shown = self.text()
            return all((text in shown) != gone for text in texts)

        until(holds, f"{texts} {'to go' * gone}")

    def click(self, name):
        def press():
            for node, own in self.nodes():
                is_button = (
                    own == name and node.get_action_iface() and node.getRoleName() != "label"
                )
                if (
                    is_button
                    and node.queryAction().nActions
                    and node.queryAction().getName(0) == "click"
                ):
                    return node.queryAction().doAction(0)
            return False

        until(press, f"the button {name}")

    def field(self, name):
        def find():
            return [n for n, own in self.nodes() if own == name and n.get_editable_text_iface()]

        return until(find, f"the field {name}")[0]

    def fill(self, name, text):
        self.field(name).queryEditableText().setTextContents(text)

    def value(self, name):
        text = self.field(name).queryText()
        return text.getText(0, text.characterCount)

    def tab_to(self, name):
        def has_focus():
            own = (node for node, own in self.nodes() if own == name)
            parts = (part for node in own for part in (node, *node))
            return any(part.getState().contains(self.spi.STATE_FOCUSED) for part in parts)

        until(lambda: has_focus() or self.keys("shift+Tab"), f"the focus on {name}")

    def keys(self, *keys):
        xdotool("key", *keys)

    def type(self, text):
        xdotool("type", "--delay", 2, "--", text)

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
