// Drives `dshc mcp` with the official SDK, and prints what it saw as JSON.
// usage: client.mjs DSHC ANSWER CALLS, where ANSWER is accept, decline, automatic or none
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import process from "node:process";
import { setTimeout } from "node:timers/promises";

const [command, action, calls] = process.argv.slice(2);
const capabilities = action === "none" ? {} : { elicitation: {} };
const client = new Client({ name: "test", version: "1" }, { capabilities });
const asked = [];

if (capabilities.elicitation) {
  client.setRequestHandler(ElicitRequestSchema, async ({ params }) => {
    asked.push(params.message);
    if (action === "automatic") return { action: "accept" };
    return setTimeout(550, { action }); // as slowly as a person
  });
}
await client.connect(new StdioClientTransport({ command, args: ["mcp"], env: process.env }));

const { tools } = await client.listTools();
const results = [];
for (const [name, args] of JSON.parse(calls)) {
  results.push(await client.callTool({ name, arguments: args }).catch(({ code }) => ({ code })));
}
await client.close();
console.log(JSON.stringify({ tools, results, asked }));
