// A test with a repository, a server and a browser tab of its own.
import { Buffer } from "node:buffer";
import { after, test } from "node:test";
import { Bench, DESKTOP, launch } from "./harness.js";

export const SOURCE = "int add(int a, int b)\n{\n    return a - b;\n}\n";
export const EDIT = {
  calls: [["edit_file", { path: "add.c", old_text: "a - b", new_text: "a + b" }]],
};
export const STALL = { text: "Half a thought", stalls: true };
export const REPORT = {
  summary: "Fix the sign",
  validation_status: "passed",
  tests: [],
  suggested_commit_message: "Fix add",
};
export const DOT = {
  name: "dot.gif",
  mimeType: "image/gif",
  buffer: Buffer.from("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==", "base64"),
};

const browser = await launch();

after(() => browser.close());

export function bash(command, more = {}) {
  return { calls: [["bash", { command, ...more }]] };
}

/** For `before`: commands and edits need no approval. */
export function auto(bench) {
  bench.write("../.dshc/permissions.json", JSON.stringify({ default: "auto" }));
}

export function scenario(name, body, { device = DESKTOP, before } = {}) {
  test(name, async () => {
    const bench = new Bench();
    await bench.prepare({ "add.c": SOURCE });
    before?.(bench);
    try {
      await bench.serve();
      await bench.open(browser, device);
      await body(bench, bench.page);
    } finally {
      await bench.close();
    }
  });
}
