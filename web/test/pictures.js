// Plays one scripted session, and saves a picture of each view into the folder that is named.
import { argv } from "node:process";
import { Bench, DESKTOP, PHONE, launch } from "./harness.js";

const SOURCE = `#include "money.h"

/* Splits an amount in cents into equal shares. */
void split(long cents, int count, long *shares)
{
    for (int i = 0; i < count; i++)
        shares[i] = cents / count;
}
`;
const todos = (...statuses) => [
  "todo_write",
  {
    todos: ["Reproduce the lost cent", "Spread the remainder", "Run the tests"].map(
      (content, n) => ({ content, status: statuses[n] }),
    ),
  },
];
const EDIT = {
  path: "src/split.c",
  old_text: "cents / count;",
  new_text: "cents / count + (i < cents % count);",
};
const REPLIES = [
  {
    reasoning: "Integer division drops the remainder, so look at how shares are worked out.",
    calls: [
      ["grep", { pattern: "split\\(" }],
      ["read_file", { path: "src/split.c" }],
      todos("completed", "in_progress", "pending"),
    ],
  },
  { text: "The division drops the remainder.", calls: [["edit_file", EDIT]] },
  {
    calls: [
      ["bash", { command: "cc -fsyntax-only src/split.c" }],
      todos("completed", "completed", "completed"),
    ],
  },
  {
    text: "`split` now gives the leftover cents to the first shares, so they always add up.\n\n| Amount | Before | After |\n|---|---|---|\n| 100 in 3 | 33, 33, 33 | **34**, 33, 33 |",
  },
];

async function picture(browser, name, device) {
  const bench = new Bench();
  const shoot = async (view) => {
    await bench.page.waitForTimeout(900);
    await bench.page.screenshot({ path: `${argv[2]}/${name}-${view}.png` });
  };
  const prices = { "deepseek-flash": { input: 0.3, cached_input: 0.01, output: 1.2 } };

  await bench.prepare({ "src/split.c": SOURCE, "src/money.h": "void split(long, int, long *);\n" });
  bench.write("../.dshc/budget.json", JSON.stringify({ prices }));
  await bench.serve();
  await bench.open(browser, device);
  await shoot("welcome");
  await bench.say("Explain the rounding rules", "Amounts are whole cents.");
  await bench.see("whole cents");
  await bench.page.goto(bench.link.replace(/#.*/, ""));
  await bench.see("What shall we do in ledger");
  await bench.say(
    "Splitting 100 cents three ways loses a cent. Fix it.",
    ...REPLIES.map((reply) => ({ ...reply, pauseMs: 250 })),
  );
  await bench.see("Allow once");
  await shoot("approval");
  await bench.press("for this session");
  await bench.see("always add up");
  await shoot("chat");
  await bench.page.getByLabel("Permission").selectOption("auto");
  await bench.see("Permission: auto");
  const build =
    "for d in src lib test; do echo Entering directory $d; done; cc -c -Dsplit=1 src/split.c";
  await bench.say(
    "Now build all of it, and push.",
    {
      text: 'I will build with:\n\n```c\n#define CENTS 100 /* in a unit */\nstatic const char *unit = "cent";\n```',
      calls: [
        ["bash", { command: build }],
        ["bash", { command: "git push", escalate: true }],
      ],
    },
    { calls: [["bash", { command: "seq 8; sleep 60" }]] },
  );
  await bench.see("git push", ".ask");
  await shoot("escalation");
  await bench.press("Deny");
  await bench.page.locator(".call.running .tail").waitFor();
  await bench.say("Then update the changelog");
  await shoot("running");
  await bench.page.locator(".box .stop").click();
  await bench.say("/undo ");
  await bench.press("Splitting", "option");
  await shoot("undo");
  await bench.page.keyboard.press("Escape");
  await bench.press("Trajectory", "tab");
  await bench.page.locator(".line.Tools").first().click();
  await shoot("trajectory");
  if (device.isMobile) await bench.press("Context panel");
  await bench.press("Changes", "tab");
  await bench.page.locator(".panel .head").click();
  await shoot("changes");
  await bench.press("Files", "tab");
  await bench.page.locator(".files .head").click();
  await bench.page.locator(".files").getByText("split.c").click();
  await shoot("viewer");
  await bench.page.keyboard.press("Escape");
  await bench.page.keyboard.press("Escape");
  if (device.isMobile) await bench.press("Sessions");
  await bench.press("Settings");
  await bench.page.getByLabel("Provider", { exact: true }).selectOption("openai");
  await shoot("models");
  await bench.press("Plugins", "tab");
  await bench.press("deepseek");
  await shoot("settings");
  await bench.close();
}

const browser = await launch();
await Promise.all(
  Object.entries({ desktop: DESKTOP, phone: PHONE }).flatMap(([name, device]) =>
    ["light", "dark"].map((colorScheme) =>
      picture(browser, `${name}-${colorScheme}`, { ...device, colorScheme }),
    ),
  ),
);
await browser.close();
