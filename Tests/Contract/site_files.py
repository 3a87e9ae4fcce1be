"""A site whose keys, certificates and clock are the same in every run, so that finding ids are too."""
import base64
import hashlib
import json
import os
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

HOST = "api.shop.test"
NOW = "2027-01-15 12:00:00"
# An ECDSA signature differs each time that it is made, so the certificates are stored. Their keys are derived.
CERTIFICATES: dict[str, str] = json.loads((Path(__file__).parent / "certificates.json").read_text())
KEY_OF = {"current": "current", "renewed": "current", "expired": "current", "backup": "backup", "new": "new"}


def key(name: str) -> ec.EllipticCurvePrivateKey:
    return ec.derive_private_key(int.from_bytes(hashlib.sha224(name.encode()).digest(), "big"), ec.SECP256R1())


def key_text(name: str) -> str:
    return key(name).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode()


def pin(name: str) -> str:
    info = key(name).public_key().public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
    return base64.b64encode(hashlib.sha256(info).digest()).decode()


def chain_text(name: str) -> str:
    return CERTIFICATES[name] + CERTIFICATES["issuer"]


def android_config(*pins: str) -> str:
    items = "".join(f'<pin digest="SHA-256">{text}</pin>\n' for text in pins)
    return (f"<network-security-config>\n<domain-config>\n<domain>{HOST}</domain>\n<pin-set>\n{items}</pin-set>\n"
            "</domain-config>\n</network-security-config>\n")


class Site:
    """A folder with two releases of an app, a TLS server and a webhook's receiver."""

    def __init__(self, folder: Path, program: str) -> None:
        self.folder = folder
        self.program = program
        self.webhooks: list[Any] = []
        for name, key_name in KEY_OF.items():
            self.write(f"{name}.pem", chain_text(name))
            self.write(f"{name}.key", key_text(key_name))
        self.write("roots.pem", CERTIFICATES["root"])
        self.write("4.1.xml", android_config(pin("current"), pin("lost")))
        self.write("4.2.xml", android_config(pin("current"), pin("backup")))
        self.serve("current")
        self.address = self.start_tls_server()
        self.webhook_url = self.start_receiver()
        self.configure()

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def configure(self, tolerate: float = 0, endpoint: dict[str, Any] | None = None, **more: Any) -> None:
        releases = [{"version": "4.1", "pins": "4.1.xml", "share": 2},
                    {"version": "4.2", "pins": "4.2.xml", "share": 98}]
        self.write("pinwatch.yaml", json.dumps({
            "ca_files": ["roots.pem"],
            "apps": [{"name": "shop", "tolerate": tolerate, "releases": releases}],
            "endpoints": [{"host": HOST, "connect": self.address, "owner": "platform", **(endpoint or {})}],
            **more}, indent=1))

    def certbot(self, settings: str, *versions: str) -> None:
        for number, name in enumerate(versions, 1):
            self.write(f"le/archive/{HOST}/fullchain{number}.pem", chain_text(name))
            self.write(f"le/archive/{HOST}/privkey{number}.pem", key_text(KEY_OF[name]))
        live = self.folder / "le/live" / HOST
        live.mkdir(parents=True)
        for kind in ("fullchain", "privkey"):
            (live / f"{kind}.pem").symlink_to(f"../../archive/{HOST}/{kind}{len(versions)}.pem")
        self.write(f"le/renewal/{HOST}.conf",
                   f"version = 2.1.0\n[renewalparams]\nauthenticator = webroot\nkey_type = ecdsa\n{settings}\n")

    def fill_install_folder(self) -> None:
        self.write("tls/fullchain.pem", chain_text("current"))
        self.write("tls/privkey.pem", key_text("current"))

    def serve(self, name: str) -> None:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.folder / f"{name}.pem", self.folder / f"{name}.key")
        self.context = context

    def start(self, line: str) -> "subprocess.Popen[str]":
        environment = {"PATH": os.environ["PATH"], "TZ": "UTC", "HOME": str(self.folder),
                       "PINWATCH_ROOT": "/nonexistent", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
        environment |= {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        return subprocess.Popen(
            ["faketime", "-m", NOW, self.program, *line.split()], cwd=self.folder, env=environment, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)

    def run(self, line: str) -> dict[str, Any]:
        """The exit code, and the JSON if any was printed."""
        process = self.start(line)
        output = process.communicate(timeout=120)[0]
        return {"exit": process.returncode} | ({"json": json.loads(output)} if output.startswith("{") else {})

    def json(self, line: str) -> dict[str, Any]:
        return self.run(line + " --format json")

    def start_tls_server(self) -> str:
        listener = socket.create_server(("127.0.0.1", 0))

        def accept() -> None:
            while True:
                connection = listener.accept()[0]
                try:
                    self.context.wrap_socket(connection, server_side=True).close()
                except OSError:
                    pass  # The probe asks for an RSA certificate too, which is refused.

        threading.Thread(target=accept, daemon=True).start()
        return f"127.0.0.1:{listener.getsockname()[1]}"

    def start_receiver(self) -> str:
        webhooks = self.webhooks

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                webhooks.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response(204)
                self.end_headers()

            def log_message(self, format: str, *arguments: Any) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}/"
