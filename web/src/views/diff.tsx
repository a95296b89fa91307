import type { VNode } from "preact";
import { inert } from "../format";

interface Line {
  kind: "added" | "removed" | "same" | "note";
  text: string;
  before?: number;
  after?: number;
}

/** A hunk's header says how many lines it has, so a line that starts with "---" is no file name. */
function parse(diff: string): Line[] {
  const lines: Line[] = [];
  let [before, after, left] = [0, 0, 0];

  for (const line of inert(diff).replace(/\n$/, "").split("\n")) {
    const hunk = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
    const text = line.slice(1);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[3])];
      left = Number(hunk[2] ?? 1) + Number(hunk[4] ?? 1);
      lines.push({ kind: "note", text: line });
    } else if (left <= 0 || line.startsWith("\\")) {
      if (!/^(diff |index |--- |\+\+\+ )/.test(line)) lines.push({ kind: "note", text: line });
    } else if (line.startsWith("+")) {
      lines.push({ kind: "added", text, after: after++ });
      left--;
    } else if (line.startsWith("-")) {
      lines.push({ kind: "removed", text, before: before++ });
      left--;
    } else {
      lines.push({ kind: "same", text, before: before++, after: after++ });
      left -= 2;
    }
  }
  return lines;
}

export function Diff({ text }: { text: string }): VNode {
  return (
    <div class="diff" tabIndex={0}>
      {parse(text).map((line) => (
        <div class={line.kind}>
          <i>{line.before}</i>
          <i>{line.after}</i>
          <span>{line.text}</span>
        </div>
      ))}
    </div>
  );
}
