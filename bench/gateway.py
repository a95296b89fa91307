#!/usr/bin/env python3
"""Times the gateway's start, its page, a very long session, and 1,000 streams at once."""

import asyncio
import contextlib
import json
import multiprocessing
import resource
import socket
import statistics
import struct
import subprocess
import time
from collections.abc import Iterator
from typing import Any

from common import DSHC, SOURCE, Bench, memory_mb, percentile, print_table, temporary_bench
from sessions import lengthen, record_session

SESSIONS, DELTAS, PAUSE = 1000, 50, 0.2


class Gateway:
    def __init__(self, bench: Bench) -> None:
        started = time.perf_counter()
        command = [str(DSHC), "web", "--port", "0", "--no-open"]
        self.child = subprocess.Popen(
            command, cwd=bench.space, env=bench.env, stdout=subprocess.PIPE
        )
        assert self.child.stdout
        self.link = self.child.stdout.readline().decode().strip()
        self.ready_ms = (time.perf_counter() - started) * 1000
        address, _, self.token = self.link.partition("/#token=")
        self.port = int(address.rpartition(":")[2])


@contextlib.contextmanager
def serving(bench: Bench) -> Iterator[Gateway]:
    gateway = Gateway(bench)
    try:
        yield gateway
    finally:
        gateway.child.terminate()
        assert gateway.child.wait() == 0


class Client:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    @staticmethod
    async def connect(gateway: Gateway) -> "Client":
        client = Client(*await asyncio.open_connection("127.0.0.1", gateway.port))
        client.writer.write(
            b"GET /ws/mobile HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\n"
            b"Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
            b"Authorization: Bearer %b\r\n\r\n" % gateway.token.encode()
        )
        await client.reader.readuntil(b"\r\n\r\n")
        return client

    def send(self, **frame: object) -> None:
        payload = json.dumps(frame).encode()
        length = struct.pack(">BH", 0xFE, len(payload)) if len(payload) > 125 else None
        self.writer.write(b"\x81" + (length or bytes([0x80 | len(payload)])) + bytes(4) + payload)

    async def next(self, *kinds: str) -> Any:
        while True:
            first, size = await self.reader.readexactly(2)
            if size >= 126:
                size = int.from_bytes(await self.reader.readexactly(2 if size == 126 else 8), "big")
            payload = await self.reader.readexactly(size)
            frame = json.loads(payload) if first & 15 == 1 else {"kind": "control"}
            assert frame["kind"] != "error", frame
            if frame["kind"] in kinds:
                return frame


def serve_model(listener: socket.socket) -> None:
    """Each delta is the time at which it left. No reply starts until every session has asked."""

    async def main() -> None:
        arrived, everyone = 0, asyncio.Event()

        async def reply(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            nonlocal arrived
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
            offset, arrived = arrived / SESSIONS * PAUSE, arrived + 1
            if arrived == SESSIONS:
                everyone.set()
            await everyone.wait()
            await asyncio.sleep(offset)
            writer.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")
            for _ in range(DELTAS):
                writer.write(b'data: {"choices":[{"delta":{"content":"%f "}}]}\n\n' % time.time())
                await asyncio.sleep(PAUSE)
            writer.write(b'data: {"choices":[{"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n')
            writer.close()

        await (await asyncio.start_server(reply, sock=listener, backlog=SESSIONS)).serve_forever()

    asyncio.run(main())


async def watch(client: Client, session: str) -> list[float]:
    """The delay of each delta. It fails if an event is lost, repeated or another session's."""
    delays: list[float] = []
    client.send(type="message", sessionId=session, text="Stream.")
    for seq in range(10**6):
        frame = await client.next("event")
        assert (frame["sessionId"], frame["seq"]) == (session, seq), frame
        if frame["event"]["type"] == "assistant/chunk":
            delays += [
                (time.time() - float(sent)) * 1000 for sent in frame["event"]["text"].split()
            ]
        if frame["event"]["type"] == "turn/end":
            break
    assert len(delays) == DELTAS, frame
    return delays


async def stream(gateway: Gateway) -> list[float]:
    clients = []
    for _ in range(SESSIONS):
        client = await Client.connect(gateway)
        client.send(type="session-create")
        session = (await client.next("session-created"))["sessionId"]
        client.send(type="subscribe", sessionId=session)
        await client.next("subscribed")
        clients.append((client, session))
    watched = await asyncio.gather(*(watch(*each) for each in clients))
    return [delay for delays in watched for delay in delays]


def measure_streams(bench: Bench) -> list[tuple[str, float]]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        model = multiprocessing.Process(target=serve_model, args=(listener,), daemon=True)
        model.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    bench.env.update(DEEPSEEK_BASE_URL=url, DEEPSEEK_API_KEY="sk-bench-0123456789")
    with serving(bench) as gateway:
        delays = asyncio.run(stream(gateway))
        return [
            (f"{SESSIONS} streams: peak MB", memory_mb(gateway.child.pid, "VmHWM")),
            (f"{SESSIONS} streams: median delay, ms", statistics.median(delays)),
            (f"{SESSIONS} streams: 99th percentile, ms", percentile(delays, 0.99)),
        ]


def measure_page(bench: Bench) -> list[tuple[str, float]]:
    starts = []
    for _ in range(15):
        with serving(bench) as gateway:
            starts.append(gateway.ready_ms)
            idle = memory_mb(gateway.child.pid, "VmRSS")
    log = record_session(bench)
    lengthen(log, 100_000)
    with serving(bench) as gateway:
        timings = bench.run("node", SOURCE / "web/timings.js", gateway.link, log.stem)
    return [
        ("Ready, ms", statistics.median(starts)),
        ("Idle, MB", idle),
        *json.loads(timings).items(),
    ]


if __name__ == "__main__":
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (8192, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    )
    with temporary_bench() as one, temporary_bench() as other:
        print_table(["", "Figure"], measure_page(one) + measure_streams(other))
