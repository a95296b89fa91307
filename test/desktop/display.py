"""A display of its own, with a window manager and an accessibility bus."""

import contextlib
import os
import subprocess

# No service is started by name, so no portal or notification server of the machine is reached.
BUS_CONFIG = """<busconfig><type>session</type><listen>unix:dir={}</listen>
<policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/>
<allow own="*"/></policy></busconfig>"""


@contextlib.contextmanager
def private_display(folder):
    """Yields the variables that put a program on it. This process gets them too."""
    env = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    with contextlib.ExitStack() as stack:

        def start(*argv):
            quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
            child = stack.enter_context(subprocess.Popen(argv, env=env, **quiet))
            stack.callback(child.terminate)
            return child.stdout

        (folder / "bus.conf").write_text(BUS_CONFIG.format(folder))
        display = start(
            "Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-noreset", "-fbdir", folder
        )
        env["DISPLAY"] = ":" + display.readline().strip()
        bus = start("dbus-daemon", "--config-file", folder / "bus.conf", "--print-address")
        env["DBUS_SESSION_BUS_ADDRESS"] = env["AT_SPI_BUS_ADDRESS"] = bus.readline().strip()
        start("/usr/libexec/at-spi2-registryd").readline()
        start("openbox", "--startup", "echo ready").readline()
        shared = {key: env[key] for key in env.keys() - {"PATH", "HOME"}}
        os.environ.update(shared)
        yield shared
