// The suite tests servers over HTTP, and `dshc mcp` speaks stdio. This carries each message across,
// and prints its URL. It changes only the ids, and the prefix that dshc gives the fixture's tools.
// usage: bridge.mjs DSHC
import { spawn } from "node:child_process";
import http from "node:http";
import process from "node:process";
import readline from "node:readline";
import { json } from "node:stream/consumers";

const PREFIX = "mcp__fixture__";
const STATUS = { [-32601]: 404, [-32602]: 400, [-32022]: 400 };
const dshc = spawn(process.argv[2], ["mcp"], { stdio: ["pipe", "pipe", "inherit"] });
const waiting = new Map();
let lastId = 0;

readline.createInterface(dshc.stdout).on("line", (line) => {
  const message = JSON.parse(line.replaceAll(PREFIX, ""));
  waiting.get(message.id)?.(message);
});

async function carry(request, response) {
  if (request.method !== "POST") return response.writeHead(405).end();
  const message = await json(request);
  const { id } = message;
  const isStateless = request.headers["mcp-protocol-version"] > "2025-11-25";

  if (message.method === "tools/call") message.params.name = PREFIX + message.params.name;
  if (id === undefined) {
    response.writeHead(202).end();
  } else {
    message.id = ++lastId;
    waiting.set(lastId, (answer) => {
      const status = (isStateless && STATUS[answer.error?.code]) || 200;
      response.writeHead(status, { "Content-Type": "application/json" });
      response.end(JSON.stringify({ ...answer, id }));
    });
  }
  dshc.stdin.write(JSON.stringify(message) + "\n");
}

const listener = http.createServer(carry).listen(0, "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${listener.address().port}/mcp`);
});
