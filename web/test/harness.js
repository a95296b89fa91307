// Runs `dshc web` in a throwaway repository, against a scripted model on loopback, in Chromium
// or, with DSHC_BROWSER=firefox, in Firefox.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import process, { env } from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import playwright from "playwright-core";

export const BUILD = resolve(env.DSHC_BUILD ?? "../build");
const BINARY = join(BUILD, "bin/dshc");

export const IS_FIREFOX = env.DSHC_BROWSER === "firefox";

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = {
  viewport: { width: 390, height: 800 },
  ...(!IS_FIREFOX && { isMobile: true, hasTouch: true }),
};

/** Playwright is not told of a download in Firefox, so the tests look for the file. */
const DOWNLOADS = mkdtempSync(join(tmpdir(), "dshc-downloads-"));

process.on("exit", () => rmSync(DOWNLOADS, { recursive: true, force: true }));

/** A Firefox that Playwright has not patched is driven over WebDriver BiDi. */
export function launch() {
  const firefoxUserPrefs = { "browser.download.folderList": 2, "browser.download.dir": DOWNLOADS };
  return IS_FIREFOX
    ? playwright._bidiFirefox.launch({ executablePath: onPath("firefox-esr"), firefoxUserPrefs })
    : playwright.chromium.launch({ executablePath: onPath("chromium") });
}

function onPath(program) {
  const paths = env.PATH.split(":").map((folder) => join(folder, program));
  return paths.find((path) => existsSync(path)) ?? assert.fail(`${program} is not on PATH`);
}

/** A reply is text, or {text, reasoning, calls: [[name, arguments]], stalls, status, pauseMs}.
 * With `until`, a promise, it ends once that gives the rest of its text. */
async function play(reply, response) {
  const {
    text,
    reasoning,
    calls = [],
    stalls,
    status,
    until,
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
  if (until) send({ content: await until });
  const tool_calls = calls.map(([name, args], index) => ({
    index,
    function: { name, arguments: JSON.stringify(args) },
  }));
  send({ tool_calls }, { finish_reason: "stop", usage });
  response.end("data: [DONE]\n\n");
}

/** A reply that stops after `text`, with the function that ends it. */
export function held(text) {
  let finish;
  const until = new Promise((resolve) => (finish = resolve));
  return [{ text, until }, finish];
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

  async serve(port = 0, ...flags) {
    const args = ["web", "--port", String(port), "--no-open", ...flags];
    this.server = spawn(BINARY, args, { cwd: this.project, env: this.env });
    const [said] = await Promise.race([
      once(this.server.stdout, "data"),
      once(this.server, "exit"),
    ]);
    assert.match(String(said), /^http/, "dshc web did not start");
    this.link = String(said).trim();
    this.port = Number(/:(\d+)\//.exec(this.link)[1]);
  }

  async stop() {
    if (this.server.exitCode !== null) return;
    this.server.kill();
    assert.equal((await once(this.server, "exit"))[0], 0);
  }

  async crash() {
    this.server.kill("SIGKILL");
    await once(this.server, "exit");
  }

  async open(browser, device = DESKTOP) {
    this.context = await browser.newContext(device);
    this.context.setDefaultTimeout(Number(env.DSHC_WAIT_MS ?? 15_000));
    this.page = await this.context.newPage();
    this.page.on("pageerror", (error) => {
      // Firefox reports a socket that did not open as if the page had thrown.
      if (!/connection to (the server at )?ws:/.test(error.stack)) this.faults.push(error.stack);
    });
    this.page.on("request", (request) => {
      if (!/^(data:|blob:|http:\/\/127\.0\.0\.1:)/.test(request.url()))
        this.faults.push(request.url());
    });
    await this.page.goto(this.link);
    await this.page.getByLabel("Permission").waitFor();
  }

  async say(text, ...replies) {
    this.replies.push(...replies);
    await this.page.getByLabel("Message", { exact: true }).fill(text);
    await this.page.keyboard.press("Enter");
  }

  /** Waits until the message box has this text. */
  hasDraft(text) {
    return this.page.waitForFunction(
      (wanted) => document.querySelector("#message")?.value === wanted,
      text,
    );
  }

  async choose(menu, option) {
    await this.press(menu);
    await this.press(option, "option");
  }

  /** Waits until no edge of the window or of a scrolling box cuts it. */
  async inView(locator) {
    const isWhole = (element) =>
      new Promise((resolve) => {
        const observer = new window.IntersectionObserver(([seen]) => {
          observer.disconnect();
          resolve(seen.intersectionRatio > 0.98);
        });
        observer.observe(element);
      });
    for (let tries = 0; !(await locator.evaluate(isWhole)); await sleep(50))
      assert(++tries < 100, `${locator} is not wholly in view`);
  }

  /** The text of the file `name`, which `act` downloads. */
  async download(name, act) {
    const path = join(DOWNLOADS, name);
    if (!IS_FIREFOX)
      this.page.once("download", (file) => file.saveAs(join(DOWNLOADS, file.suggestedFilename())));
    await act();
    for (let tries = 0; !existsSync(path) || !this.read(path); await sleep(50))
      assert(++tries < 300, `${name} was not downloaded`);
    return this.read(path);
  }

  /** The arguments with which the page next runs this command. */
  nextCall(name) {
    return this.page.evaluate(
      (wanted) =>
        new Promise((resolve) => {
          const { send } = window.WebSocket.prototype;
          window.WebSocket.prototype.send = function (text) {
            if (JSON.parse(text).name === wanted) resolve(JSON.parse(text).args);
            send.call(this, text);
          };
        }),
      name,
    );
  }

  idle() {
    return this.page.locator(".box .stop").waitFor({ state: "detached" });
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
