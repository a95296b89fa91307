// The reference server over streamable HTTP, on loopback only. It prints its URL.
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createServer } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { randomUUID } from "node:crypto";
import http from "node:http";

const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
await createServer().server.connect(transport);

const listener = http.createServer((request, response) =>
  transport.handleRequest(request, response),
);
listener.listen(0, "127.0.0.1", () =>
  console.log(`http://127.0.0.1:${listener.address().port}/mcp`),
);
