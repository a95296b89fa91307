// For bench/gateway.py: times the page in Chromium. The arguments are its link and a long session's id.
/* global document, performance, requestAnimationFrame, MutationObserver, window */
import { argv, stdout } from "node:process";
import { DESKTOP, launch } from "./test/harness.js";

const [link, session] = argv.slice(2);
const browser = await launch();

function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
}

/** With a cold cache: the time from the navigation until a frame has the selector. */
async function load(url, selector) {
  const page = await browser.newPage(DESKTOP);
  await page.addInitScript((wanted) => {
    new MutationObserver(() => {
      if (document.querySelector(wanted))
        requestAnimationFrame(() => (window.shownAt ??= performance.now()));
    }).observe(document, { childList: true, subtree: true });
  }, selector);
  await page.goto(url);
  return { page, ms: await (await page.waitForFunction(() => window.shownAt)).jsonValue() };
}

async function median(url, selector) {
  const times = [];
  for (let i = 0; i < 7; i++) {
    const { page, ms } = await load(url, selector);
    times.push(ms);
    await page.context().close();
  }
  return percentile(times, 0.5);
}

async function scrollUp() {
  const box = document.querySelector(".transcript");
  const frames = [];
  for (let before = await new Promise(requestAnimationFrame); frames.length < 600;) {
    box.scrollBy(0, -100);
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - before);
    before = now;
  }
  return frames;
}

const long = link.replace("/#", `/session/${session}#`);
const figures = {
  "Page usable, ms": await median(link, ".controls select"),
  "Page with a 100,000-event session, ms": await median(long, ".bubble"),
};
const { page } = await load(long, ".bubble");
const frames = await page.evaluate(scrollUp);
const sizes = await page.evaluate(() =>
  performance.getEntries().map((each) => each.transferSize ?? 0),
);

figures["Scrolling it: median frame, ms"] = percentile(frames, 0.5);
figures["Scrolling it: 99th percentile, ms"] = percentile(frames, 0.99);
figures["Page transferred, KB"] = sizes.reduce((sum, size) => sum + size) / 1000;
stdout.write(JSON.stringify(figures));
await browser.close();
