"""A machine on which certbot renews a certificate with Pebble, and nginx serves it. All is on loopback."""

import http.client
import json
import os
import socket
import ssl
import subprocess
import time
from pathlib import Path
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from farm import Identity, pin_of
from running import ENVIRONMENT, PINWATCH, free_port, start, until
from small_disk import SmallDisk

HOST = "api.test"
LIVE = f"etc/letsencrypt/live/{HOST}"


def pin_of_leaf(leaf: x509.Certificate) -> str:
    return pin_of(leaf.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo))


def fetch(host: str, port: int, path: str, roots: str) -> tuple[str, x509.Certificate]:
    """The page and the leaf that `host` serves at this port of loopback. The chain must be valid under `roots`."""
    context = ssl.create_default_context(cafile=roots)
    with context.wrap_socket(socket.create_connection(("127.0.0.1", port), 10), server_hostname=host) as stream:
        leaf = x509.load_der_x509_certificate(stream.getpeercert(True) or b"")
        stream.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
        reply = http.client.HTTPResponse(stream)
        reply.begin()
        return reply.read().decode(), leaf


class Pebble:
    """An ACME server that passes every challenge. Its clients must trust `own_root`, and it issues under `roots`."""

    def __init__(self, name: str) -> None:
        port, admin = free_port(), free_port()
        self.directory = f"https://localhost:{port}/dir"
        self.own_root, self.roots = os.path.abspath(f"{name}.pem"), os.path.abspath(f"{name}-roots.pem")
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
             "/CN=localhost", "-addext", "subjectAltName=DNS:localhost", "-keyout", f"{name}.key", "-out",
             self.own_root], capture_output=True, check=True)
        settings = {"listenAddress": f"127.0.0.1:{port}", "managementListenAddress": f"127.0.0.1:{admin}",
                    "certificate": self.own_root, "privateKey": f"{name}.key", "certificateValidityPeriod": 90 * 86400}
        Path(f"{name}.json").write_text(json.dumps({"pebble": settings}))
        start(["pebble", "-config", f"{name}.json"],
              PEBBLE_VA_ALWAYS_VALID="1", PEBBLE_VA_NOSLEEP="1", PEBBLE_WFE_NONCEREJECT="0", PEBBLE_AUTHZREUSE="100")
        until("Pebble answers",
              lambda: Path(self.roots).write_text(fetch("localhost", admin, "/roots/0", self.own_root)[0]))


class AcmeHost:
    """Its /etc and /var are on a small disk. Its one app pins the first key and a backup, and `init` has run."""

    def __init__(self, name: str) -> None:
        self.pebble, self.port = Pebble(f"{name}-pebble"), free_port()
        # What is no part of the machine's own state lies off the disk: keys for the operator, logs and copies.
        self.beside = Path(name).absolute()
        self.beside.mkdir()
        self.disk = SmallDisk(f"{name}/disk", 4)
        self.root = self.beside / "disk"
        self.environment = ENVIRONMENT | {
            "PINWATCH_ROOT": str(self.root), "PINWATCH_CONFIG": f"{self.root}/etc/pinwatch/pinwatch.yaml",
            "HOME": str(self.beside), "TMPDIR": str(self.beside), "SSL_CERT_FILE": self.pebble.roots,
            "REQUESTS_CA_BUNDLE": self.pebble.own_root}
        self.nginx = ["nginx", "-e", "stderr", "-c", f"{self.root}/etc/nginx/nginx.conf"]
        for folder in ("etc/nginx", "etc/pinwatch", "var"):
            (self.disk.path / folder).mkdir(parents=True)
        self.certbot("certonly", "--webroot", "-w", str(self.beside), "-d", HOST, "--agree-tos",
                     "--register-unsafely-without-email", "--server", self.pebble.directory)
        self.start_nginx()
        backup = Identity(HOST)
        backup.save(f"{self.beside}/backup")
        self.first_pin, self.backup_pin, self.backup_key = self.certbots_pin(), backup.pin, f"{self.beside}/backup.key"
        self.ship_app(self.first_pin, self.backup_pin)
        self.succeed(PINWATCH, "init", f"{self.root}/etc/app.sh", "--output", self.environment["PINWATCH_CONFIG"])
        config = self.disk.path / "etc/pinwatch/pinwatch.yaml"
        address = f"    connect: 127.0.0.1:{self.port}\n"
        config.write_text(config.read_text().replace("    renewal:", address + "    renewal:"))

    def run(self, *command: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([*self.disk.enter, *command], env=self.environment, capture_output=True, text=True,
                              timeout=120, check=False)

    def succeed(self, *command: str) -> str:
        done = self.run(*command)
        assert done.returncode == 0, f"`{' '.join(command)}` exited {done.returncode}: {done.stdout}{done.stderr}"
        return done.stdout

    def report(self, *words: str) -> dict[str, Any]:
        return dict(json.loads(self.succeed(PINWATCH, *words, "--format", "json")))

    def certbot(self, *words: str) -> None:
        self.succeed("certbot", *words, "--non-interactive", "--config-dir", f"{self.root}/etc/letsencrypt",
                     "--work-dir", f"{self.beside}/work", "--logs-dir", f"{self.beside}/logs")

    def ship_app(self, *pins: str) -> None:
        joined = ";".join(f"sha256//{pin}" for pin in pins)
        (self.disk.path / "etc/app.sh").write_text(f"curl --pinnedpubkey '{joined}' https://{HOST}/\n")

    def start_nginx(self) -> None:
        folders = "".join(
            f"{kind}_temp_path {self.beside}/temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (self.beside / "answer.conf").write_text("return 204;")
        (self.disk.path / "etc/nginx/nginx.conf").write_text(f"""
            user root; pid {self.beside}/nginx.pid; error_log stderr; events {{}}
            http {{ access_log off; {folders}
                server {{
                    listen 127.0.0.1:{self.port} ssl;
                    ssl_certificate {self.root}/{LIVE}/fullchain.pem;
                    ssl_certificate_key {self.root}/{LIVE}/privkey.pem;
                    include {self.beside}/answer.conf;
                }}
            }}\n""")
        self.server = start([*self.disk.enter, *self.nginx, "-g", "daemon off;"])
        until("nginx serves", self.served_pin)

    def stop(self) -> None:
        """nginx must be asked, since its workers would outlive a kill."""
        self.server.terminate()
        self.server.wait()

    def served_pin(self) -> str:
        return pin_of_leaf(fetch(HOST, self.port, "/", self.pebble.roots)[1])

    def certbots_pin(self) -> str:
        return pin_of_leaf(x509.load_pem_x509_certificate(self.succeed("cat", f"{self.root}/{LIVE}/cert.pem").encode()))

    def pair(self) -> str:
        """What certbot's four links lead to."""
        names = ("cert", "chain", "fullchain", "privkey")
        return self.succeed("cat", *(f"{self.root}/{LIVE}/{name}.pem" for name in names))

    def reload(self) -> str:
        """Tests nginx's config, reloads it, and returns the pin that it then serves.

        nginx goes on with its old config if a reload fails, so each reload brings a new answer to wait for. The
        handshake that carries this answer proves that the chain is valid and that the key is the leaf's.
        """
        answer, pins = str(time.monotonic_ns()), []
        (self.beside / "answer.conf").write_text(f"return 200 {answer};")
        self.succeed(*self.nginx, "-t")
        self.succeed(*self.nginx, "-s", "reload")
        children = Path(f"/proc/{self.server.pid}/task/{self.server.pid}/children")

        def has_reloaded() -> bool:
            page, leaf = fetch(HOST, self.port, "/", self.pebble.roots)
            pins.append(pin_of_leaf(leaf))
            return page == answer and len(children.read_text().split()) == 1

        until("nginx has reloaded, and its old worker has gone", has_reloaded, 20)
        return pins[-1]

    def contents(self) -> dict[str, str]:
        """A digest of what each path under /etc reads as, through any links."""
        listing = self.succeed("find", "-L", f"{self.root}/etc", "-type", "f", "-exec", "sha256sum", "{}", "+")
        return {path: digest for digest, path in (line.split(maxsplit=1) for line in listing.splitlines())}

    def private_keys(self) -> set[str]:
        """A digest of each private key on the disk, wherever it lies."""
        files = [Path(folder, name) for folder, _, names in os.walk(self.disk.path) for name in names]
        texts = [file.read_bytes() for file in files if not file.is_symlink()]
        keys = [text.split(b"PRIVATE KEY-----")[1] for text in texts if b"PRIVATE KEY-----\n" in text]
        return set(map(pin_of, keys))

    def save(self, name: str) -> None:
        self.succeed("tar", "-cf", f"{self.beside}/{name}.tar", "-C", str(self.root), "etc", "var")

    def unpack(self, name: str) -> None:
        """Goes back to saved files."""
        self.succeed("rm", "-rf", f"{self.root}/etc", f"{self.root}/var")
        self.succeed("tar", "-xf", f"{self.beside}/{name}.tar", "-C", str(self.root))

    def restore(self, name: str) -> str:
        """Goes back to saved files, and returns the pin that is then served."""
        self.unpack(name)
        return self.reload()
