"""Prism, which serves an OpenAPI description and judges the requests that it gets."""

import contextlib
import socket
import subprocess
from pathlib import Path

HERE = Path(__file__).parent


@contextlib.contextmanager
def prism(description):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["-h", "127.0.0.1", "-p", str(port), "--multiprocess=false"]
    command = [HERE / "node_modules/.bin/prism", "mock", *options, description]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("is listening" in line for line in server.stdout), "Prism did not start"
            drain = subprocess.Popen(["cat"], stdin=server.stdout, stdout=subprocess.DEVNULL)
            yield port
        finally:
            server.kill()
    drain.wait()
