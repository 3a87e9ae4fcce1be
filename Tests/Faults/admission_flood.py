"""A flood of admission requests: valid, malformed and oversized ones, on many connections at once."""

import base64
import http.client
import json
import random
import re
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from farm import Farm, Identity, pin_of
from running import Daemon, free_port, get, until

CONNECTIONS = 100
BODY_LIMIT = 8 << 20
# The memory limit that the Helm chart gives the daemon.
MOST_MEBIBYTES = 512
ENDPOINTS = 20
STATE = "admission.db"


@dataclass(frozen=True)
class Request:
    name: str
    body: bytes
    status: int
    is_allowed: bool | None = None


def key_pem(identity: Identity) -> bytes:
    return identity.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())


def traces_of(identity: Identity) -> list[bytes]:
    """Pieces by which its private key would be known: as PEM, as a Secret holds that, and as a bare number."""
    assert isinstance(identity.key, ec.EllipticCurvePrivateKey)
    pem, number = key_pem(identity), identity.key.private_numbers().private_value.to_bytes(32, "big")
    # The first 76 bytes of the PEM are the same for every P-256 key.
    return [pem[76:92], base64.b64encode(pem)[104:144], number, number.hex().encode()]


def review(name: str, new: Identity, old: Identity, key_of: Identity | None = None) -> bytes:
    """The UPDATE of a Secret."""

    def secret(chain: str, key: bytes) -> dict[str, object]:
        data = {"tls.crt": base64.b64encode(chain.encode()).decode(), "tls.key": base64.b64encode(key).decode()}
        return {"kind": "Secret", "metadata": {"name": name, "namespace": "shop"}, "data": data}

    request = {"uid": name, "operation": "UPDATE", "object": secret(new.chain, key_pem(key_of or new)),
               "oldObject": secret(old.chain, key_pem(old))}
    return json.dumps({"kind": "AdmissionReview", "request": request}).encode()


class Webhook:
    """A daemon that probes every second and serves the webhook. Its app pins one key for one host."""

    def __init__(self, farm: Farm) -> None:
        self.port, host = free_port(), farm.hosts[ENDPOINTS]
        self.served, self.stranger = Identity(host, farm.issuer), Identity(host, farm.issuer)
        self.renewed = Identity(host, farm.issuer, self.served.key)
        self.key_traces = traces_of(self.served) + traces_of(self.stranger)
        Identity("webhook.test", farm.issuer).save("webhook")
        pins = [{"hosts": host, "sha256": [self.served.pin, pin_of(b"spare")]},
                {"hosts": farm.hosts[:ENDPOINTS], "sha256": [farm.root.pin, pin_of(b"spare")]}]
        listener = {"listen": f"127.0.0.1:{self.port}", "cert": "webhook.pem", "key": "webhook.key"}
        farm.config(ENDPOINTS, apps=[{"name": "app", "pins": pins}], interval="1s", state=STATE, admission=listener)
        self.context = ssl.create_default_context(cafile=farm.roots)
        self.context.check_hostname = False
        self.daemon = Daemon()
        self.daemon.wait_for_probes(ENDPOINTS)

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=self.context)

    def requests(self, client: int) -> list[Request]:
        renewal = review(f"kept-{client}", self.renewed, self.served)
        return [
            Request(f"kept-{client}", renewal, 200, is_allowed=True),
            Request(f"new-{client}", review(f"new-{client}", self.stranger, self.served), 200, is_allowed=False),
            Request(f"odd-{client}", review(f"odd-{client}", self.renewed, self.served, key_of=self.stranger), 200,
                    is_allowed=False),
            Request("cut short", renewal[:-20], 400),
            Request("of another kind", renewal.replace(b"AdmissionReview", b"Pod"), 400),
            Request("a bare key", key_pem(self.served), 400),
            Request("nested deeply", b"[" * 50_000, 400),
            Request("noise", random.Random(client).randbytes(2000), 400),
        ]

    def ask(self, connection: http.client.HTTPSConnection, request: Request) -> None:
        connection.request("POST", "/admit", request.body)
        reply = connection.getresponse()
        text = reply.read()
        self.require_no_key("a reply", text)
        assert reply.status == request.status, f"{request.name} got {reply.status}: {text!r}"
        if request.is_allowed is not None:
            answer = json.loads(text)["response"]
            assert (answer["uid"], answer["allowed"]) == (request.name, request.is_allowed), f"{request.name}: {answer}"

    def require_no_key(self, place: str, content: bytes) -> None:
        assert not any(trace in content for trace in self.key_traces), f"{place} holds a private key"

    def mebibytes(self, measure: str) -> int:
        status = Path(f"/proc/{self.daemon.process.pid}/status").read_text()
        return int(re.findall(rf"{measure}:\s+(\d+) kB", status)[0]) >> 10


def send_small_requests(webhook: Webhook, client: int, rounds: int) -> None:
    connection, requests = webhook.connect(), webhook.requests(client) * rounds
    random.Random(client).shuffle(requests)
    for request in requests:
        webhook.ask(connection, request)
    connection.putrequest("POST", "/admit")
    connection.putheader("Content-Length", str(BODY_LIMIT + 1))
    connection.endheaders()
    assert connection.getresponse().status == 413, "a body that is declared to be too long was not refused"
    connection.close()


def send_oversized_bodies(webhook: Webhook) -> None:
    """Their length is not declared, so the daemon must read them. All are near the limit before any goes over it."""
    piece, all_are_near = bytes(1 << 16), threading.Barrier(CONNECTIONS, timeout=60)

    def send(_: int) -> None:
        connection = webhook.connect()
        connection.putrequest("POST", "/admit")
        connection.putheader("Transfer-Encoding", "chunked")
        connection.endheaders()
        chunk = b"%x\r\n%b\r\n" % (len(piece), piece)
        for _ in range(BODY_LIMIT // len(piece)):
            connection.send(chunk)
        all_are_near.wait()
        connection.send(chunk + b"0\r\n\r\n")
        assert connection.getresponse().status == 413, "an oversized body was not refused"
        connection.close()

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        list(pool.map(send, range(CONNECTIONS)))


def send_wave(webhook: Webhook, rounds: int) -> int:
    """Returns the daemon's memory after it. Every endpoint must be probed again while the requests still come."""
    goal = webhook.daemon.probes() + 2 * ENDPOINTS
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        for bursts in range(1, 21):
            list(pool.map(lambda client: send_small_requests(webhook, client, rounds), range(CONNECTIONS)))
            if webhook.daemon.probes() >= goal:
                print(f"  every endpoint was probed twice within {bursts} bursts of requests", flush=True)
                return webhook.mebibytes("VmRSS")
    raise AssertionError("the daemon stopped probing in the flood")


def flood(farm: Farm, rounds: int) -> None:
    webhook = Webhook(farm)
    daemon = webhook.daemon
    first, _, last = [send_wave(webhook, rounds) for _ in range(3)]
    small_peak = webhook.mebibytes("VmHWM")
    send_oversized_bodies(webhook)
    peak = webhook.mebibytes("VmHWM")
    print(f"  {first} MiB after the first wave and {last} MiB after the last; at most {small_peak} MiB in them,"
          f" and {peak} MiB under oversized bodies", flush=True)
    send_small_requests(webhook, 0, 1)
    daemon.wait_for_probes(ENDPOINTS)
    status = daemon.status()
    verdicts = [verdict["outcome"] for seen in status["observations"] for verdict in seen["verdicts"]]
    assert verdicts.count("connects") == ENDPOINTS and not status["errors"], f"{verdicts} {status['errors']}"
    until("a denial is recorded", lambda: webhook.stranger.pin.encode() in Path(STATE).read_bytes(), 20)
    webhook.require_no_key("the daemon's status", get(daemon.port, "/api/status").encode())
    daemon.kill()
    for file in [Path("children.log"), *Path().glob(f"{STATE}*")]:
        webhook.require_no_key(file.name, file.read_bytes())
    assert last <= first * 1.25 + 10, "memory grows with the number of requests"
    assert peak <= MOST_MEBIBYTES, f"the daemon took {peak} MiB"
