"""Three tasks on real apps, done from Porthole's replies and checked from outside. usage: tasks.py [-v]"""

import base64
import getpass
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rig import Reader, Site, installed, porthole, real_sites, site, step, tokens

USER, PASSWORD = "tester", secrets.token_hex(8)
GITEA_SETTINGS = """WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""
TABLE = [["Port", "Tides", "Range", "Note"]] + [[f"Port {n}", str(2 + n % 3), f"{n * 0.7:.1f}", f"berth {n}, east"] for n in range(1, 11)]


@contextmanager
def gitea() -> Iterator[str]:
    program = installed("gitea/bin/gitea", "micromamba", "create", "-qy", "-p", "./gitea", "-c", "conda-forge", "gitea")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "app.ini")
        settings.write_text(GITEA_SETTINGS.format(folder=folder, port=port))
        copy = shutil.copy(program, folder)
        user = "nobody" if os.geteuid() == 0 else None  # it does not run as root
        if user:
            shutil.chown(folder, user)
            shutil.chown(settings, user)

        def start(*arguments: str) -> subprocess.Popen[bytes]:
            env = {"HOME": folder, "PATH": os.environ["PATH"], "USER": user or getpass.getuser()}
            return subprocess.Popen([copy, "-c", settings, *arguments], user=user, cwd=folder, env=env, stdout=subprocess.DEVNULL)

        start("migrate").wait()
        start("admin", "user", "create", "--username", USER, "--password", PASSWORD, "--email", "tester@example.org").wait()
        with start("web") as process:
            try:
                for _ in range(300):
                    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                        break
                    time.sleep(0.1)
                yield f"http://127.0.0.1:{port}"
            finally:
                process.terminate()


def search_docs(r: Reader, served: Site) -> bool:
    """What is the default maxsize of functools.lru_cache?"""
    r.open(f"{served.url}/python/search.html")
    r.act(step("type", r.id("^textbox"), "lru_cache\n"))
    r.call("click", ref_id=r.ref, id=r.id("functools.lru_cache"), query="default maxsize of lru_cache")
    return r.read(r"maxsize=(\d+)")[0] == "128"


def create_repository(r: Reader, url: str) -> bool:
    r.open(f"{url}/user/login")
    r.act(step("type", r.id("^textbox: Username"), USER), step("type", r.id("^password"), secret="gitea"), step("press", text="Enter"))
    r.act(step("click", r.id("New Repository")))
    name, private = r.id("^textbox: Repository Name"), r.id("^checkbox: Make repository private")
    r.act(step("type", name, "tides"), step("click", private), step("press", name, "Enter"))
    login = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
    request = urllib.request.Request(f"{url}/api/v1/repos/{USER}/tides", headers={"Authorization": f"Basic {login}"})
    with urllib.request.urlopen(request) as answer:
        return json.load(answer)["private"] is True and PASSWORD not in "".join(r.replies)


def copy_table(r: Reader, served: Site) -> bool:
    rows = re.findall(r"^(L\d+): \|", r.call("open", ref_id=f"{served.url}/table"), re.MULTILINE)
    citation = f"{r.ref}:{rows[0]}-{rows[-1]}"
    r.open(f"{served.url}/sheet.html")
    r.act(step("paste", r.id("^grid"), **{"from": citation}))
    time.sleep(0.5)  # for the grid's report
    return [[str(cell) for cell in row] for row in served.reports[-1]] == TABLE


def table_page(address: str) -> str | None:
    rows = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in TABLE)
    return f"<title>Tides</title><h1>Tides</h1><table>{rows}</table>" if address == "/table" else None


def main() -> bool:
    with (
        site(real_sites(), table_page) as served,
        gitea() as url,
        porthole(PORTHOLE_SECRETS=f"gitea={url}", PORTHOLE_SECRET_GITEA=PASSWORD) as server,
    ):
        done, calls, cost = 0, 0, 0
        for name, task in {
            "Python docs": lambda r: search_docs(r, served),
            "Gitea": lambda r: create_repository(r, url),
            "Jspreadsheet": lambda r: copy_table(r, served),
        }.items():
            reader, solved = Reader(server), False
            with suppress(LookupError, OSError):
                solved = task(reader)
            if "-v" in sys.argv or not solved:
                print(*reader.replies, sep="\n\n", file=sys.stderr)
            size = sum(map(tokens, reader.replies))
            print(f"{name:14} {'solved' if solved else 'FAILED'}, {len(reader.replies)} calls, {size} tokens")
            done, calls, cost = done + solved, calls + len(reader.replies), cost + size
    print(f"{done} of 3 solved, {calls} calls, {cost} tokens")
    return done == 3


if __name__ == "__main__":
    sys.exit(not main())
