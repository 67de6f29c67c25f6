"""Run porthole and small sites on loopback, for the client checks."""

import contextlib
import json
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextlib.contextmanager
def site(handler: Callable[..., BaseHTTPRequestHandler]) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass

    def answer(self, kind: str, body: str, status: int = 200) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())


@contextlib.contextmanager
def settings(**more: str) -> Iterator[dict[str, str]]:
    """Give the variables of a new store, confined to loopback."""
    with tempfile.TemporaryDirectory() as home:
        values = {"HOME": home, "ALLOW_PRIVATE": "127.0.0.1", "ALLOWED_DOMAINS": "127.0.0.1,localhost", "SEARCH": "local"}
        yield {f"PORTHOLE_{name}": value for name, value in (values | {"JS": "never", "RATE": "0"} | more).items()}


@contextlib.contextmanager
def serving(binary: str, **more: str) -> Iterator[tuple[str, str]]:
    """Give the URL of a new server and its key, and check that SIGTERM ends it cleanly."""
    with settings(**more) as env:
        made = subprocess.run([binary, "keys", "make", "check", "--rate", "0"], env=env, check=True, capture_output=True, text=True)
        with subprocess.Popen([binary, "serve", "--addr", "127.0.0.1:0"], env=env, stderr=subprocess.PIPE, text=True) as server:
            assert server.stderr
            try:
                url = json.loads(server.stderr.readline())["url"]
                threading.Thread(target=server.stderr.read, daemon=True).start()
                yield url, made.stdout.strip()
            finally:
                server.terminate()
            assert server.wait() == 0, "the server did not stop cleanly"
