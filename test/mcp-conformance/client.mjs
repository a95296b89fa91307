// Drives `dshc mcp` with the official SDK in revision 2026-07-28, and prints what it saw as JSON.
// usage: client.mjs DSHC ACTION CALLS, where ACTION is accept or decline
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import process from "node:process";

const [command, action, calls] = process.argv.slice(2);
const client = new Client(
  { name: "test", version: "1" },
  { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: "auto" } },
);
const asked = [];
const results = [];

client.setRequestHandler("elicitation/create", ({ params }) => {
  const names = Object.keys(params.requestedSchema.properties);

  asked.push(params);
  return { action, content: Object.fromEntries(names.map((name) => [name, "42"])) };
});
await client.connect(new StdioClientTransport({ command, args: ["mcp"], env: process.env }));
const era = client.getProtocolEra();

await client.listTools();
for (const [name, args] of JSON.parse(calls)) {
  results.push(await client.callTool({ name, arguments: args }));
}
await client.close();
console.log(JSON.stringify({ era, results, asked }));
