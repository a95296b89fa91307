"""The least a harness can do: shows what the model server and loopback cost by themselves.

usage: floor_client.py BASE_URL [--continue]

It sends the same growing history as a real harness but parses no JSON except tool
calls. Its start-up time and memory are Python's, so they are no floor for native code.
"""

import json
import re
import socket
import sys
from pathlib import Path

HEAD = b'{"stream":true,"messages":[{"role":"user","content":"go"}'
TAIL = (
    b'],"tools":[{"type":"function","function":{"name":"read_file",'
    b'"parameters":{"properties":{"path":{"type":"string"}}}}}]}'
)
CALLS = re.compile(rb'"tool_calls":(\[.*?\}\}\])')
TEXT = re.compile(rb'"content":"([^"]*)"')


def post(server: socket.socket, history: bytearray) -> bytearray:
    server.sendall(
        b"POST /v1/chat/completions HTTP/1.1\r\nContent-Length: %d\r\n\r\n%b"
        % (len(HEAD) + len(history) + len(TAIL), HEAD)
    )
    server.sendall(history)
    server.sendall(TAIL)
    reply = bytearray()
    while not reply.endswith(b"\r\n0\r\n\r\n"):
        reply += (data := server.recv(1 << 20))
        if not data or reply.startswith(b"HTTP/1.1 4"):
            sys.exit(f"refused: {reply.decode()}")
    return reply


def main() -> None:
    port = int(sys.argv[1].split("/")[2].partition(":")[2])
    server = socket.create_connection(("127.0.0.1", port))
    server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    log = Path.home() / "history"
    history = bytearray(log.read_bytes() if "--continue" in sys.argv else b"")
    while found := CALLS.search(reply := post(server, history)):
        call = json.loads(found[1])[0]
        text = Path(json.loads(call["function"]["arguments"])["path"]).read_text()
        for message in (
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call["id"], "content": text},
        ):
            history += b"," + json.dumps(message).encode()
    log.write_bytes(history)
    print(json.loads(b'"%b"' % b"".join(TEXT.findall(reply))))


if __name__ == "__main__":
    main()
