// The side panels, the menus and the settings.
import assert from "node:assert/strict";
import { chmodSync, rmSync } from "node:fs";
import { REPORT, SOURCE, auto, bash, scenario } from "./scenario.js";

scenario(
  "Files has dotfiles, all of a large folder, and a viewer",
  async (bench, page) => {
    await bench.press("Files", "tab");
    await bench.press("many");
    await bench.press("Show more (1000 of 1003");
    await bench.see("1002.txt");
    await bench.press(".editorconfig");
    await bench.see("root = true", ".viewer");
    await bench.press("Mention");
    await bench.hasDraft("@.editorconfig ");
    assert.equal(await page.getByRole("dialog").count(), 0);
  },
  {
    before: (bench) => {
      bench.write(".editorconfig", "root = true\n");
      for (let n = 0; n < 1003; n++) bench.write(`many/${String(n).padStart(4, "0")}.txt`, "");
    },
  },
);

async function readyWorktree(bench, command) {
  await bench.say("/worktree create ");
  await bench.see("working", ".card");
  await bench.see("a worktree of ledger", ".welcome");
  await bench.page.keyboard.press("Escape");
  await bench.page.getByLabel("Permission").selectOption("danger-full-access");
  await bench.see("Permission: danger-full-access");
  await bench.say(
    "go",
    bash(command),
    { calls: [["worktree_ready_for_review", REPORT]] },
    "Ready.",
  );
  await bench.see("Fix the sign", ".card");
  await bench.idle();
  return /^worktree (.*--worktree)$/m.exec(bench.git("worktree", "list", "--porcelain"))[1];
}

scenario("a review lists and labels every file, also after a late edit", async (bench, page) => {
  const command =
    "for n in $(seq 100 328); do echo $n >f$n; done; printf '\\0' >blob; : >empty; chmod +x add.c";
  const worktree = await readyWorktree(bench, command);
  bench.write(`${worktree}/f328`, "late\n");
  await bench.press("Show the changes");
  for (const label of [
    "232 files",
    "since its review",
    "added, binary",
    "added, empty",
    "executable, was plain",
  ])
    await bench.see(label, "dialog");
  await page.getByRole("dialog").getByRole("button", { name: "f328" }).click();
  await bench.see("late", "dialog .added");
});

scenario(
  "a check shows its conflict, and a hook's refusal keeps the message",
  async (bench, page) => {
    const hook = `${bench.project}/.git/hooks/commit-msg`;
    const dialog = page.getByRole("dialog");
    await readyWorktree(bench, "sed -i s/-/+/ add.c");
    bench.write("add.c", SOURCE.replace("a - b", "b - a"));
    await bench.press("Check");
    await bench.see("the same lines", ".card .error");
    assert.equal(await page.getByRole("button", { name: "Preview in Local" }).count(), 0);
    bench.write("add.c", SOURCE);
    await bench.press("Check");
    await bench.press("Preview in Local");
    bench.write(hook, "#!/bin/sh\necho name a ticket; exit 1\n");
    chmodSync(hook, 0o755);
    await bench.press("Accept as one commit");
    await dialog.getByRole("textbox").fill("Words of my own");
    await dialog.getByRole("button", { name: "Accept" }).click();
    await bench.see("name a ticket", "dialog");
    rmSync(hook);
    await dialog.getByRole("button", { name: "Accept" }).click();
    await bench.see("Start the next iteration");
    assert.equal(bench.git("log", "-1", "--format=%s"), "Words of my own\n");
    await bench.press("Files", "tab");
    await bench.see("add.c", ".files");
    await bench.see("go", ".rail [aria-label=ledger]");
  },
);

scenario(
  "the panel shows a budget, and what a job writes",
  async (bench, page) => {
    const job = "until [ -e go ]; do sleep .05; done; echo new >made.txt; sleep 60";
    await bench.say("go", bash(job, { background: true }), "Started.");
    await bench.see("Started.");
    await bench.say("/budget 2m");
    await bench.see("of 2000000 tokens", "[aria-label=Budget]");
    await bench.press("Changes", "tab");
    await bench.see("Nothing has changed.");
    bench.write("go", "");
    await bench.see("made.txt", ".panel");
    await bench.press("Task", "tab");
    await page.getByRole("region", { name: "Jobs" }).getByRole("button", { name: "Stop" }).click();
    await page.locator(".transcript .call.stopped").waitFor();
  },
  { before: auto },
);

scenario(
  "a port opens with one click, and jobs show how they ended",
  async (bench, page) => {
    const serve = "/usr/bin/python3 -m http.server 0 --bind 127.0.0.1";
    const jobs = ["echo broke; exit 3", "echo fine", serve];
    const replies = jobs.map((job) => bash(job, { background: true }));
    await bench.say("go", ...replies, "Started.", "Seen.", "Seen.");
    await bench.see("Started as job-3");
    await bench.see("broke", ".call.failed .tail");
    await bench.see("exit 3", ".call.failed em");
    await bench.see("fine", ".call.done .tail");
    await bench.idle();
    await bench.say("/redo ");
    await bench.see("no undo to reverse", ".toast");
    const [tab] = await Promise.all([
      bench.context.waitForEvent("page"),
      page.getByRole("region", { name: "Ports" }).getByRole("button", { name: "Open" }).click(),
    ]);
    await tab.getByText("add.c").waitFor();
  },
  { before: auto },
);

scenario("a request that hung has its time in the trajectory", async (bench, page) => {
  await bench.say("go", { text: "", stalls: true });
  await bench.see(/^[2-9] s$/, ".working");
  await page.locator(".box .stop").click();
  await bench.press("Trajectory", "tab");
  await bench.see(/^[1-9][\d.]+ s/, ".line.Model.failed");
});

scenario(
  "the dock offers to allow a program, stops it, and stays with its session",
  async (bench, page) => {
    await bench.press("Run", "tab");
    await page.getByLabel("Command").fill("sleep 60");
    await page.keyboard.press("Enter");
    await page.getByRole("dialog").getByRole("button", { name: "Allow" }).click();
    await page.locator(".dock").getByRole("button", { name: "Stop" }).click();
    await bench.see("sleep 60", ".panel .call.stopped");
    await page.locator(".rail .new").click();
    await page.locator(".panel .call").waitFor({ state: "detached" });
  },
);

scenario(
  "a key shows its source and is reset; a guard asks before it goes",
  async (bench, page) => {
    const limit = page.getByLabel("limit", { exact: true });
    await bench.press("Settings");
    await bench.press("Plugins", "tab");
    await bench.press("repeat-guard");
    const usual = await limit.inputValue();
    await limit.fill("9");
    await limit.press("Enter");
    await bench.see(/Set by .*patch.yml:1/);
    await bench.press(/^Reset/);
    await page.getByText(/Set by .*patch.yml/).waitFor({ state: "detached" });
    assert.equal(await limit.inputValue(), usual);
    await bench.press("repeat-guard");
    await bench.press(/^\W*admin/);
    await bench.press("Disable");
    await bench.press("Disable it anyway");
    await bench.press("Enable");
    await bench.see("Disable");
  },
);

scenario("Enter in a field keeps a value that waits for a restart", async (bench, page) => {
  const field = page.getByLabel("max_steps", { exact: true });
  await bench.press("Settings");
  await bench.press("Plugins", "tab");
  await bench.press(/^\W*agent The loop/);
  await field.fill("7");
  await field.press("Enter");
  await bench.see("Until dshc restarts");
  await page.getByRole("button", { name: "Save" }).waitFor({ state: "detached" });
  const saving = bench.nextCall("config row");
  await field.press("Enter");
  assert.equal((await saving).value, 7);
});

scenario(
  "a provider is added, told apart, and replaces one that is disabled",
  async (bench, page) => {
    const model = page.getByLabel("Model", { exact: true });
    await bench.say("hello", "One.");
    await bench.see("One.");
    await bench.press("Settings");
    await page.getByLabel("Provider", { exact: true }).selectOption("groq");
    await page.getByLabel("Its address").fill(bench.env.DEEPSEEK_BASE_URL);
    await page.getByLabel("The model’s id").fill("deepseek-flash");
    await page.getByLabel("Its key").fill("gsk-test-0123456789abcdef");
    await bench.press(/^Add$/);
    await model.getByText("deepseek-flash (groq)").waitFor({ state: "attached" });
    await bench.press("Plugins", "tab");
    await bench.press(/^\W*deepseek/);
    await bench.see(`DEEPSEEK_BASE_URL wins over this, so ${bench.env.DEEPSEEK_BASE_URL} is`);
    await bench.press("Disable");
    await bench.press("Disable it anyway");
    await bench.see("Enable");
    await page.keyboard.press("Escape");
    await model.selectOption("groq/deepseek-flash");
    await bench.see("Model: deepseek-flash");
    await bench.say("again", "Two.");
    await bench.see("Two.");
  },
);

scenario("an export is downloaded, and the built-in workspace renamed", async (bench, page) => {
  await bench.say("hello there", "Hello.");
  await bench.see("Hello.");
  const saved = await bench.download("hello there.md", () =>
    bench.choose("Session menu", "Export"),
  );
  assert.match(saved, /Hello\./);
  await page.getByRole("region", { name: "Workspace" }).getByLabel("Workspace menu").click();
  await bench.press("Rename", "option");
  await page.getByRole("dialog").getByRole("textbox").fill("Scratch");
  await bench.press("Save");
  await page.getByRole("region", { name: "Scratch" }).waitFor();
});
