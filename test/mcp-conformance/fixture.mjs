// A server on the official SDK that refuses every revision before 2026-07-28. It has the tools that
// the suite's scenarios call, and a few more. With the argument "http" it prints its URL.
import { createMcpHandler, inputRequired, Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import http from "node:http";
import process from "node:process";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";
const text = (words) => ({ content: [{ type: "text", text: words }] });
const form = { type: "object", properties: { age: { type: "integer" } }, required: ["age"] };
const rich = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  type: "object",
  $defs: { address: { $anchor: "addressDef", type: "object" } },
  properties: { address: { $ref: "#/$defs/address" }, by: { type: "string" } },
  allOf: [{ anyOf: [{ required: ["address"] }, { required: ["by"] }] }],
  if: { required: ["by"] },
  then: { required: ["address"] },
  else: { required: [] },
  additionalProperties: false,
};
let announce;

const tools = {
  test_simple_text: () => text("Plain words."),
  test_image_content: () => ({ content: [{ type: "image", data: PNG, mimeType: "image/png" }] }),
  test_error_handling: () => ({ ...text("It went wrong."), isError: true }),
  test_logging_tool: () => text("Nothing is logged."),
  test_streaming_elicitation: () => text("Approved."),
  test_input_required_result_elicitation: () => text("Approved."),
  test_input_required_result_tampered_state: () => text("Approved."),
  json_schema_2020_12_tool: () => text("Fine."),
  ask: ({ inputResponses }) =>
    inputResponses
      ? text(JSON.stringify(inputResponses.who))
      : inputRequired({
          inputRequests: { who: inputRequired.elicit({ message: "Age?", requestedSchema: form }) },
        }),
  grow: async () => {
    tools.late = () => text("Here now.");
    await announce();
    return text("Grown.");
  },
};

function makeServer() {
  const capabilities = { tools: { listChanged: true } };
  const instructions = "Ask before you grow.";
  const server = new Server({ name: "fixture", version: "1" }, { capabilities, instructions });

  server.setRequestHandler("tools/list", () => ({
    tools: Object.keys(tools).map((name) => ({
      name,
      description: name,
      inputSchema: name.startsWith("json_schema") ? rich : { type: "object" },
    })),
  }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => tools[params.name](mcpReq));
  announce ??= () => server.sendToolListChanged();
  return server;
}

function serveHttp() {
  const handler = createMcpHandler(makeServer, { legacy: "reject" });
  const listener = http.createServer(async (request, response) => {
    const { method, headers, url } = request;
    const body = method === "POST" ? await buffer(request) : undefined;
    const answer = await handler.fetch(
      new globalThis.Request(`http://${headers.host}${url}`, { method, headers, body }),
    );

    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    Readable.from(answer.body ?? []).pipe(response);
  });

  announce = () => handler.notify.toolsChanged();
  listener.listen(0, "127.0.0.1", () => {
    console.log(`http://127.0.0.1:${listener.address().port}/mcp`);
  });
}

if (process.argv[2] === "http") serveHttp();
else serveStdio(makeServer, { legacy: "reject" });
