// A tool call with its result: one line, which opens to a view that fits the tool.
import type { ComponentChildren, VNode } from "preact";
import { duration, inert } from "../format";
import { useLoaded } from "../hooks";
import { go, query } from "../store";
import type { Entry, Page } from "../types";
import { Diff } from "./diff";
import { Markdown } from "./markdown";
import { Counts, Fold, Output } from "./parts";

export interface Pair {
  call: Entry;
  result?: Entry;
}

/** Each call with its result, by the call's seq. */
export function pairCalls(entries: Entry[]): Map<number, Pair> {
  const open = new Map<string | undefined, Pair>();
  const pairs = new Map<number, Pair>();

  for (const entry of entries) {
    if (entry.kind === "call") {
      const pair = { call: entry };
      open.set(entry.callId, pair);
      pairs.set(entry.seq, pair);
    } else if (entry.kind === "result") {
      const pair = open.get(entry.callId);
      if (pair) pair.result = entry;
    }
  }
  return pairs;
}

function parseArguments(call: Entry): Record<string, unknown> {
  try {
    return JSON.parse(call.arguments ?? "") as Record<string, unknown>;
  } catch {
    return { arguments: call.arguments }; // cut short
  }
}

/** Lines that start with a place, such as a number or "path:12:". */
function Placed({ text, pattern }: { text: string; pattern: RegExp }): VNode {
  return (
    <div class="placed" tabIndex={0}>
      {inert(text.trimEnd())
        .split("\n")
        .flatMap((line) => {
          const [whole = "", place] = pattern.exec(line) ?? [];
          return [<i>{place}</i>, <span>{line.slice(whole.length)}</span>];
        })}
    </div>
  );
}

function Subagent({ id, report }: { id: string; report: string }): VNode {
  const page = useLoaded(() => query<Page>("workbench page", {}, id), [id]).value;
  return (
    <div class="branch">
      {[...pairCalls(page?.entries ?? []).values()].map((pair) => (
        <Call key={pair.call.seq} {...pair} />
      ))}
      <Markdown text={report} />
      <button onClick={() => go(id)}>Open its session</button>
    </div>
  );
}

function detail({ call, result }: Pair): ComponentChildren {
  const args = parseArguments(call);
  const text = result?.text ?? "";

  if (call.name === "bash" || call.name === "run_command") {
    return <Output class="terminal" text={`$ ${String(args.command ?? call.subject)}\n${text}`} />;
  }
  if (result && !result.failed) {
    if (result.value?.diff) return <Diff text={result.value.diff} />;
    if (result.value?.session_id) return <Subagent id={result.value.session_id} report={text} />;
    if (call.name === "read_file") return <Placed text={text} pattern={/^(\d+)\t/} />;
    if (call.name === "grep") return <Placed text={text} pattern={/^(.+?:\d+):/} />;
    if (call.name === "exit_plan_mode") return <Markdown text={String(args.plan)} />;
  }
  return <Output text={`${JSON.stringify(args, null, 2)}\n\n${text}`.trim()} />;
}

export function Call(pair: Pair): VNode {
  const { call, result } = pair;
  const value = result?.value;
  const isolated = call.name === "worktree_create" && value?.target_session_id;
  const head = (
    <>
      <span class={`dot ${result ? (result.failed ? "failed" : "done") : "running"}`} />
      <b>{call.name}</b>
      <code>{inert(call.subject ?? "")}</code>
      <Counts added={value?.added} removed={value?.removed} />
      {result?.failed && <em>{value?.exit_code ? `exit ${value.exit_code}` : "failed"}</em>}
      {Number(result?.durationMs) >= 100 && <small>{duration(Number(result?.durationMs))}</small>}
    </>
  );
  const isShortDiff = Boolean(value?.diff) && String(value?.diff).split("\n").length < 24;

  return (
    <>
      <Fold class="call" head={head} body={() => detail(pair)} open={isShortDiff} />
      {isolated && <button onClick={() => go(isolated)}>Open isolated session</button>}
    </>
  );
}
