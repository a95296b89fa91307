// A call, a job's end or a command's changes: one line, which opens to all that there is.
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { duration, inert } from "../format";
import { useLoaded } from "../hooks";
import { go, query } from "../store";
import type { Block, Page } from "../types";
import { Code, Listing } from "./code";
import { Diffs } from "./diff";
import { Markdown } from "./markdown";
import { Action, Counts, Fold, Output } from "./parts";
import { openFile } from "./viewer";

const SHORT_DIFF_LINES = 24;
const BRIEF_SUMMARY = 24;
const LABELS: Record<string, string> = {
  asking: "waiting for you",
  denied: "denied",
  stopped: "stopped",
  failed: "failed",
};
const NUMBERED = /^(\d+)\t/;

export function Timer({ since }: { since: number }): VNode {
  const [now, setNow] = useState(Date.now());

  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(Math.floor((now - since) / 1000), 0);
  return <small role="timer">{seconds < 60 ? `${seconds} s` : duration(seconds * 1000)}</small>;
}

interface WholeProps {
  block: Block;
  session?: string;
  draw: (block: Block) => ComponentChildren;
}

/** Draws a block, with the way to the rest of one that is cut. */
export function Whole({ block, session, draw }: WholeProps): VNode {
  const [whole, setWhole] = useState<Block>();
  const load = async (): Promise<void> =>
    setWhole(await query<Block>("workbench block", { seq: block.seq }, session));
  return (
    <>
      {draw(whole ?? block)}
      {block.isCut && !whole && <Action act={load}>Show all of it</Action>}
    </>
  );
}

/** Numbered lines of a file, and whatever is said after them. */
function Read({ output = "", path }: Block): VNode {
  const lines = output.trimEnd().split("\n");
  const end = lines.findIndex((line) => !NUMBERED.test(line));
  const rest = end < 0 ? [] : lines.splice(end);
  const text = lines.map((line) => line.replace(NUMBERED, "")).join("\n");
  return (
    <>
      {lines[0] && <Listing text={text} name={path} from={parseInt(lines[0])} />}
      {rest.length > 0 && <Output text={rest.join("\n").trim()} />}
    </>
  );
}

function Delegated({ id }: { id: string }): VNode {
  const page = useLoaded(() => query<Page>("workbench blocks", {}, id), [id]).value;
  return (
    <div class="branch">
      {Boolean(page?.first) && <small>Its earlier calls are in its session.</small>}
      {page?.blocks.map(
        (block) => block.kind === "call" && <Call key={block.id} block={block} session={id} />,
      )}
    </div>
  );
}

function pretty(json = ""): string {
  try {
    return JSON.stringify(JSON.parse(json), null, 2);
  } catch {
    return json; // cut short
  }
}

function drawBody(block: Block): ComponentChildren {
  const { action, state, command, output, detail, diff, path, sessionId } = block;
  const isDone = state === "done";

  if (diff) return <Diffs files={diff} named={block.kind === "changes"} />;
  if (command !== undefined)
    return <Output class="terminal" text={`$ ${command}\n${output ?? ""}`.trimEnd()} fromEnd />;
  return (
    <>
      {action === "delegate" && sessionId && <Delegated id={sessionId} />}
      {!detail && (action === "other" || !isDone) && (
        <Code name="json" text={pretty(block.arguments)} />
      )}
      {detail ? (
        <Markdown text={detail} />
      ) : action === "read" && path && isDone ? (
        <Read {...block} />
      ) : (
        output && <Output text={output.trimEnd()} />
      )}
      {path && isDone && action === "read" && (
        <button onClick={() => openFile(path)}>Open the file</button>
      )}
    </>
  );
}

/** A summary of a few words goes in the line, and a longer one or an answer under it. */
function isBrief({ summary = "", action }: Block): boolean {
  return summary.length <= BRIEF_SUMMARY && action !== "ask";
}

function Head({ block }: { block: Block }): VNode {
  const { state = "done", title, subject, summary, exitCode, startedAt, durationMs = 0 } = block;
  const sum = (side: "added" | "removed"): number | undefined =>
    block.diff?.reduce((total, file) => total + file[side], 0);
  const label =
    state === "failed" && exitCode
      ? `exit ${exitCode}`
      : (title && isBrief(block) && summary) || LABELS[state];
  return (
    <>
      <span class={`dot ${state}`} role="img" aria-label={state} />
      <b>{block.caller === "user" ? "You ran" : (title ?? summary)}</b>
      <code>{inert(subject ?? "")}</code>
      <Counts added={block.added ?? sum("added")} removed={block.removed ?? sum("removed")} />
      {block.isEscalated && <span class="chip escalated">outside the sandbox</span>}
      {label && <em>{label}</em>}
      {state === "running" && startedAt && <Timer since={startedAt} />}
      {durationMs >= 100 && <small>{duration(durationMs)}</small>}
    </>
  );
}

function Tail({ tail = "", linesAbove }: Block): VNode {
  return (
    <pre class="tail">
      {Boolean(linesAbove) && (
        <small>
          … {linesAbove} more above{"\n"}
        </small>
      )}
      {inert(tail)}
    </pre>
  );
}

export function Call({ block, session }: { block: Block; session?: string }): VNode {
  const { state, title, summary, diff, tail, sessionId, caller } = block;
  const lines = diff?.reduce((total, file) => total + file.lines.length, 0) ?? Infinity;

  return (
    <div class={`call ${state ?? ""}`}>
      <Fold
        head={<Head block={block} />}
        body={() => <Whole block={block} session={session} draw={drawBody} />}
        folded={tail && <Tail {...block} />}
        open={lines < SHORT_DIFF_LINES || caller === "user" || caller === "dock"}
      />
      {title && summary && !isBrief(block) && <p class="summary">{inert(summary)}</p>}
      {sessionId && <button onClick={() => go(sessionId)}>Open its session</button>}
    </div>
  );
}
