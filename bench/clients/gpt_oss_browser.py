"""Make the same calls to PyPI's gpt-oss browser tool and to our dialect, and parse both with its patterns.

It needs Python 3.12, and the packages and vocabulary that ../read/run.sh installs in its cache folder.

usage: CACHE/venv/bin/python gpt_oss_browser.py PORTHOLE CACHE
"""

import asyncio
import json
import os
import re
import subprocess
import sys
from typing import Any

import chz
import rig
from gpt_oss.tools.simple_browser import simple_browser_tool as reference
from gpt_oss.tools.simple_browser.backend import Backend
from gpt_oss.tools.simple_browser.page_contents import PageContents, process_html

READINGS = "".join(
    f"<p>Reading {n} of the well-known gauge was taken at half past noon, by a keeper who walked the length of the pier to see it.</p>"
    for n in range(120)
)
PAGES = {
    "/tides": """<html><head><title>Tides</title></head><body><h1>Tides</h1>
<p>See <a href="/log">the log</a> or <a href="https://b.test/noaa">NO†AA</a>, and <a href="/log">the log again</a>.</p>
<p><img src="c.png" alt="chart"> Water is H<sub>2</sub>O, <a href="mailto:a@b.test">they</a> <em>say</em>: 【7†no link】.</p>
<h2>Kinds</h2><ul><li>Spring</li><li>Neap</li></ul><p>大潮は満月のころに起こる。</p></body></html>""",
    "/log": f"<html><head><title>Log</title></head><body><h1>Log</h1>{READINGS}</body></html>",
}
WINDOW = re.compile(r"\[(\d+)\] (.*?)(?: \((http.*)\))?\n\*\*viewing lines \[(\d+) - (\d+)\] of (\d+)\*\*\n\n(.*)", re.DOTALL)


class Site(rig.Handler):
    def do_GET(self) -> None:
        self.answer("text/html; charset=utf-8", PAGES.get(self.path, ""), 200 if self.path in PAGES else 404)


@chz.chz
class Pages(Backend):
    """Stands in for a search vendor, and words its results as the stock ones do."""

    site: str

    async def fetch(self, url: str, session: object) -> PageContents:
        url = url.removeprefix("view-source:")
        return process_html(PAGES[url.removeprefix(self.site)], url, title=None, display_urls=True)

    async def search(self, query: str, topn: int, session: object) -> PageContents:
        html = f"<html><body><h1>Search Results</h1><ul><li><a href='{self.site}/tides'>Tides</a> Neap</li></ul></body></html>"
        return process_html(html, "", title=query, display_urls=True)


def parse(reply: str) -> dict[str, Any]:
    if not (window := WINDOW.fullmatch(reply)):
        assert "\n" not in reply, reply
        return {"error": re.sub(r"(Error fetching URL `.*?`).*", r"\1", reply)}
    cursor, title, url, first, last, end, body = window.groups()
    lines = [line.removeprefix(f"L{n}: ") for n, line in enumerate(body.split("\n"), int(first))]
    assert reference.join_lines(lines, add_line_numbers=True, offset=int(first)) == body, body
    assert len(lines) == int(last) - int(first) + 1, reply
    parsed = {"cursor": cursor, "title": title, "url": url, "range": (first, last, end)}
    parsed["links"] = [link[0] for link in reference.LINK_PATTERN.finditer("".join(lines))]
    if url:  # a search's summaries are each back end's own
        parsed["lines"] = [line.rstrip() for line in reference.strip_links("\n".join(lines)).split("\n")]
    return parsed


class Ours:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo={"name": "check", "version": "1"})

    def ask(self, method: str, **params: object) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool: str, arguments: dict[str, Any]) -> str:
        return str(self.ask("tools/call", name=tool, arguments=arguments)["content"][0]["text"])


async def compare(ours: Ours, site: str) -> None:
    theirs = reference.SimpleBrowserTool(Pages(source="web", site=site))
    calls: list[tuple[str, dict[str, Any]]] = [
        ("open", {}),
        ("open", {"id": f"{site}/tides"}),
        ("open", {"id": 0}),
        ("open", {"loc": 100}),
        ("open", {"cursor": 1, "loc": 7, "num_lines": 5}),
        ("find", {"pattern": "READING 11", "cursor": 1}),
        ("find", {"pattern": "x"}),
        ("open", {"id": 2}),
        ("find", {"pattern": "the log", "cursor": 0}),
        ("find", {"pattern": "no such words", "cursor": 0}),
        ("find", {"pattern": "満月", "cursor": 0}),
        ("search", {"query": "neap", "topn": 5, "source": "web"}),
        ("open", {"id": 0}),
        ("open", {"id": f"{site}/log", "view_source": True, "loc": 355}),
        ("open", {"cursor": 99}),
        ("open", {"cursor": 0, "id": 9}),
        ("open", {"cursor": 0, "loc": 999}),
        ("open", {"id": f"{site}/gone"}),
        ("open", {"id": "3"}),
        ("open", {"cursor": 0, "loc": 2}),
    ]
    for tool, arguments in calls:
        wanted = parse("".join([reply.content[0].text async for reply in getattr(theirs, tool)(**arguments)]))
        got = parse(ours.call(tool, arguments))
        assert got == wanted, f"{tool} {arguments}:\n{got}\n{wanted}"
        print("ok", tool, arguments)
    answer = "大潮 🌊【0†L12】 at noon【1†L4-L5】, not【9†L4】 or【77†L1】."
    text, annotations, _ = theirs.normalize_citations(answer)
    assert json.loads(ours.call("normalize_citations", {"text": answer})) == {"text": text, "annotations": annotations}
    print("ok citations")


def main(binary: str, cache: str) -> None:
    os.environ["TIKTOKEN_CACHE_DIR"] = cache
    reference.logger.warning = lambda *_, **__: None  # of the fetches that are meant to fail
    command = [binary, "mcp", "--dialect", "gpt-oss"]
    with (
        rig.site(Site) as site,
        rig.settings() as env,
        subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process,
    ):
        asyncio.run(compare(Ours(process), site))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
