"""Thousands of TLS hosts on loopback, and configs that watch them."""

import base64
import datetime
import hashlib
import json
import os
import socket
from pathlib import Path
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat
from cryptography.x509.oid import ExtendedKeyUsageOID
from running import CORES, free_port, start, until


def pin_of(data: bytes) -> str:
    return base64.b64encode(hashlib.sha256(data).digest()).decode()


class Identity:
    """A key and its certificate: a CA's, unless the name has a dot. The key is a new P-256 one unless given."""

    def __init__(self, name: str, issuer: "Identity | None" = None,
                 key: ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey | None = None) -> None:
        self.key = key or ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        signer, now = issuer or self, datetime.datetime.utcnow()
        builder = x509.CertificateBuilder(
            signer.name, self.name, self.key.public_key(), x509.random_serial_number(), now - datetime.timedelta(1),
            now + datetime.timedelta(89 if "." in name else 3650),
        ).add_extension(x509.BasicConstraints("." not in name, None), True)
        if "." in name:
            builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
            builder = builder.add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
        self.pem: str = builder.sign(signer.key, hashes.SHA256()).public_bytes(Encoding.PEM).decode()
        self.chain = self.pem + (issuer.pem if issuer else "")
        self.pin = pin_of(self.key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo))

    def save(self, stem: str) -> None:
        Path(stem + ".pem").write_text(self.chain)
        Path(stem + ".key").write_bytes(self.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))


class Farm:
    """One nginx, on a core of its own, with a certificate for each of `count` hosts. It resumes no session.

    `curve` is the CAs'. With `has_rsa`, each host also has an RSA certificate. All of those share one key.
    """

    def __init__(self, name: str, count: int, curve: ec.EllipticCurve = ec.SECP256R1(), has_rsa: bool = False,
                 versions: str = "TLSv1.3") -> None:
        self.name, self.port = name, free_port()
        self.root = Identity(f"{name} root", key=ec.generate_private_key(curve))
        self.issuer = Identity(f"{name} issuer", self.root, ec.generate_private_key(curve))
        self.hosts = [f"h{index}.{name}.test" for index in range(count)]
        self.roots = f"{name}-roots.pem"
        self.pins: dict[str, str] = {}
        Path(self.roots).write_text(self.root.pem)
        Path(name).mkdir()
        rsa_key = rsa.generate_private_key(65537, 2048) if has_rsa else None
        servers = "".join(self.add_server(host, rsa_key) for host in self.hosts)
        folders = "".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        Path(f"{name}.conf").write_text(f"""
            daemon off; master_process off; pid {name}.pid; events {{ worker_connections 1000; }}
            http {{ access_log off; {folders} server_names_hash_max_size 65536; server_names_hash_bucket_size 128;
                    ssl_protocols {versions}; ssl_session_tickets off; {servers} }}""")
        start(["nginx", "-e", "/dev/null", "-p", os.getcwd(), "-c", f"{name}.conf"], CORES[0])
        until("nginx listens", lambda: socket.create_connection(("127.0.0.1", self.port)))

    def add_server(self, host: str, rsa_key: rsa.RSAPrivateKey | None) -> str:
        """Writes the host's certificates, and returns its block for nginx."""
        leaf, stems = Identity(host, self.issuer), [f"{self.name}/{host}"]
        leaf.save(stems[0])
        self.pins[host] = leaf.pin
        if rsa_key:
            stems.append(stems[0] + ".rsa")
            Identity(host, self.issuer, rsa_key).save(stems[1])
        pairs = "".join(f"ssl_certificate {stem}.pem; ssl_certificate_key {stem}.key;" for stem in stems)
        return f"server {{ listen 127.0.0.1:{self.port} ssl; server_name {host}; {pairs} return 204; }}\n"

    def config(self, count: int, releases: int = 1, elsewhere: dict[int, int] | None = None, **more: Any) -> str:
        """Writes ./pinwatch.yaml. `elsewhere` moves hosts to other ports.

        Each release has a spare pin of its own, so that no two are judged as one.
        """
        sets = [{"hosts": f"*.{self.name}.test", "sha256": [self.root.pin, pin_of(bytes([index]))]}
                for index in range(releases)]
        app = {"name": "app", "releases": [{"version": str(index), "pins": pins} for index, pins in enumerate(sets)]}
        endpoints = [{"host": host, "connect": f"127.0.0.1:{(elsewhere or {}).get(index, self.port)}"}
                     for index, host in enumerate(self.hosts[:count])]
        whole = {"ca_files": self.roots, "apps": [app], "endpoints": endpoints} | more
        Path("pinwatch.yaml").write_text(json.dumps(whole))
        return "pinwatch.yaml"
