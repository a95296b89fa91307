// Works through one session with the official SDK's client, and prints what it saw.
// usage: node client.mjs COMMAND
import * as acp from "@agentclientprotocol/sdk";
import { spawn } from "node:child_process";
import process from "node:process";
import { Readable, Writable } from "node:stream";
import { setTimeout } from "node:timers/promises";

const agent = spawn(process.argv[2], { stdio: ["pipe", "pipe", "inherit"] });
const stream = acp.ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout));
const { session } = acp.methods.agent;
const seen = { updates: [], asks: [] };
let onText = () => {};

async function work(connection) {
  const request = (method, params) => connection.request(method, params);
  const place = { cwd: process.cwd(), mcpServers: [] };

  seen.greeting = await request(acp.methods.agent.initialize, {
    protocolVersion: acp.PROTOCOL_VERSION,
    clientCapabilities: { elicitation: { form: {} } },
  });
  seen.version = acp.PROTOCOL_VERSION;
  const { sessionId } = await request(session.new, place);
  const prompt = (text) => request(session.prompt, { sessionId, prompt: [{ type: "text", text }] });

  seen.first = await prompt("write it");
  await request(session.setMode, { sessionId, modeId: "read-only" });
  onText = () => connection.notify(session.cancel, { sessionId });
  seen.second = await prompt("talk on");
  onText = () => {};
  await request(session.close, { sessionId });
  seen.listed = await request(session.list, { cwd: place.cwd });
  seen.loaded = await request(session.load, { sessionId, ...place });
  await request(session.resume, { sessionId, ...place });
  seen.options = await request(session.setConfigOption, {
    sessionId,
    configId: "mode",
    value: "plan",
  });
  await request(session.delete, { sessionId });
}

await acp
  .client({ name: "test" })
  .onNotification(acp.methods.client.session.update, ({ params: { update } }) => {
    seen.updates.push(update);
    if (update.sessionUpdate === "agent_message_chunk") onText();
  })
  .onRequest(acp.methods.client.session.requestPermission, async ({ params }) => {
    const { optionId } = params.options.find((option) => option.kind === "allow_once");

    seen.asks.push(params);
    await setTimeout(550);
    return { outcome: { outcome: "selected", optionId } };
  })
  .onRequest(acp.methods.client.elicitation.create, ({ params }) => ({
    action: "accept",
    content: { [params.requestedSchema.required[0]]: "new.txt" },
  }))
  .connectWith(stream, work);
agent.stdin.end();
console.log(JSON.stringify(seen));
