"""Memory over 500 navigations, and what is left after a crash, an exit and kill -9. Linux only."""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from peers import PAGES
from rig import Reader, porthole, real_sites, site, step

NAVIGATIONS = 500


def running() -> dict[int, int]:
    """Return the parent of each process that has not ended."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent = stat.read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                parents[int(stat.parent.name)] = int(parent)
    return parents


def descendants(pid: int) -> list[int]:
    parents, found = running(), [pid]
    for member in found:
        found += [child for child, parent in parents.items() if parent == member]
    return found[1:]


def megabytes(pids: list[int]) -> float:
    """Sum proportional set sizes, which count shared pages once."""
    total = 0
    for pid in pids:
        with suppress(OSError, IndexError):
            total += int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return total / 1024


def left(pids: list[int]) -> int:
    for _ in range(100):
        time.sleep(0.1 if running().keys() & pids else 0)
    return len(running().keys() & pids)


def main() -> bool:
    with site(real_sites()) as served:
        with porthole() as server:
            reader, pid = Reader(server), server.process.pid
            for n in range(1, NAVIGATIONS + 1):
                # Each hundred visits the same pages; one in five gets a new tab.
                url = f"{served.url}/{PAGES[n % 20]}"
                reply = reader.open(url) if n % 5 == 1 else reader.act(step("goto", text=url))
                assert reply.startswith("turn"), reply
                if n % 100 == 0:
                    time.sleep(2)
                    family = descendants(pid)
                    print(
                        f"{n}: Porthole {megabytes([pid]):.0f} MB, Chromium {megabytes(family):.0f} MB in {len(family)} processes",
                        flush=True,
                    )
            os.kill(family[0], signal.SIGKILL)
            remains = [left(family)]
            print("After a crash:", reader.act(step("back")).split(":")[0], "then", reader.open(url).split()[0])
            family = descendants(pid)
        remains.append(left(family))
        with porthole() as server:
            Reader(server).open(url)
            family = descendants(server.process.pid)
            server.process.kill()
        remains.append(left(family))
    print("Processes left after a crash, an exit and kill -9:", *remains)
    return not any(remains)


if __name__ == "__main__":
    sys.exit(not main())
