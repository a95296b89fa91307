"""A network of its own, with no way out, in which a few names lead to one web server.

Run as a program, it is that server. The proxy refuses loopback, so its tests need another address.
"""

import fcntl
import json
import socket
import ssl
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ADDRESS = "203.0.113.7"  # reserved for documentation
NAMES = "registry.test", "a.cdn.test", "bad.cdn.test", "other.test"
HOSTS = f"127.0.0.1 localhost inner.cdn.test\n{ADDRESS} {' '.join(NAMES)}\n"
SIOCSIFFLAGS, SIOCSIFADDR, SIOCSIFNETMASK = 0x8914, 0x8916, 0x891C


class Echo(BaseHTTPRequestHandler):
    """Answers with the request's target and headers, and notes each one in `seen`."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.dumps({"target": self.path, "bytes": len(sent), **self.headers}).encode()
        with open(self.server.seen, "ab") as seen:
            seen.write(body + b"\n")
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def do_CONNECT(self):
        """As the user's own proxy, it is also the far end."""
        with open(self.server.seen, "a") as seen:
            seen.write(json.dumps({"target": self.path, **self.headers}) + "\n")
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        Echo(self.server.tls.wrap_socket(self.connection, server_side=True), None, self.server)
        self.close_connection = True

    def log_message(self, *args):
        pass


def add_address():
    """Only in a network namespace of one's own."""
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH14x", b"lo", 0x49))
        for request, value in (SIOCSIFADDR, ADDRESS), (SIOCSIFNETMASK, "255.255.255.255"):
            fields = b"lo:1", socket.AF_INET, socket.inet_aton(value)
            fcntl.ioctl(any_socket, request, struct.pack("16sH2x4s16x", *fields))


def serve(folder):
    add_address()
    subprocess.run(["mount", "--bind", f"{folder}/hosts", "/etc/hosts"], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(f"{folder}/ca.pem", f"{folder}/key")
    for port in 80, 443, 8080:
        server = ThreadingHTTPServer(("0.0.0.0", port), Echo)
        server.seen, server.tls = f"{folder}/seen", tls
        if port == 443:
            server.socket = tls.wrap_socket(server.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, daemon=True).start()
    print("ready", flush=True)
    sys.stdin.read()


class Island:
    def __init__(self, folder):
        self.folder = folder
        (folder / "hosts").write_text(HOSTS)
        names = ",".join(f"DNS:{name}" for name in NAMES)
        request = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key"
            f" -out ca.pem -subj /CN=company -addext subjectAltName={names}"
        )
        subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
        command = ["unshare", "--net", "--mount", sys.executable, __file__, folder]
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.server.stdout.readline() == b"ready\n"

    def prefix(self, cwd):
        return ["nsenter", "--net", "--mount", f"--target={self.server.pid}", f"--wdns={cwd}"]

    def seen(self):
        """The requests since the last look."""
        log = self.folder / "seen"
        lines = log.read_text().splitlines() if log.exists() else []
        log.write_text("")
        return [json.loads(line) for line in lines]

    def close(self):
        self.server.communicate()


if __name__ == "__main__":
    serve(sys.argv[1])
