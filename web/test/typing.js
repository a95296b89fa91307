// Nothing that is typed is lost, and no key does harm.
import assert from "node:assert/strict";
import { held } from "./harness.js";
import { DOT, STALL, scenario } from "./scenario.js";

scenario(
  "a draft, its images and its workspace outlive a reload, and stay with their session",
  async (bench, page) => {
    await bench.say("first", "One.");
    await bench.see("One.");
    await bench.press("New session in Other");
    await page.locator("#message").fill("half a thought");
    for (const count of [1, 2]) {
      await page.locator("input[type=file]").setInputFiles(DOT);
      await page
        .locator(".attached .chip")
        .nth(count - 1)
        .waitFor();
    }
    assert.equal(await page.locator("input[type=file]").inputValue(), "");
    await bench.press("first", "link");
    await bench.hasDraft("");
    assert.equal(await page.locator(".attached .chip").count(), 0);
    await page.goBack();
    await bench.hasDraft("half a thought");
    await page.reload();
    await bench.see("What shall we do in other");
    await page.locator(".attached .chip").nth(1).waitFor();
    bench.replies.push("Two.");
    await page.locator("#message").press("Enter");
    await bench.see("Two.");
    await bench.see("half a thought", "[aria-label=Other]");
    await bench.press("Edit and resend in a fork");
    await bench.hasDraft("half a thought");
    await bench.see("half a thought (fork)", ".rail");
    assert.equal(await page.locator(".attached .chip").count(), 2);
  },
  {
    before: (bench) => {
      const spaces = [{ id: "other", name: "Other", root: `${bench.root}/other` }];
      bench.write("../other/file", "");
      bench.write("../.dshc/spaces.json", JSON.stringify({ spaces }));
    },
  },
);

scenario(
  "a refused title, a late edit and a mistyped command keep their text",
  async (bench, page) => {
    const field = page.getByRole("dialog").getByRole("textbox");
    const [reply, finish] = held("Thinking");
    await bench.say("first", reply);
    await bench.see("Thinking");
    await bench.say("second", "Got it.");
    await page.locator(".queue").getByLabel("Edit").click();
    await field.fill("a better second");
    finish(".");
    await bench.see("Got it.");
    await bench.press("Save");
    await bench.hasDraft("a better second");

    await bench.choose("Session menu", "Rename");
    await field.fill("x".repeat(201));
    await bench.press("Save");
    await bench.see("200", "dialog .error");
    await page.keyboard.press("Escape");
    await bench.choose("Session menu", "Rename");
    assert.equal(await field.inputValue(), "x".repeat(201));
    await page.keyboard.press("Escape");

    await bench.say("/compcat now");
    await bench.see("compact", ".toast");
    await bench.hasDraft("/compcat now");
  },
);

scenario("Up passes a repeated message, and Esc stops only from the chat", async (bench, page) => {
  for (const [index, text] of ["one", "same", "two", "same"].entries()) {
    await bench.say(text, index < 3 ? `Reply ${index}.` : STALL);
    await bench.see(index < 3 ? `Reply ${index}.` : STALL.text);
  }
  for (const text of ["same", "two", "one", "one"]) {
    await page.locator("#message").press("ArrowUp");
    await bench.hasDraft(text);
  }
  await page.getByLabel("Search sessions").fill("one");
  await page.keyboard.press("Escape");
  await bench.press("Trajectory", "tab");
  await page.locator(".line").first().click();
  await page.locator(".inspector").waitFor();
  await page.keyboard.press("Escape");
  await page.locator(".inspector").waitFor({ state: "detached" });
  await page.getByLabel("Search the ledger").press("Escape");
  await bench.say("still running?");
  await bench.see("still running?", ".queue");
  assert.equal(await page.getByLabel("Search sessions").inputValue(), "");
});

scenario("what was typed for an ask that ends goes to the message box", async (bench, page) => {
  const ask = { calls: [["ask_user", { question: "Which one?" }]] };
  await bench.say("go", ask, ask);
  await page.getByLabel("Your own answer").fill("sent");
  await bench.press(/^Answer$/);
  await bench.see("You answered: sent");
  await page.getByLabel("Your own answer").fill("the red one");
  await page.locator(".box .stop").click();
  await bench.hasDraft("the red one");
});

scenario("the commands of habit act on the page", async (bench, page) => {
  await bench.say("/tmp is full, why?", "Logs.");
  await bench.see("Logs.");
  await bench.say("!echo from the $((1+1))nd shell");
  await bench.see("from the 2nd shell", ".call .terminal");
  await bench.say("/status ");
  await bench.see("workspace-write", "dialog");
  await page.keyboard.press("Escape");
  await bench.say("/clear ");
  await bench.see("What shall we do");
  await bench.say("/resume ");
  await bench.press("/tmp is full", "option");
  await bench.see("Logs.");
  await bench.say("/session fork ");
  await bench.see("(fork)", "main h1");
  assert.equal(await page.getByText("dshc run").count(), 0);
});

scenario("unsaved settings outlive their dialog, and no key is stored", async (bench, page) => {
  const fields = {
    "Its address": "http://127.0.0.1:9",
    "Its key": "gsk-half",
    "Key name": "MY_KEY",
  };
  const setting = page.locator(".setting input").first();
  await bench.press("Settings");
  await page.getByLabel("Provider", { exact: true }).selectOption("groq");
  for (const [label, text] of Object.entries(fields)) await page.getByLabel(label).fill(text);
  await bench.press("Plugins", "tab");
  await bench.press("repeat-guard");
  await setting.fill("17");
  await page.keyboard.press("Escape");
  await bench.press("Settings");
  await bench.press("repeat-guard");
  assert.equal(await setting.inputValue(), "17");
  await bench.press("Models", "tab");
  for (const [label, text] of Object.entries(fields))
    assert.equal(await page.getByLabel(label).inputValue(), text);
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(window.localStorage)), /gsk-half/);
});
