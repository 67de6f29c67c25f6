"""Use "porthole serve" with the official MCP client, new and old, and as vLLM does; and check its OpenAPI document.

usage: mcp_http.py PORTHOLE
"""

import asyncio
import functools
import sys

import httpx2
import rig
from mcp import Client, ClientSession
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent
from mcp_client import DOCS, QuietHandler, browse, check_tools, expect
from openapi_spec_validator import validate


async def check_streamable(url: str, key: str, site: str) -> None:
    for mode, version in (("auto", "2026-07-28"), ("legacy", "2025-11-25")):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=60) as web,
            Client(streamable_http_client(f"{url}/mcp", http_client=web), mode=mode) as client,
        ):
            assert client.protocol_version == version, client.protocol_version
            await check_tools(client)
            await browse(client, site)


async def check_tool_server(tool_server: str, site: str) -> None:
    """Take the steps that vLLM takes with its --tool-server."""
    async with sse_client(f"http://{tool_server}/sse", headers={"x-session-id": "1"}) as streams, ClientSession(*streams) as session:
        assert (await session.initialize()).server_info.name == "browser"
        assert {tool.name for tool in (await session.list_tools()).tools} == {"search", "open", "find"}
        for tool, arguments, pattern in (
            ("open", {"id": f"{site}/library/json.html"}, r"\A\[0\] json — .*\n\*\*viewing lines \[0 - \d+\] of \d+\*\*\n\nL0: $"),
            ("find", {"pattern": "malicious JSON"}, r"^L0: # 【0†match at L\d+】$"),
            ("search", {"query": "JSON encoder", "top_n": 3}, r"^L4:   \* 【0†"),
            ("open", {"id": 99}, r"\AInvalid link id `99`.\Z"),
            ("cleanup_session", {}, "empty"),
        ):
            result = await session.call_tool(tool, dict(arguments))
            assert not result.is_error and isinstance(result.content[0], TextContent), result
            expect(pattern, result.content[0].text)
            print("ok /sse", tool, arguments)


async def main(binary: str) -> None:
    with rig.site(functools.partial(QuietHandler, directory=DOCS)) as site, rig.serving(binary) as (url, key):
        await check_streamable(url, key, site)
        await check_tool_server(url.replace("http://", f"{key}@"), site)
        validate(httpx2.get(f"{url}/openapi.json").json())
        print("ok /openapi.json")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    asyncio.run(main(sys.argv[1]))
