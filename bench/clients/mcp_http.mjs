// Uses "porthole serve" with both generations of the official TypeScript MCP client.
//
// usage: npm install && node mcp_http.mjs PORTHOLE
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import * as current from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const binary = process.argv[2];
const site = createServer((_, response) => response.end("<title>Tides</title><h1>Tides</h1><p>High water is at 06:40."));
await once(site.listen(0, "127.0.0.1"), "listening");
const page = `http://127.0.0.1:${site.address().port}/`;
const home = mkdtempSync(join(tmpdir(), "porthole-"));
const env = { PORTHOLE_HOME: home, PORTHOLE_ALLOW_PRIVATE: "127.0.0.1", PORTHOLE_ALLOWED_DOMAINS: "127.0.0.1", PORTHOLE_SEARCH: "local" };
const key = execFileSync(binary, ["keys", "make", "check"], { env, encoding: "utf8", stdio: "pipe" }).trim();
const server = spawn(binary, ["serve", "--addr", "127.0.0.1:0"], { env });

async function call(client, name, args, pattern, fails = false) {
  const result = await client.callTool({ name, arguments: args });
  assert.equal(result.isError ?? false, fails);
  assert.match(result.content[0].text, pattern);
}

try {
  const [line] = await once(createInterface(server.stderr), "line");
  const at = (path) => [new URL(path, JSON.parse(line).url), { requestInit: { headers: { Authorization: `Bearer ${key}` } } }];
  const about = { name: "check", version: "1" };
  for (const [version, client, transport] of [
    ["2026-07-28", new current.Client(about, { versionNegotiation: { mode: "auto" } }), new current.StreamableHTTPClientTransport(...at("/mcp"))],
    ["2025-11-25", new Client(about), new StreamableHTTPClientTransport(...at("/mcp"))],
  ]) {
    await client.connect(transport);
    assert.equal(transport.protocolVersion, version);
    assert.deepEqual((await client.listTools()).tools.map((tool) => tool.name).sort(), ["cite", "click", "find", "open", "search"]);
    await call(client, "open", { ref_id: page, query: "when is high water?" }, /^turn0view0 Tides\n[^]*L1: High water/);
    await call(client, "cite", { ref_id: "turn0view0", lines: "1" }, /#:~:text=High/);
    await call(client, "search", { query: "high water" }, /^turn\d+search0 Tides/);
    await call(client, "open", { ref_id: "turn99view0" }, /^error unknown_ref/, true);
    await client.close();
    console.log("ok /mcp", version);
  }
  const client = new Client(about);
  await client.connect(new SSEClientTransport(...at("/sse")));
  await call(client, "open", { id: page }, /^\[0\] Tides \(/);
  await client.close();
  console.log("ok /sse");
} finally {
  server.kill();
  await once(server, "exit");
  site.close();
  rmSync(home, { recursive: true });
}
