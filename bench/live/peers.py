"""Porthole beside Playwright MCP and agent-browser, over MCP, taking turns in one run. usage: peers.py [ROUNDS]"""

import json
import os
import platform
import re
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from statistics import median
from typing import Protocol

from rig import LOOPBACK, Mcp, Reader, mcp, node_modules, porthole, real_sites, site, step, tokens

TODO = "npm/todomvc/examples"
PAGES = [
    *(f"python/{name}.html" for name in ("index", "tutorial/controlflow", "library/json", "library/index", "faq/general", "glossary")),
    *(f"pg/{name}.html" for name in ("index", "sql-select", "datatype-numeric", "tutorial-join", "functions-string")),
    *(f"sqlite/{name}.html" for name in ("index", "lang_select", "pragma", "datatype3", "faq")),
    *(f"{TODO}/{name}/" for name in ("react", "vue", "angularjs", "backbone")),
    "sheet.html",
    "api.html",
]
# A button on each that changes the page at once.
IDLE = {"delay.html?ms=0": "Ask", "sqlite/lang_insert.html": "hide|show", "sqlite/lang_select.html": "hide|show"}
DELAYS = [("fetch", 100), ("fetch", 400), ("fetch", 800), ("timer", 400), ("timer", 1500)]
CHROMIUM = shutil.which("chromium") or "chromium"
# Chromium sends all but loopback to this proxy, which is not there.
CONFINED = ["--proxy-server=127.0.0.1:1", *(["--no-sandbox"] if os.geteuid() == 0 else [])]


class Driver(Protocol):
    server: Mcp

    def navigate(self, url: str) -> str: ...
    def click(self, look: str, name: str) -> str: ...


class Porthole:
    """Navigates in one tab, as the peers do."""

    def __init__(self, server: Mcp) -> None:
        self.server, self.reader = server, Reader(server)

    def navigate(self, url: str) -> str:
        return self.reader.act(step("goto", text=url)) if self.reader.ref else self.reader.open(url)

    def click(self, look: str, name: str) -> str:
        return self.reader.act(step("click", int(re.findall(rf"\[button: (?:{name})\]\((\d+)\)", look)[0])))


class PortholeTabs(Porthole):
    """Opens a new tab for each page."""

    def navigate(self, url: str) -> str:
        return self.reader.open(url)


class Playwright:
    def __init__(self, server: Mcp) -> None:
        self.server = server

    def looked(self, reply: str) -> str:
        return reply if "ref=" in reply or reply.startswith("### Error") else self.server.call("browser_snapshot")

    def navigate(self, url: str) -> str:
        return self.looked(self.server.call("browser_navigate", url=url))

    def click(self, look: str, name: str) -> str:
        line = next(line for line in look.splitlines() if re.search(rf'(?:"|: )(?:{name})("|$)', line))
        return self.looked(self.server.call("browser_click", target=re.findall(r"ref=(\w+)", line)[0]))


class AgentBrowser:
    def __init__(self, server: Mcp) -> None:
        self.server = server

    def look(self) -> str:
        return self.server.call("agent_browser_snapshot", interactive=False)

    def navigate(self, url: str) -> str:
        self.server.call("agent_browser_open", url=url)
        return self.look()

    def click(self, look: str, name: str) -> str:
        self.server.call("agent_browser_click", selector="@" + re.findall(rf'"(?:{name})".*?ref=(\w+)', look)[0])
        return self.look()


@contextmanager
def drivers() -> Iterator[dict[str, Driver]]:
    modules = node_modules()
    chip = "arm64" if platform.machine() in ("arm64", "aarch64") else "x64"
    program = modules / f"agent-browser/bin/agent-browser-{sys.platform}-{chip}"
    program.chmod(0o755)
    config = modules.parent / "playwright.json"
    options = {"executablePath": CHROMIUM, "headless": True, "args": CONFINED, "chromiumSandbox": os.geteuid() != 0}
    config.write_text(json.dumps({"browser": {"browserName": "chromium", "isolated": True, "launchOptions": options}}))
    with ExitStack() as stack:
        agent = stack.enter_context(
            mcp(
                program,
                "mcp",
                AGENT_BROWSER_NO_VERSION_CHECK="1",
                AGENT_BROWSER_EXECUTABLE_PATH=CHROMIUM,
                AGENT_BROWSER_ARGS=",".join(CONFINED),
                AGENT_BROWSER_SESSION=f"bench{os.getpid()}",
                AGENT_BROWSER_IDLE_TIMEOUT_MS="120000",
                NO_PROXY=LOOPBACK,
            )
        )
        stack.callback(agent.call, "agent_browser_close")
        yield {
            "Porthole": Porthole(stack.enter_context(porthole())),
            "Porthole, new tabs": PortholeTabs(stack.enter_context(porthole())),
            "Playwright MCP": Playwright(stack.enter_context(mcp("node", modules / "@playwright/mcp/cli.js", "--config", config))),
            "agent-browser": AgentBrowser(agent),
        }


def timed(call: Callable[..., str], *arguments: str) -> tuple[str, float]:
    time.sleep(0.3)  # for the last browser to finish what it does after replying
    start = time.perf_counter()
    reply = call(*arguments)
    return reply, (time.perf_counter() - start) * 1000


def main(rounds: int) -> None:
    table: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with site(real_sites()) as served, drivers() as all_drivers:
        for name, driver in all_drivers.items():
            listed = driver.server.request("tools/list")["tools"]
            schema = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in listed]
            table["Tool schema, tokens"][name].append(tokens(json.dumps(schema, separators=(",", ":"), ensure_ascii=False)))
            table["Cold start and look, ms"][name].append(timed(driver.navigate, f"{served.url}/delay.html")[1])
        for turn in range(rounds):
            order = list(all_drivers.items())[:: -1 if turn % 2 else 1]
            for page in PAGES:
                for name, driver in order:
                    look, took = timed(driver.navigate, f"{served.url}/{page}")
                    assert not look.startswith(("error", "### Error")), (name, page, look)
                    table["First look, tokens"][name].append(tokens(look))
                    table["Navigate and look, ms"][name].append(took)
            for page, button in IDLE.items():
                for name, driver in order:
                    for _ in range(2):
                        reply, took = timed(driver.click, driver.navigate(f"{served.url}/{page}"), button)
                        assert not reply.startswith(("error", "### Error")), (name, page, reply)
                        table["Click and look, idle page, ms"][name].append(took)
            for by, ms in DELAYS:
                for name, driver in order:
                    reply, took = timed(driver.click, driver.navigate(f"{served.url}/delay.html?by={by}&ms={ms}"), "Ask")
                    table[f"Click, {by} of {ms} ms: ms past it"][name].extend([took - ms] if "Answer 1 came" in reply else [])
    print(f"Medians of {rounds} rounds, {len(PAGES)} pages; load average {os.getloadavg()[0]:.1f}\n")
    print("| |", " | ".join(all_drivers), "|\n|" + " --- |" * (len(all_drivers) + 1))
    for figure, row in table.items():
        print(f"| {figure} |", " | ".join(f"{median(row[name]):,.0f}" if row[name] else "not seen" for name in all_drivers), "|")
    click, navigate = (
        {name: median(v) for name, v in table[f].items()} for f in ("Click and look, idle page, ms", "Navigate and look, ms")
    )
    print(f"\nClick: {click['Playwright MCP'] / click['Porthole']:.1f}x as fast as Playwright MCP")
    print(f"Navigate: {min(navigate['Playwright MCP'], navigate['agent-browser']) / navigate['Porthole']:.2f}x as fast as the faster peer")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
