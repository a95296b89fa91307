// The reference server over streamable HTTP, on loopback only. It prints its URL. Like the
// reference's own program, which listens everywhere, it answers 400 for a session that it lacks.
// usage: everything-http.mjs [PORT]
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createServer } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { randomUUID } from "node:crypto";
import http from "node:http";
import process from "node:process";

const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
await createServer().server.connect(transport);

const listener = http.createServer((request, response) => {
  const session = request.headers["mcp-session-id"];
  const error = { code: -32000, message: "Bad Request: No valid session ID provided" };

  if (session && session !== transport.sessionId) {
    response.writeHead(400).end(JSON.stringify({ jsonrpc: "2.0", error }));
  } else {
    transport.handleRequest(request, response);
  }
});
listener.listen(Number(process.argv[2] ?? 0), "127.0.0.1", () =>
  console.log(`http://127.0.0.1:${listener.address().port}/mcp`),
);
