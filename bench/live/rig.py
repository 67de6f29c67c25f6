"""What the live benchmarks share: their downloads, a loopback site, an MCP client and token counts."""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "porthole-bench"
NPM = [
    "@playwright/mcp@0.0.88",
    "agent-browser@0.41.2",
    "jspreadsheet-ce@5.0.4",
    "todomvc",
    "swagger-ui-dist",
]
LOOPBACK = "127.0.0.1,localhost"


def installed(path: str, *command: str | Path) -> Path:
    """Return a path in the cache, after running the command that makes it if it is missing."""
    if not (CACHE / path).exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        subprocess.run(command, cwd=CACHE, check=True)
    return CACHE / path


def node_modules() -> Path:
    return installed("node_modules", "npm", "install", "--prefix", ".", "--ignore-scripts", *NPM)


@cache
def built(package: str) -> Path:
    folder = HERE.parent if package.startswith("./live") else HERE.parent.parent
    program = CACHE / "built" / Path(package).name
    subprocess.run(["go", "build", "-o", program, package], cwd=folder, check=True)
    return program


@cache
def counter() -> subprocess.Popen[str]:
    return subprocess.Popen([built("./live/count")], text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def tokens(text: str) -> int:
    process = counter()
    assert process.stdout
    print(json.dumps(text), file=process.stdin, flush=True)
    return int(process.stdout.readline())


@dataclass
class Site:
    url: str
    reports: list[Any]  # what pages have posted


@contextmanager
def site(folders: dict[str, Path], page: Callable[[str], str | None] = lambda _: None) -> Iterator[Site]:
    """Serve folders by name, pages by address, and /slow?ms=N&text=WORDS."""
    reports: list[Any] = []

    class Handler(SimpleHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def translate_path(self, path: str) -> str:
            name, _, rest = path.lstrip("/").partition("/")
            self.directory = str(folders.get(name, HERE / "pages"))
            return super().translate_path(rest if name in folders else path)

        def send(self, text: str) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        def do_GET(self) -> None:
            if self.path.startswith("/slow"):
                query = parse_qs(urlsplit(self.path).query)
                time.sleep(int(query["ms"][0]) / 1000)
                self.send(query["text"][0])
            elif (text := page(self.path)) is not None:
                self.send(text)
            else:
                super().do_GET()

        def do_POST(self) -> None:
            reports.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send("")

        def log_message(self, *_: Any) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

        def handle_error(self, *_: Any) -> None:
            pass

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield Site(f"http://127.0.0.1:{server.server_port}", reports)
        server.shutdown()


def real_sites() -> dict[str, Path]:
    """Debian's python3.11-doc, postgresql-doc-15 and sqlite3-doc, and apps from npm."""
    docs = Path("/usr/share/doc")
    folders = {"python": docs / "python3.11/html", "pg": docs / "postgresql-doc-15/html", "sqlite": docs / "sqlite3"}
    if not all((folder / "index.html").exists() for folder in folders.values()):
        sys.exit("apt install python3.11-doc postgresql-doc-15 sqlite3-doc")
    return folders | {"npm": node_modules()}


class Mcp:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process, self.last = process, 0
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "bench", "version": "1"})
        self.send(method="notifications/initialized")

    def send(self, **message: Any) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def request(self, method: str, **params: Any) -> Any:
        self.last += 1
        self.send(id=self.last, method=method, params=params)
        for line in self.process.stdout or []:
            reply = json.loads(line)
            if reply.get("id") == self.last and "method" not in reply:
                return reply.get("result") or {"content": [{"text": f"error {reply['error']}"}]}
        sys.exit("the server ended without a reply")

    def call(self, tool: str, **arguments: Any) -> str:
        result = self.request("tools/call", name=tool, arguments=arguments)
        return "\n".join(part.get("text", "") for part in result["content"])


@contextmanager
def mcp(*command: str | Path, **settings: str) -> Iterator[Mcp]:
    with tempfile.TemporaryDirectory() as home:
        env = {**os.environ, "PORTHOLE_HOME": home, **settings}
        with subprocess.Popen(command, cwd=home, env=env, encoding="utf-8", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            yield Mcp(process)


@contextmanager
def porthole(**settings: str) -> Iterator[Mcp]:
    confined = {"PORTHOLE_ALLOW_PRIVATE": LOOPBACK, "PORTHOLE_ALLOWED_DOMAINS": LOOPBACK, "PORTHOLE_SEARCH": "local"}
    with mcp(built("./cmd/porthole"), "mcp", "--act", PORTHOLE_RATE="0", **confined, **settings) as server:
        yield server


MARKER = re.compile(r"\[((?:\\.|[^\]\\\n])*)\]\((\d+)\)")


class Reader:
    """A script's whole view of the web: Porthole's replies."""

    def __init__(self, server: Mcp) -> None:
        self.server = server
        self.replies: list[str] = []
        self.ref = ""

    def call(self, tool: str, **arguments: Any) -> str:
        reply = self.server.call(tool, **arguments)
        self.replies.append(reply)
        if found := re.search(r"^turn\d+view0", reply, re.MULTILINE):
            self.ref = found[0]
        return reply

    def open(self, url: str, **arguments: Any) -> str:
        return self.call("open", ref_id=url, live=True, **arguments)

    def act(self, *steps: dict[str, Any]) -> str:
        return self.call("act", ref_id=self.ref, steps=steps)

    def all(self, pattern: str) -> list[int]:
        """Return the ids of the markers that match, from the last reply that has any."""
        for reply in reversed(self.replies):
            if ids := [int(n) for text, n in MARKER.findall(reply) if re.search(pattern, text)]:
                return ids
        raise LookupError(f"no marker matches {pattern}")

    def id(self, pattern: str) -> int:
        return self.all(pattern)[0]

    def read(self, pattern: str) -> tuple[str, ...]:
        for reply in reversed(self.replies):
            if found := re.search(pattern, reply, re.MULTILINE):
                return found.groups()
        raise LookupError(f"no line matches {pattern}")


def step(do: str, control: int = 0, text: str = "", **more: Any) -> dict[str, Any]:
    return {key: value for key, value in {"do": do, "id": control, "text": text, **more}.items() if value}
