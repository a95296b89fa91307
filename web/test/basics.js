import assert from "node:assert/strict";
import { existsSync, renameSync } from "node:fs";
import { DESKTOP, IS_FIREFOX, PHONE } from "./harness.js";
import { DOT, EDIT, REPORT, SOURCE, STALL, scenario } from "./scenario.js";

scenario("an edit is approved after a reload, and shows in git", async (bench, page) => {
  await bench.say("fix @add.c", EDIT, "It **adds** now.");
  await bench.see("Allow once");
  await page.reload();
  await bench.see("Allow once");
  assert.match(page.url(), /\/session\/[-\w]{36}$/);
  await page.waitForFunction(() => document.title.startsWith("Needs you"));
  await bench.see("edit_file add.c", ".ask");
  await page.getByRole("img", { name: "waiting" }).waitFor();
  assert.deepEqual(await page.locator(".ask .added").allInnerTexts(), ["3\n    return a + b;"]);
  await bench.press("Allow once");
  await bench.see("adds", ".markdown strong");
  assert.match(bench.read("add.c"), /a \+ b/);
  await bench.press("Changes", "tab");
  await page.locator(".panel").getByRole("button", { name: "add.c" }).click();
  await bench.see("return a + b;", ".panel .added");
});

scenario("model and tool text stays text", async (bench, page) => {
  const hostile =
    '<img src=x onerror="window.owned=1"><script>window.owned=1</script>\n\n' +
    "![leak](http://example.invalid/x.png) [run](javascript:window.owned=1) end";
  await bench.say(hostile, { calls: [["echo", { text: hostile }]] }, hostile);
  await bench.see("[image: leak]");
  await bench.press("echo");
  assert.equal(await page.locator("main img, main script, a[href^=javascript]").count(), 0);
  assert.equal(await page.evaluate(() => window.owned), undefined);
});

scenario("a queued message is edited and sent after Esc; Up recalls", async (bench, page) => {
  await bench.say("first", STALL);
  await bench.see("Half a thought");
  await bench.say("second", "Got the third.");
  await page.locator(".queue").getByLabel("Edit").click();
  await page.getByRole("dialog").getByRole("textbox").fill("third");
  await bench.press("Save");
  await bench.see("third", ".queue");
  await page.keyboard.press("Escape");
  await bench.see("Stopped.");
  await bench.press("Send now");
  await bench.see("Got the third.");
  await page.getByLabel("Message", { exact: true }).press("ArrowUp");
  assert.equal(await page.getByLabel("Message", { exact: true }).inputValue(), "third");
});

scenario("a failed turn is retried, and a message is edited in a fork", async (bench, page) => {
  await bench.say("hello", { status: 401 }, "Better.");
  await bench.see("Authentication Fails");
  await bench.press("Retry");
  await bench.see("Better.");
  const original = page.url();
  await bench.press("Edit and resend in a fork");
  await page.waitForFunction(() => document.querySelector("#message").value === "hello");
  assert.notEqual(page.url(), original);
});

scenario("commands and files are completed; a plan is sent back", async (bench, page) => {
  await page.keyboard.type("/pla");
  await bench.see("Switch plan mode");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Plan", pressed: true }).waitFor();
  await page.keyboard.type("see @ad");
  await bench.press("add.c", "option");
  bench.replies.push({ calls: [["exit_plan_mode", { plan: "1. Flip the sign" }]] }, "Noted.");
  await page.keyboard.press("Enter");
  await bench.see("Flip the sign", ".ask");
  await page.getByLabel("Your own answer").fill("add a test too");
  await page.keyboard.press("Enter");
  await bench.see("Noted.");
  assert.match(bench.requests[1], /return a - b.*add a test too/s);
});

scenario("sessions are searched, renamed, archived, restored and deleted", async (bench, page) => {
  const choose = async (label) => {
    await bench.press("Session menu");
    await bench.press(label, "option");
  };
  await bench.say("hello", "The zeppelin has landed.");
  await bench.see("zeppelin");
  await page.getByLabel("Search sessions").fill("zeppelin");
  await bench.see("zeppelin", ".snippet");
  await page.getByLabel("Search sessions").fill("");
  await choose("Rename");
  await page.keyboard.press("Control+a");
  await page.keyboard.type("Airships\n");
  await bench.see("Airships", ".rail");
  await choose("Archive");
  await page.locator(".rail li").waitFor({ state: "detached" });
  await bench.press("List menu");
  await bench.press("Show archived sessions", "option");
  await page.keyboard.press("Control+k");
  await page.getByLabel("Filter").fill("delete");
  await page.keyboard.press("Enter");
  const id = page.url().split("/").pop();
  await bench.press("Delete");
  await bench.see("No session matches.");
  assert(!existsSync(`${bench.home}/sessions/${id}.jsonl`));
});

scenario("the trajectory marks a failed command, and inspects it", async (bench, page) => {
  await bench.say("go", { calls: [["bash", { command: "echo oops; exit 2" }]] }, "It failed.");
  await bench.press("Allow once");
  await bench.see("exit 2", ".call em");
  await bench.press("Trajectory", "tab");
  await bench.see("It failed.", ".ledger");
  await page.getByLabel("Search the ledger").fill("oops");
  await page.locator(".line.failed").click();
  await bench.see('"exit_code": 2', ".inspector");
  assert.equal(await page.locator(".line").count(), 1);
});

scenario("undo takes the turn back, and gives its prompt", async (bench, page) => {
  await bench.say("fix @add.c", EDIT, "Fixed.");
  await bench.press("Allow once");
  await bench.see("Fixed.");
  await page.getByRole("button", { name: "Stop" }).waitFor({ state: "detached" });
  await bench.say("/undo ");
  await bench.press("fix @add.c", "option");
  await bench.see("a + b", "dialog .diff");
  await page.getByRole("dialog").getByRole("button", { name: "Undo" }).click();
  await bench.see("Restored 1 file: add.c");
  await bench.see("Taken back", ".rewound");
  assert.match(bench.read("add.c"), /a - b/);
  assert.equal(await page.locator("#message").inputValue(), "fix @add.c");
});

scenario("a worktree is opened, previewed and accepted", async (bench, page) => {
  await page.getByLabel("Permission").selectOption("danger-full-access");
  await bench.see("Permission: danger-full-access");
  await bench.say("isolate it", { calls: [["worktree_create", {}]] }, "Made.");
  await bench.press("Open its session");
  await bench.see("working", ".card");
  await bench.say("fix @add.c", EDIT, { calls: [["worktree_ready_for_review", REPORT]] }, "Ready.");
  await bench.press("Allow once");
  await bench.see("Fix the sign", ".card");
  await bench.press("Preview in Local");
  await bench.press("Accept as one commit");
  assert.match(bench.read("add.c"), /a \+ b/);
  await page.getByRole("dialog").getByRole("button", { name: "Accept" }).click();
  await bench.see("Start the next iteration");
  assert.equal(bench.git("log", "-1", "--format=%s"), "Fix add\n");
});

scenario("a conflict is resolved, and a touched-up preview accepted", async (bench, page) => {
  await page.getByLabel("Permission").selectOption("danger-full-access");
  await bench.see("Permission: danger-full-access");
  await bench.say("isolate it", { calls: [["worktree_create", {}]] }, "Made.");
  await bench.press("Open its session");
  await bench.see("working", ".card");
  const ready = { calls: [["worktree_ready_for_review", REPORT]] };
  await bench.say("fix @add.c", EDIT, ready, "Ready.");
  await bench.press("Allow once");
  await bench.see("Fix the sign", ".card");
  const before = bench.read("add.c");
  bench.write("add.c", before.replace("a - b", "b - a"));
  bench.git("commit", "-qam", "Swap");
  await bench.press("Preview in Local");
  await bench.see("<<<<<<< Local", ".card");
  const resolved = { path: "add.c", content: before.replace("a - b", "b + a") };
  const read = { calls: [["read_file", { path: "add.c" }]] };
  bench.replies.push(read, { calls: [["write_file", resolved]] }, ready, "Resolved.");
  await bench.press("Have the agent resolve it");
  await bench.press("Allow once");
  await bench.see("Resolved.");
  await bench.press("Preview in Local");
  await bench.see("preview active", ".card");
  bench.write("add.c", before.replace("a - b", "(b + a)"));
  await page.reload();
  await bench.press("Accept with your touch-ups");
  await bench.see("(b + a)", "dialog .added");
  await page.getByRole("dialog").getByRole("button", { name: "Accept" }).click();
  await bench.see("The commit message");
  await page.getByRole("dialog").getByRole("button", { name: "Accept" }).click();
  await bench.see("Start the next iteration");
  assert.match(bench.git("show", "HEAD:add.c"), /\(b \+ a\)/);
});

scenario(
  "a first run takes a key, and settings switch a row",
  async (bench, page) => {
    await bench.press("Add a key");
    await page.getByLabel("DEEPSEEK_API_KEY").fill("sk-typed-0123456789abcdef\n");
    await page.keyboard.press("Enter");
    await bench.see("Saved DEEPSEEK_API_KEY");
    await bench.press("Plugins", "tab");
    await bench.press("goals");
    await bench.press("Disable");
    await bench.see("Enable");
    assert.match(bench.read("../.dshc/patch.yml"), /"goals".*disabled: true/);
    await page.keyboard.press("Escape");
    await bench.say("hello", "A real answer.");
    await bench.see("A real answer.");
    assert(!(await page.content()).includes("sk-typed"));
  },
  { before: (bench) => delete bench.env.DEEPSEEK_API_KEY },
);

scenario("a tab outlives a restart, and an old link does not lock it", async (bench, page) => {
  const oldLink = bench.link;
  await bench.say("hello", "Before.");
  await bench.see("Before.");
  await bench.stop();
  await bench.see("cannot be reached");
  await bench.serve(bench.port);
  await bench.see("Connected");
  await bench.say("again", "After.");
  await bench.see("After.");
  await bench.stop();
  await bench.serve(bench.port, "--new-token");
  await bench.see("no valid token");
  for (const link of [bench.link, oldLink]) {
    const tab = await bench.context.newPage();
    await tab.goto(link);
    await tab.getByText("Connected").waitFor();
  }
  await page.bringToFront();
  await page.reload();
  await bench.see("After.");
  assert.equal(await page.getByText("Before.").count(), 1);
});

scenario("a long session loads its past on the way up", async (bench, page) => {
  const steps = Array.from({ length: 150 }, (_, n) => ({
    calls: [["echo", { text: `step ${n}.` }]],
  }));
  await bench.say("the very first message", ...steps, "Finished.");
  await bench.see("Finished.");
  await page.reload();
  await bench.see("Finished.");
  assert.equal(await page.getByText("step 3.").count(), 0);
  await page.waitForFunction(() => {
    document.querySelector(".transcript").scrollBy(0, -1000);
    return document.querySelector(".bubble");
  });
  assert.equal(await page.locator(".call").count(), 150);
});

scenario(
  "a phone gets drawers, an image and no sideways scroll",
  async (bench, page) => {
    await page.locator("input[type=file]").setInputFiles(DOT);
    await bench.see("dot.gif");
    await bench.say("a long title ".repeat(9), "x".repeat(300));
    await page.locator(".bubble img[src^='data:image/gif']").waitFor({ state: "attached" });
    await bench.see("xxx");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
    assert(!(await page.locator(".rail").isVisible()));
    await bench.press("Sessions");
    await bench.press("New session");
    await bench.see("What shall we do");
  },
  { device: PHONE },
);

const TWO_COMMANDS = {
  calls: ["one", "two"].map((name) => ["bash", { command: `touch ${name}` }]),
};

// Playwright cannot touch in Firefox.
const PRESSES = { click: DESKTOP, ...(!IS_FIREFOX && { tap: PHONE }) };

for (const [name, device] of Object.entries(PRESSES)) {
  scenario(
    `a second ${name} does not answer the next ask`,
    async (bench, page) => {
      await bench.say("go", TWO_COMMANDS, "Only one.");
      // Presses every button of the second ask in the instant that it appears.
      await page.evaluate(() =>
        new window.MutationObserver((_, observer) => {
          if (!document.querySelector(".ask")?.textContent.includes("touch two")) return;
          observer.disconnect();
          for (const button of document.querySelectorAll(".ask button")) button.click();
        }).observe(document.body, { childList: true, subtree: true }),
      );
      await page.getByRole("button", { name: "Allow once" })[name]();
      await bench.see("touch two", ".ask");
      await page.getByLabel("Reason for a denial").fill("one is enough");
      await bench.press("Deny");
      await bench.see("Only one.");
      assert(existsSync(`${bench.project}/one`) && !existsSync(`${bench.project}/two`));
      assert.match(bench.requests[1], /and said: one is enough/);
    },
    { device },
  );
}

scenario("typing goes on through an ask, and answers nothing", async (bench, page) => {
  const message = page.getByLabel("Message", { exact: true });
  await bench.say("fix @add.c", { ...EDIT, pauseMs: 200 });
  await page.keyboard.type("you must ");
  await page.getByRole("button", { name: "Allow once" }).click({ trial: true });
  await page.keyboard.type("not 1 y");
  assert.equal(await message.inputValue(), "you must not 1 y");
  await page.keyboard.press("Enter");
  await bench.see("you must not 1 y", ".queue");
  await bench.see("Allow once");
  assert.equal(bench.read("add.c"), SOURCE);
});

const EMPTY_LOG = "0badf00d-0000-4000-8000-000000000000";

scenario(
  "a bad log and a moved folder are marked, hide nothing, and are repaired",
  async (bench, page) => {
    await bench.say("hello there", "Hello.");
    await bench.see("hello there", ".rail");
    await page.getByRole("region", { name: "Kept" }).waitFor();
    await bench.press("Damaged session 0badf00d", "link");
    await bench.press("Make a repaired copy", "option");
    await bench.see("The damaged log is unchanged");
    await bench.press("Damaged session 0badf00d", "link");
    await bench.press("Delete", "option");
    await bench.press("Delete");
    await bench.press("Gone", "link");
    await bench.press("Remove from the list", "option");
    await bench.press("Moved", "link");
    await bench.press("Say where the folder is now", "option");
    await page.getByRole("dialog").getByRole("textbox").fill(`${bench.root}/new`);
    await bench.press("Save");
    await page.getByRole("region", { name: "Moved" }).waitFor();
    await page.getByRole("region", { name: "Needs repair" }).waitFor({ state: "detached" });
  },
  {
    before: (bench) => {
      const spaces = ["Gone", "Moved", "Kept"].map((name) => ({
        id: name.toLowerCase(),
        name,
        root: `${bench.root}/${name}`,
      }));
      for (const name of ["Moved", "Kept"]) bench.write(`../${name}/file`, "");
      renameSync(`${bench.root}/Moved`, `${bench.root}/new`);
      bench.write("../.dshc/spaces.json", JSON.stringify({ spaces }));
      bench.write(`../.dshc/sessions/${EMPTY_LOG}.jsonl`, "");
    },
  },
);
