"""Stands in for alert services and feeds on loopback: receiver.py HTTP_PORT [SMTP_PORT]

Each request or mail is appended to received.jsonl. A request for /NAME is answered from the file replies/NAME, as
{"status", "headers", "body"}: first from one named with its query too. Without such a file the answer is 200.
The file may also give "most_bytes" for a body, and "most_requests" to take in all. replies/ADDRESS refuses a recipient.
"""

import json
import ssl
import sys
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

TAKEN: list[str] = []


def record(entry: dict[str, Any]) -> None:
    with open("received.jsonl", "a", encoding="utf-8") as log:
        log.write(json.dumps(entry) + "\n")


class Web(BaseHTTPRequestHandler):
    def answer(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        names = [self.path[1:].replace("/", "_"), self.path[1:].split("?")[0].replace("/", "_")]
        files = [Path("replies", name) for name in names if Path("replies", name).is_file()]
        reply = json.loads(files[0].read_text()) if files else {}
        status = reply.get("status", 200)
        if len(body) > reply.get("most_bytes", len(body)):
            status = 413
        elif len(TAKEN) >= reply.get("most_requests", len(TAKEN) + 1):
            status = 429
        elif status == 200:
            TAKEN.append(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        record({"path": self.path, "headers": headers, "text": body, "json": json.loads(body or "null"), "status": status})
        content = reply.get("body", "ok")
        self.send_response(status)
        for name, value in reply.get("headers", {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((content if isinstance(content, str) else json.dumps(content)).encode())

    do_GET = do_POST = answer


class Mailbox:
    async def handle_RCPT(self, server: Any, session: Any, envelope: Any, address: str, options: Any) -> str:
        refusal = Path("replies", address)
        if refusal.is_file():
            return refusal.read_text()
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server: Any, session: Any, envelope: Any) -> str:
        mail = message_from_bytes(envelope.content, policy=policy.default)
        headers = {name.lower(): str(value) for name, value in mail.items()}
        record({"path": "mail", "headers": headers, "text": mail.get_content(), "tls": session.ssl is not None, "status": 200})
        return "250 OK"


if len(sys.argv) > 2:
    from aiosmtpd.controller import Controller

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("smtp.pem", "smtp.key")
    Controller(Mailbox(), hostname="127.0.0.1", port=int(sys.argv[2]), tls_context=tls).start()
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Web).serve_forever()
