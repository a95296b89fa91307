// How the view's blocks are drawn.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BUILD, DESKTOP, PHONE, held } from "./harness.js";
import { EDIT, STALL, auto, bash, scenario } from "./scenario.js";

const VECTORS = JSON.parse(readFileSync("../test/formats/markdown.json", "utf8"));

scenario("Markdown is read as the vectors say", async (bench, page) => {
  const replies = VECTORS.map(({ source }, n) => ({
    text: source,
    calls: [["echo", { text: `${n}` }]],
  }));
  await bench.say("go", ...replies, "That is all.");
  await bench.see("That is all.");
  const seen = await page.locator(".markdown").evaluateAll((all) =>
    all.map((reply) => {
      const each = (selector, read) => [...reply.querySelectorAll(selector)].map(read);
      return {
        text: reply.innerText.replace(/\s+/g, " ").trim(),
        bold: each("strong", (span) => span.textContent),
        struck: each("del", (span) => span.textContent),
        links: each("a", (link) => link.title),
        numbers: each("ol > li", (item, index) => item.parentElement.start + index),
      };
    }),
  );
  VECTORS.forEach(({ text, bold, links, struck = [], numbers = [] }, index) =>
    assert.deepEqual(seen[index], { text, bold, struck, links, numbers }),
  );
});

scenario(
  "a reader who has scrolled up stays there while an answer grows and ends",
  async (bench, page) => {
    const lines = (from) => Array.from({ length: 80 }, (_, n) => `Line ${from + n}.\n\n`).join("");
    const [reply, finish] = held(lines(0));
    const place = async () => (await page.getByText("Line 20.").boundingBox()).y;
    await bench.say("go", reply);
    await bench.inView(page.getByText("Line 79."));
    await page.getByText("Line 20.").scrollIntoViewIfNeeded();
    await page.getByLabel("Go to the end").waitFor();
    const before = await place();
    finish(lines(80));
    await page.getByLabel("Fork from here").waitFor();
    await bench.idle();
    assert.equal(await place(), before);
    await bench.press("Go to the end");
    await bench.inView(page.getByText("Line 159."));
  },
);

scenario(
  "a command shows its output live, then its end and what it changed",
  async (bench, page) => {
    const command =
      "echo wait$((1+1)); until [ -e go ]; do sleep .05; done; seq 40; sed -i s/-/+/ add.c; exit 3";
    await bench.say("go", bash(command), "It failed.");
    await bench.see("wait2", ".call.running .tail");
    await page.locator(".call.running").getByRole("timer").waitFor();
    bench.write("go", "");
    await bench.see("exit 3", ".call.failed");
    assert.match(await page.locator(".tail").innerText(), /36 more above\n36\n.*40$/s);
    await bench.see("+", ".added mark");
    await bench.see("return", ".added .hljs-keyword");
  },
  { before: auto },
);

scenario("denied, escalated, stopped and answered calls each say so", async (bench, page) => {
  const ask = { calls: [["ask_user", { question: "Which one?", options: ["Red", "Blue"] }]] };
  await bench.say("go", ask, bash("git push", { escalate: true }), bash("sleep 60"));
  await bench.press("Blue");
  await bench.see("Blue", ".call .summary");
  await page.getByLabel("Reason for a denial").fill("not yet");
  await bench.press("Deny");
  await bench.see("not yet", ".call.denied");
  await bench.see("outside the sandbox", ".call.denied");
  await bench.press("Allow once");
  await page.locator(".call.running").waitFor();
  await page.locator(".box .stop").click();
  await bench.see("sleep 60", ".call.stopped");
  await bench.press("Trajectory", "tab");
  await page.locator(".line.You").nth(2).waitFor();
  await bench.see("5.2K in, 90 out · $", ".line.Model");
});

scenario("a turn that a crash cut short is marked, and retried", async (bench) => {
  await bench.say("go", STALL, "Back again.");
  await bench.see(STALL.text);
  await bench.crash();
  await bench.serve(bench.port);
  await bench.press("Retry");
  await bench.see("Back again.");
});

scenario("a link opens its file at the line, and colours load only then", async (bench, page) => {
  const loaded = () =>
    page.evaluate(() =>
      window.performance
        .getEntriesByType("resource")
        .map(({ name }) => name)
        .join(),
    );
  await bench.say("where?", "In [the sum](add.c#L3).");
  await bench.see("the sum");
  assert.doesNotMatch(await loaded(), /colours/);
  await bench.press("the sum", "link");
  await bench.see("return", ".listing [aria-current=true] .hljs-keyword");
  const sizes = ["index.html", "app.js", "app.css", "icon.svg"].map(
    (name) => readFileSync(join(BUILD, "share/dshc/web", `${name}.gz`)).length,
  );
  assert(sizes.reduce((sum, size) => sum + size) < 150_000);
});

for (const [name, device] of Object.entries({ "1280 px": DESKTOP, "a phone": PHONE })) {
  scenario(
    `on ${name}, every control is whole and in view during a turn`,
    async (bench, page) => {
      const long = Array.from({ length: 90 }, (_, n) => `echo line ${n}`).join("\n");
      await bench.say(
        "go",
        { text: `\`\`\`c\n${"int x; ".repeat(40)}\n\`\`\``, ...bash(long) },
        EDIT,
      );
      await bench.see("echo line 89", ".ask");
      await page.getByRole("button", { name: "Deny" }).and(page.locator(":enabled")).waitFor();
      const controls = page
        .locator(".composer, main > header")
        .locator(":is(button, select):visible");
      for (const control of await controls.all()) await bench.inView(control);
      const [copy, code] = await Promise.all(
        [".code .icon", ".code pre"].map((selector) => page.locator(selector).boundingBox()),
      );
      assert(copy.y + copy.height <= code.y + 1);
    },
    { device },
  );
}

scenario("a question shows the characters that could reorder it", async (bench) => {
  const args = { question: "Keep \u202Etxt.exe?", options: ["Yes \u202Eon", "No"] };
  await bench.say("go", { calls: [["ask_user", args]] });
  await bench.see("Keep <U+202E>txt.exe?", ".asked");
  await bench.see("Yes <U+202E>on", "form footer");
});
