"""Certificates, servers and a way to run pinwatch, for the benchmark and the fault run. All is on loopback."""

import base64
import datetime
import hashlib
import json
import os
import re
import socket
import subprocess
import time
import urllib.request
from pathlib import Path
from typing import Any, Callable

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PINWATCH = os.environ.get("PINWATCH", str(Path(__file__).resolve().parent.parent / ".build/release/pinwatch"))
ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/bin", "OPENSSL_CONF": "/dev/null", "PINWATCH_ROOT": "/nonexistent"}
CORES = sorted(os.sched_getaffinity(0))
children: list["subprocess.Popen[bytes]"] = []


class Identity:
    """A key and its certificate: a CA's, unless the name has a dot."""

    def __init__(self, name: str, issuer: "Identity | None" = None, curve: ec.EllipticCurve = ec.SECP256R1()) -> None:
        self.key = ec.generate_private_key(curve)
        self.name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        signer, now = issuer or self, datetime.datetime.utcnow()
        builder = x509.CertificateBuilder(
            signer.name, self.name, self.key.public_key(), x509.random_serial_number(), now - datetime.timedelta(1),
            now + datetime.timedelta(89 if "." in name else 3650),
        ).add_extension(x509.BasicConstraints("." not in name, None), True)
        if "." in name:
            builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
        self.pem = builder.sign(signer.key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()
        self.chain = self.pem + (issuer.pem if issuer else "")
        info = self.key.public_key().public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
        self.pin = base64.b64encode(hashlib.sha256(info).digest()).decode()

    def save(self, stem: str) -> None:
        Path(stem + ".pem").write_text(self.chain)
        Path(stem + ".key").write_bytes(self.key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def start(command: list[str], core: int = CORES[-1], **environment: str) -> "subprocess.Popen[bytes]":
    with open("children.log", "ab") as log:
        children.append(subprocess.Popen(["taskset", "-c", str(core), *command], env=ENVIRONMENT | environment, stdout=log, stderr=log))
    return children[-1]


def stop_all() -> None:
    for child in children:
        child.kill()
        child.wait()


def until(what: str, condition: Callable[[], Any], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if condition():
                return
        except OSError:
            pass
        time.sleep(0.05)
    raise AssertionError(f"never happened: {what}")


def get(port: int, path: str) -> str:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return str(opener.open(f"http://127.0.0.1:{port}{path}", timeout=60).read().decode())


class Farm:
    """One nginx, on a core of its own, with a certificate for each of `count` hosts. It resumes no session."""

    def __init__(self, name: str, count: int, curve: ec.EllipticCurve = ec.SECP256R1()) -> None:
        self.name, self.port = name, free_port()
        self.root = Identity(f"{name} root", curve=curve)
        self.issuer = Identity(f"{name} issuer", self.root, curve)
        self.hosts = [f"h{index}.{name}.test" for index in range(count)]
        self.roots = f"{name}-roots.pem"
        Path(self.roots).write_text(self.root.pem)
        Path(name).mkdir()
        self.pins = {}
        for host in self.hosts:
            leaf = Identity(host, self.issuer)
            leaf.save(f"{name}/{host}")
            self.pins[host] = leaf.pin
        servers = "".join(
            f"server {{ listen 127.0.0.1:{self.port} ssl; server_name {host}; ssl_certificate {name}/{host}.pem;"
            f" ssl_certificate_key {name}/{host}.key; return 204; }}\n" for host in self.hosts)
        folders = "".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        Path(f"{name}.conf").write_text(
            f"daemon off; master_process off; pid {name}.pid; events {{ worker_connections 1000; }} http {{ access_log off;"
            f"{folders} server_names_hash_max_size 65536; server_names_hash_bucket_size 128; ssl_protocols TLSv1.3;"
            f"ssl_session_tickets off;\n{servers}}}")
        start(["nginx", "-e", "/dev/null", "-p", os.getcwd(), "-c", f"{name}.conf"], CORES[0])
        until("nginx listens", lambda: socket.create_connection(("127.0.0.1", self.port)))

    def config(self, count: int, releases: int = 1, elsewhere: dict[int, int] | None = None, **more: Any) -> str:
        """Each release has a spare pin of its own, so that no two are judged as one. `elsewhere` moves hosts to other ports."""
        spares = [base64.b64encode(hashlib.sha256(bytes([index])).digest()).decode() for index in range(releases)]
        entries = [{"version": str(index), "pins": {"hosts": f"*.{self.name}.test", "sha256": [self.root.pin, spare]}}
                   for index, spare in enumerate(spares)]
        endpoints = [{"host": host, "connect": f"127.0.0.1:{(elsewhere or {}).get(index, self.port)}"}
                     for index, host in enumerate(self.hosts[:count])]
        Path("pinwatch.yaml").write_text(json.dumps(
            {"ca_files": self.roots, "apps": [{"name": "app", "releases": entries}], "endpoints": endpoints} | more))
        return "pinwatch.yaml"


class Daemon:
    def __init__(self, prefix: list[str] | None = None, **environment: str) -> None:
        self.port = free_port()
        self.process = start([*(prefix or []), PINWATCH, "daemon", "--listen", f"127.0.0.1:{self.port}"], CORES[-1], **environment)
        until("the daemon answers", lambda: get(self.port, "/healthz"))

    def probes(self) -> int:
        return int(re.findall(r"\npinwatch_probes_total (\d+)", get(self.port, "/metrics"))[0])

    def status(self) -> dict[str, Any]:
        return dict(json.loads(get(self.port, "/api/status")))

    def kill(self) -> None:
        assert self.process.poll() is None, "the daemon died"
        self.process.kill()
        self.process.wait()
