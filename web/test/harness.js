// Runs `dshc web` in a throwaway repository, against a scripted model on loopback, in Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { env } from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const BINARY = resolve(env.DSHC_BUILD ?? "../build", "bin/dshc");

export const DESKTOP = { viewport: { width: 1400, height: 860 } };
export const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };

export function launch() {
  return chromium.launch({ executablePath: "/usr/bin/chromium" });
}

/** A reply is text, or {text, reasoning, calls: [[name, arguments]], stalls, status, pauseMs}. */
async function play(reply, response) {
  const {
    text,
    reasoning,
    calls = [],
    stalls,
    status,
    pauseMs = 0,
  } = typeof reply === "string" ? { text: reply } : reply;
  const send = (delta, more) =>
    response.write(`data: ${JSON.stringify({ choices: [{ delta, ...more }], ...more })}\n\n`);
  const usage = { prompt_tokens: 5200, prompt_cache_hit_tokens: 4600, completion_tokens: 90 };

  response.writeHead(status ?? 200, { "Content-Type": "text/event-stream" });
  if (status) return response.end('{"error":{"message":"Authentication Fails"}}');
  await sleep(pauseMs);
  send({
    reasoning_content: reasoning,
    content: text ?? (calls.length ? "" : "No reply is left."),
  });
  await sleep(pauseMs);
  if (stalls) return;
  const tool_calls = calls.map(([name, args], index) => ({
    index,
    function: { name, arguments: JSON.stringify(args) },
  }));
  send({ tool_calls }, { finish_reason: "stop", usage });
  response.end("data: [DONE]\n\n");
}

export class Bench {
  replies = [];
  requests = [];
  faults = [];
  root = realpathSync(mkdtempSync(join(tmpdir(), "dshc-page-")));
  project = join(this.root, "ledger");
  home = join(this.root, ".dshc");

  write(path, text) {
    mkdirSync(dirname(resolve(this.project, path)), { recursive: true });
    writeFileSync(resolve(this.project, path), text);
  }

  read(path) {
    return readFileSync(resolve(this.project, path), "utf8");
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.project, env: this.env, encoding: "utf8" });
  }

  async prepare(files) {
    this.model = createServer(async (request, response) => {
      let body = "";
      for await (const piece of request) body += piece;
      this.requests.push(body);
      await play(this.replies.shift() ?? {}, response);
    }).listen(0, "127.0.0.1");
    await once(this.model, "listening");
    this.env = {
      PATH: env.PATH,
      HOME: this.root,
      DEEPSEEK_BASE_URL: `http://127.0.0.1:${this.model.address().port}`,
      DEEPSEEK_API_KEY: "sk-test-0123456789abcdef",
    };
    this.write("../.gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n");
    for (const [path, text] of Object.entries(files)) this.write(path, text);
    this.git("init", "-qb", "main");
    this.git("add", "-A");
    this.git("commit", "-qm", "Start");
  }

  async serve(port = 0) {
    const args = ["web", "--port", String(port), "--no-open"];
    this.server = spawn(BINARY, args, { cwd: this.project, env: this.env });
    this.link = String((await once(this.server.stdout, "data"))[0]).trim();
    this.port = Number(/:(\d+)\//.exec(this.link)[1]);
  }

  async stop() {
    if (this.server.exitCode !== null) return;
    this.server.kill();
    assert.equal((await once(this.server, "exit"))[0], 0);
  }

  async open(browser, device = DESKTOP) {
    this.context = await browser.newContext(device);
    this.context.setDefaultTimeout(15_000);
    this.page = await this.context.newPage();
    this.page.on("pageerror", (error) => this.faults.push(error.stack));
    this.page.on("request", (request) => {
      if (!/^(data:|http:\/\/127\.0\.0\.1:)/.test(request.url())) this.faults.push(request.url());
    });
    await this.page.goto(this.link);
    await this.page.getByLabel("Permission").waitFor();
  }

  async say(text, ...replies) {
    this.replies.push(...replies);
    await this.page.getByLabel("Message", { exact: true }).fill(text);
    await this.page.keyboard.press("Enter");
  }

  see(text, within = "body") {
    return this.page.locator(within).getByText(text).first().waitFor();
  }

  press(name, role = "button") {
    return this.page.getByRole(role, { name }).first().click();
  }

  async close() {
    await this.context?.close();
    await this.stop();
    this.model.closeAllConnections();
    this.model.close();
    rmSync(this.root, { recursive: true });
    assert.deepEqual(this.faults, []);
  }
}
