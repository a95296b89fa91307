// The session as a ledger of steps, under lanes that show where the time went.
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { eventsSeen } from "../blocks";
import { count, duration, inert, throttle } from "../format";
import { useLoaded } from "../hooks";
import { status } from "../socket";
import { drawer, query } from "../store";
import type { Tokens } from "../types";
import { Code } from "./code";
import { dialog } from "./dialogs";
import { Action, IconButton } from "./parts";

interface Step {
  seq: number;
  turn: number;
  step: number;
  start: number;
  firstToken?: number;
  replied?: number;
  input?: string;
  inputSeq?: number;
  reply?: string;
  replySeq?: number;
  retries?: number;
  failure?: string;
  usage?: Tokens;
  costText?: string;
  waits: { seq: number; start: number; ms: number }[];
  calls: {
    seq: number;
    resultSeq?: number;
    name: string;
    subject: string;
    result?: string;
    start?: number;
    durationMs?: number;
    failed?: boolean;
  }[];
}

interface Ledger {
  first: number;
  steps: Step[];
}

const LANES = ["Input", "Model", "Tools", "You"] as const;

interface Line {
  lane: (typeof LANES)[number];
  seqs: number[];
  place: string;
  name: string;
  text: string;
  timing: string;
  /** On a clock that stands still between turns. */
  start: number;
  ms: number;
  waitMs?: number;
  failed?: boolean;
}

function modelTiming({ start, firstToken, replied, usage, costText, retries }: Step): string {
  const {
    inputTokens = 0,
    cacheReadTokens = 0,
    cacheWriteTokens = 0,
    outputTokens = 0,
  } = usage ?? {};
  const decode = firstToken && replied ? replied - firstToken : 0;
  return [
    replied ? duration(replied - start) : "running",
    retries && `${retries + 1} attempts`,
    firstToken && `first token ${duration(firstToken - start)}`,
    decode > 0 && outputTokens && `${Math.round((outputTokens * 1000) / decode)} tokens/s`,
    usage &&
      `${count(inputTokens + cacheReadTokens + cacheWriteTokens)} in, ${count(outputTokens)} out`,
    costText,
  ]
    .filter(Boolean)
    .join(" · ");
}

function linesOf(step: Step, shift: number): Line[] {
  const place = `${step.turn}.${step.step}`;
  const start = step.start - shift;
  const ms = (step.replied ?? step.firstToken ?? step.start) - step.start;
  const names = step.calls.map(({ name }) => name).join(", ");
  const input: Line = {
    lane: "Input",
    seqs: [Number(step.inputSeq)],
    place,
    name: "user",
    text: String(step.input),
    timing: "",
    start,
    ms: 0,
  };
  const reply: Line = {
    lane: "Model",
    seqs: [step.replySeq ?? step.seq],
    place,
    name: "model",
    text: step.failure ?? (step.reply || (names && `calls ${names}`)),
    failed: step.failure !== undefined,
    timing: modelTiming(step),
    start,
    ms,
    waitMs: step.firstToken ? step.firstToken - step.start : ms,
  };
  const calls = step.calls.map((call): Line => ({
    lane: "Tools",
    seqs: call.resultSeq ? [call.seq, call.resultSeq] : [call.seq],
    place,
    name: call.name,
    text: `${call.subject} → ${call.result ?? "…"}`,
    timing: call.resultSeq
      ? `${call.failed ? "failed · " : ""}${duration(call.durationMs ?? 0)}`
      : "running",
    start: call.start ? call.start - shift : start + ms,
    ms: call.durationMs ?? 0,
    failed: call.failed,
  }));
  const waits = step.waits.map((wait): Line => ({
    lane: "You",
    seqs: [wait.seq],
    place,
    name: "you",
    text: "answering",
    timing: duration(wait.ms),
    start: wait.start - shift,
    ms: wait.ms,
  }));
  const last = ({ seqs }: Line): number => Number(seqs.at(-1));
  const rest = [reply, ...calls, ...waits].sort((one, other) => last(one) - last(other));
  return step.input === undefined ? rest : [input, ...rest];
}

function lay(steps: Step[]): { lines: Line[]; totalMs: number } {
  const lines: Line[] = [];
  let [shift, totalMs] = [0, 0];

  steps.forEach((step, index) => {
    if (step.turn !== steps[index - 1]?.turn)
      shift = Math.min(step.start, step.waits[0]?.start ?? Infinity) - totalMs;
    for (const line of linesOf(step, shift)) {
      lines.push(line);
      totalMs = Math.max(totalMs, line.start + line.ms);
    }
  });
  return { lines, totalMs: totalMs || 1 };
}

/** The newest page is read again as events arrive, and older ones are kept in front of it. */
function useLedger(): [Ledger, () => Promise<void>] {
  const [ledger, setLedger] = useState<Ledger>({ first: 0, steps: [] });
  const refresh = useMemo(
    () =>
      throttle(300, async () => {
        const page = await query<Ledger>("workbench trajectory");
        setLedger((old) => {
          const overlaps = Number(old.steps.at(-1)?.seq) >= page.first;
          const kept = overlaps ? old.steps.filter(({ seq }) => seq < page.first) : [];
          return { first: kept.length ? old.first : page.first, steps: [...kept, ...page.steps] };
        });
      }),
    [],
  );
  const loadOlder = async (): Promise<void> => {
    const page = await query<Ledger>("workbench trajectory", { end: ledger.first });
    setLedger((old) => ({ first: page.first, steps: [...page.steps, ...old.steps] }));
  };

  useEffect(refresh, [eventsSeen.value, status.value]);
  return [ledger, loadOlder];
}

function Inspector({ line, close }: { line: Line; close: () => void }): VNode {
  const load = (): Promise<unknown[]> =>
    Promise.all(line.seqs.map((seq) => query("workbench event", { seq })));
  const events = useLoaded(load, [line.seqs.join()]).value ?? [];
  const onKey = (event: KeyboardEvent): void => {
    if (event.key !== "Escape" || dialog.value || drawer.value) return;
    event.preventDefault();
    close();
  };

  useEffect(() => {
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);
  return (
    <section class="inspector" aria-label="Inspector">
      <header>
        <b>
          {line.place} {line.name}
        </b>
        <small>{line.timing}</small>
        <IconButton icon="close" label="Close the inspector" onClick={close} />
      </header>
      <Code name="json" text={events.map((event) => JSON.stringify(event, null, 2)).join("\n")} />
    </section>
  );
}

interface LanesProps {
  lines: Line[];
  totalMs: number;
  zoom: number;
  pick: (line: Line) => void;
}

function Lanes({ lines, totalMs, zoom, pick }: LanesProps): VNode {
  const share = (ms: number, of = totalMs): string => `${(ms / (of || 1)) * 100}%`;
  const bar = (line: Line): VNode => (
    <div
      class={`bar ${line.failed ? "failed" : ""}`}
      title={`${line.place} ${line.name}: ${line.timing}`}
      style={{ left: share(line.start), width: share(line.ms) }}
      onClick={() => pick(line)}
    >
      <div style={{ width: share(line.waitMs ?? 0, line.ms) }} />
    </div>
  );
  return (
    <div class="lanes">
      <div>
        {LANES.map((lane) => (
          <small>{lane}</small>
        ))}
      </div>
      <div class="tracks">
        {LANES.map((lane) => (
          <div class={`track ${lane}`} style={{ width: `${zoom * 99}%` }}>
            {lines.filter((line) => line.lane === lane).map(bar)}
          </div>
        ))}
      </div>
    </div>
  );
}

export function Trajectory(): VNode {
  const [ledger, loadOlder] = useLedger();
  const [search, setSearch] = useState("");
  const [zoom, setZoom] = useState(1);
  const [follows, setFollows] = useState(true);
  const [chosen, choose] = useState<number>();
  const element = useRef<HTMLDivElement>(null);
  const { lines, totalMs } = useMemo(() => lay(ledger.steps), [ledger]);
  const shown = lines.filter(({ name, text }) => `${name} ${text}`.toLowerCase().includes(search));
  const inspected = lines.find(({ seqs }) => seqs[0] === chosen);
  const pick = (line: Line): void => {
    setFollows(false);
    choose(line.seqs[0]);
  };

  useLayoutEffect(() => {
    if (!follows) return;
    for (const box of element.current?.querySelectorAll(".ledger, .tracks") ?? []) {
      box.scrollTo(box.scrollWidth, box.scrollHeight);
    }
  }, [ledger, follows, zoom]);
  useLayoutEffect(() => {
    element.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [chosen]);

  return (
    <div class="trajectory" ref={element}>
      <header>
        <input
          type="search"
          aria-label="Search the ledger"
          placeholder="Search the ledger"
          onInput={(event) => setSearch(event.currentTarget.value.toLowerCase())}
        />
        <label>
          Zoom{" "}
          <input
            type="range"
            min={1}
            max={50}
            value={zoom}
            onInput={(event) => setZoom(Number(event.currentTarget.value))}
          />
        </label>
        <button aria-pressed={follows} onClick={() => setFollows(!follows)}>
          Follow
        </button>
        <small>{duration(totalMs)} in all</small>
      </header>
      <Lanes lines={shown} totalMs={totalMs} zoom={zoom} pick={pick} />
      <div class="ledger" onWheel={() => setFollows(false)}>
        {ledger.first > 0 && <Action act={loadOlder}>Earlier steps</Action>}
        {shown.map((line) => (
          <button
            key={line.seqs[0]}
            class={`line ${line.lane} ${line.failed ? "failed" : ""}`}
            aria-current={line === inspected}
            onClick={() => pick(line)}
          >
            <small>{line.place}</small>
            <b>{line.name}</b>
            <span>{inert(line.text)}</span>
            <small>{line.timing}</small>
          </button>
        ))}
      </div>
      {inspected && <Inspector line={inspected} close={() => choose(undefined)} />}
    </div>
  );
}
