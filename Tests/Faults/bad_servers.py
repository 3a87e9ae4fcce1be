"""Servers on loopback that misbehave, each in its own way."""

import random
import socket
import struct
import threading
import time
from typing import Callable

Handler = Callable[[socket.socket], None]


def stall(_: socket.socket) -> None:
    time.sleep(30)


def drip(client: socket.socket) -> None:
    for byte in b"\x16\3\3\x10\0" + bytes(200):
        client.send(bytes([byte]))
        time.sleep(0.2)


def reset(client: socket.socket) -> None:
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def flood(client: socket.socket) -> None:
    """HelloRequests, which a client may ignore for ever."""
    while True:
        client.sendall(b"\x16\3\3\0\4\0\0\0\0" * 9999)


def sending_certificates(body: bytes) -> Handler:
    """A TLS 1.2 server's first flight, with `body` as its list of certificates."""

    def counted(part: bytes) -> bytes:
        return len(part).to_bytes(3, "big") + part

    hello = b"\3\3" + bytes(32) + b"\0\xc0\x2b\0\0\5\xff\1\0\1\0"
    flight = b"\x02" + counted(hello) + b"\x0b" + counted(counted(body))
    pieces = [flight[at:at + 9000] for at in range(0, len(flight), 9000)]
    records = b"".join(b"\x16\3\3" + struct.pack(">H", len(piece)) + piece for piece in pieces)

    def handle(client: socket.socket) -> None:
        client.recv(9999)
        client.sendall(records)
        time.sleep(5)

    return handle


def serve(handle: Handler) -> int:
    server = socket.create_server(("127.0.0.1", 0), backlog=1000)

    def answer(client: socket.socket) -> None:
        with client:
            try:
                handle(client)
            except OSError:
                pass

    def accept() -> None:
        while True:
            threading.Thread(target=answer, args=(server.accept()[0],), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return int(server.getsockname()[1])


def start_bad_servers() -> list[int]:
    """Their ports."""
    huge = sending_certificates(bytes(5_000_000))
    malformed = sending_certificates(b"\0\1\0" + random.Random(7469).randbytes(256))
    return [serve(handler) for handler in (stall, drip, reset, flood, huge, malformed)]
