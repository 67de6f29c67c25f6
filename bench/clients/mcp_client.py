"""Browse Debian's Python docs (python3.11-doc) on loopback with the official MCP client.

usage: mcp_client.py PORTHOLE
"""

import asyncio
import functools
import re
import sys
import tempfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

DOCS = Path("/usr/share/doc/python3.11/html")
READING_TOOLS = ("open", "click", "find", "cite")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def expect(pattern: str, reply: str) -> re.Match[str]:
    found = re.search(pattern, reply, re.MULTILINE)
    assert found, f"no {pattern!r} in:\n{reply}"
    return found


def reference(reply: str) -> str:
    return expect(r"\Aturn\d+view0", reply)[0]


async def call(client: Client, tool: str, *, fails: bool = False, **arguments: str | int) -> str:
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, f"{tool} {arguments}: {result.content}"
    assert result.structured_content is None, f"{tool} sent a second copy of its reply"
    (content,) = result.content
    assert isinstance(content, TextContent), content
    print("ok", tool, arguments)
    return content.text


async def check_tools(client: Client) -> None:
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert "act" not in tools, "act is offered without --act"
    for name in READING_TOOLS:
        tool = tools[name]
        assert tool.description, name
        assert tool.annotations and tool.annotations.read_only_hint, f"{name} is not marked read-only"
        assert "ref_id" in tool.input_schema["required"], name
    print("ok tools", *tools)


async def browse(client: Client, site: str) -> None:
    index = await call(client, "open", ref_id=f"{site}/library/index.html", query="JSON encoder and decoder")
    link = int(expect(r"\[json — JSON encoder and decoder\]\((\d+)\)", index)[1])

    page = await call(
        client, "click", ref_id=reference(index), id=link, query="how do I sort the output of dictionaries by key?"
    )
    expect(re.escape(f"{site}/library/json.html"), page)
    expect(r"^L\d+: .*sort_keys", page)
    ref = reference(page)
    assert ref != reference(index), "two pages share a reference"

    words = "A malicious JSON string may cause the decoder"
    found = await call(client, "find", ref_id=ref, pattern=words.upper())
    line = expect(rf"^L(\d+): .*{words}", found)[1]

    citation = await call(client, "cite", ref_id=ref, lines=line)
    expect(re.escape(f"[{ref}:L{line}]"), citation)
    expect(re.escape(f"{site}/library/json.html#:~:text="), citation)
    expect(words, citation)

    expect(r"\Aerror \w+: .+; .+", await call(client, "cite", fails=True, ref_id=ref, quote="JSON was carved in stone"))
    expect(r"\Aerror http_status: .*404", await call(client, "open", fails=True, ref_id=f"{site}/missing.html"))
    assert reference(await call(client, "open", ref_id=ref)) == ref, "the reference changed"


async def main(binary: str) -> None:
    handler = functools.partial(QuietHandler, directory=DOCS)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site, tempfile.TemporaryDirectory() as home:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        settings = {
            "PORTHOLE_HOME": home,
            "PORTHOLE_ALLOW_PRIVATE": "127.0.0.1",
            "PORTHOLE_ALLOWED_DOMAINS": "127.0.0.1",
            "PORTHOLE_JS": "never",
        }
        server = StdioServerParameters(command=binary, args=["mcp"], env=settings)
        async with Client(server, read_timeout_seconds=60) as client:
            await check_tools(client)
            await browse(client, f"http://127.0.0.1:{site.server_port}")
        site.shutdown()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if not DOCS.is_dir():
        sys.exit(f"{DOCS} is missing: install python3.11-doc")
    asyncio.run(main(sys.argv[1]))
