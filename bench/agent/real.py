"""Run a real model through porthole, and without it. usage: real.py MODEL_URL DATA_FOLDER QUESTIONS TASK..."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

sys.path.insert(0, str(Path(__file__).parent.parent / "live"))
from miniwob import EPISODE  # noqa: E402
from rig import LOOPBACK, Mcp, Site, built, installed, mcp, node_modules, site, tokens  # noqa: E402

QUESTIONS, TASKS = int(sys.argv[3]), sys.argv[4:]
STEPS = 2
LONGEST_PAGE = 1600  # tokens, so that a whole page is within a slow machine's reach
MODEL, WEB = sys.argv[1], Path(sys.argv[2]) / "web"
PROGRAM = os.environ.get("PORTHOLE_PROGRAM") or built("./cmd/porthole")


def porthole(*args: str) -> Any:
    with tempfile.TemporaryDirectory() as home:
        settings = {"HOME": home, "MODEL_URL": MODEL, "ALLOWED_DOMAINS": LOOPBACK, "SEARCH": "local", "JS": "never"}
        env = os.environ | {f"PORTHOLE_{name}": value for name, value in settings.items()}
        output = subprocess.run([PROGRAM, *args, "--json"], env=env, stdout=subprocess.PIPE, check=False).stdout
    return json.loads(output or "{}")


def steered(*args: str) -> tuple[Any, int]:
    result = porthole(*args, f"--max-steps={STEPS}")
    print(result, file=sys.stderr)
    return result, result["usage"]["input_tokens"] + result["usage"]["output_tokens"]


def chat(system: str, prompt: str, **more: Any) -> tuple[Any, int]:
    messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
    body = json.dumps({"messages": messages, **more}).encode()
    with urlopen(Request(MODEL + "/chat/completions", body, {"Content-Type": "application/json"})) as response:
        reply = json.load(response)
    print(reply["choices"][0]["message"], file=sys.stderr)
    return reply["choices"][0]["message"], reply["usage"]["total_tokens"]


def verdicts(served: Site) -> list[float]:
    """The site is also the peer's proxy, so that its browser reaches nothing else, and gets that browser's own posts."""
    return [report for report in served.reports if isinstance(report, int | float)]


def with_playwright(server: Mcp, url: str, task: str, served: Site) -> int:
    """The model gets snapshots and the one tool that these tasks need. The page's verdict ends the run."""
    click = next(t for t in server.request("tools/list")["tools"] if t["name"] == "browser_click")
    function = {"name": click["name"], "description": click["description"], "parameters": click["inputSchema"]}
    server.call("browser_navigate", url=url)
    used, result = 0, ""
    for _ in range(STEPS):
        prompt = f"Task: {task}\n{server.call('browser_snapshot')}\n{result}"
        system = "You carry out a task in a web browser, by calling tools."
        message, cost = chat(system, prompt, tools=[{"type": "function", "function": function}])
        used += cost
        written = re.findall(r'"arguments": (\{[^}]*\})', message["content"] or "")
        try:
            arguments = [c["function"]["arguments"] for c in message.get("tool_calls") or []] + written
            result = server.call("browser_click", **json.loads(arguments[0]))[:300]
        except (IndexError, ValueError):
            result = "That was no valid tool call. Call the tool."
        time.sleep(0.3)
        if verdicts(served):
            break
    return used


def act() -> None:
    pages = installed("py/miniwob/html", sys.executable, "-m", "pip", "install", "--no-deps", "-t", "py", "miniwob==1.1.0")

    def episode(address: str) -> str | None:
        path, _, seed = address.removeprefix("/wob/").partition("?seed=")
        return (pages / path).read_text() + EPISODE % int(seed) if seed else None

    flags = ["--headless", "--isolated", "--no-sandbox", f"--executable-path={shutil.which('chromium')}"]
    with site({"wob": pages}, episode) as served:
        flags += [f"--allowed-origins={served.url}", f"--proxy-server={served.url}", "--proxy-bypass=127.0.0.1"]
        with mcp(node_modules() / ".bin/playwright-mcp", *flags) as playwright:
            for name in TASKS:
                url = f"{served.url}/wob/miniwob/{name}.html?seed=0"
                playwright.call("browser_navigate", url=url)
                task = json.loads(playwright.call("browser_evaluate", function="() => core.getUtterance()").split("\n")[1])
                served.reports.clear()
                outcome, used = steered("do", task, "--url", url, "--yes")
                print(f"{name} porthole solved={verdicts(served)[:1] == [1]} said={outcome['status']} tokens={used}")
                served.reports.clear()
                used = with_playwright(playwright, url, task, served)
                print(f"{name} playwright solved={verdicts(served)[:1] == [1]} tokens={used}")


def answers(said: str, question: Any) -> bool:
    """Report whether a reply has half of the evidence's words, apart from those of the question."""
    given, asked, *evidence = (set(re.findall(r"\w+", text.lower())) for text in [said, question["question"], *question["answers"]])
    return any(2 * len(given & words - asked) >= len(words - asked) for words in evidence)


def read(count: int) -> None:
    def page(address: str) -> str:
        file = WEB / f"html{address}.gz"
        return gzip.decompress(file.read_bytes()).decode(errors="replace") if file.exists() else ""

    seen = set()
    with site({}, page) as served:
        for q in map(json.loads, gzip.decompress((WEB / "questions.jsonl.gz").read_bytes()).splitlines()):
            if not count or q["page"] in seen:
                continue
            seen.add(q["page"])
            url = f"{served.url}/{q['page']}.html"
            if not 0 < tokens(text := porthole("read", url, "--format=text").get("text", "")) <= LONGEST_PAGE:
                continue
            count -= 1
            print(q, file=sys.stderr)
            answer, used = steered("ask", q["question"], "--url", url)
            whole, cost = chat("Answer the question briefly, from the page.", f"{text}\n\n{q['question']}")
            written = "" if answer.get("stopped") else answer["answer"]
            for way, said, spent in (("porthole", written, used), ("whole-page", whole["content"], cost)):
                print(f"{q['page']} {way} solved={answers(said, q)} tokens={spent}")


if TASKS:
    act()
read(QUESTIONS)
