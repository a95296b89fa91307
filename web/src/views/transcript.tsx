import type { ComponentChildren, VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { compose, fork } from "../actions";
import { entries, first, isLoading, live, loadOlder, problem, view } from "../conversation";
import { count, duration, lastName } from "../format";
import { useLoaded } from "../hooks";
import { attempt, current, query, root, runInSession, state, tell } from "../store";
import type { Attachment, Entry } from "../types";
import { Call, pairCalls } from "./calls";
import { prompt, show } from "./dialogs";
import { Diff } from "./diff";
import { Markdown } from "./markdown";
import { Action, Copy, Fold, IconButton, Output } from "./parts";
import { openSettings } from "./settings";

function Picture({ attachmentId: id, name }: Attachment): VNode {
  type Stored = { data: string; attachment: { mediaType: string } };
  const stored = useLoaded(() => query<Stored>("attachment get", { id }), [id]).value;
  const source = stored && `data:${stored.attachment.mediaType};base64,${stored.data}`;
  return <img src={source} alt={name ?? "An attached image"} />;
}

function Said({ entry }: { entry: Entry }): VNode {
  const edit = async (): Promise<void> => {
    await fork(String(current.value), { before: entry.seq });
    compose(entry.text);
  };
  return (
    <div class="said">
      <div class="tools">
        <IconButton icon="edit" label="Edit and resend in a fork" onClick={() => attempt(edit)} />
        <Copy text={entry.text} />
      </div>
      <div class="bubble">
        {entry.images?.map((image) => (
          <Picture {...image} />
        ))}
        {entry.text}
      </div>
    </div>
  );
}

function Reply({ text, reasoning }: { text: string; reasoning?: string }): VNode {
  const head = (
    <>
      <b>Thinking</b>
      <span>{reasoning?.trimEnd().slice(-200).split("\n").at(-1)}</span>
    </>
  );
  return (
    <>
      {reasoning && <Fold class="quiet" head={head} body={() => <Markdown text={reasoning} />} />}
      {text && <Markdown text={text} />}
    </>
  );
}

function Context({ told }: { told: Entry[] }): VNode {
  const head = (
    <>
      <b>Context</b>
      <span>{told.map((entry) => entry.source).join(", ")}</span>
    </>
  );
  const body = (): VNode => <Output text={told.map((entry) => entry.text).join("\n\n")} />;
  return <Fold class="quiet" head={head} body={body} />;
}

function Produced({ turn }: { turn: Entry[] }): VNode {
  const edits = turn.flatMap(({ value }) => (value?.diff ? [value] : []));
  const open = (path: string): void => {
    const own = edits.filter((edit) => edit.path === path);
    show(path, <Diff text={own.map((edit) => edit.diff).join("")} />);
  };
  return (
    <>
      {[...new Set(edits.map((edit) => String(edit.path)))].map((path) => (
        <button class="chip" title={path} onClick={() => open(path)}>
          {lastName(path)}
        </button>
      ))}
    </>
  );
}

async function rate(seq: number, rating: string): Promise<void> {
  const note = rating === "bad" ? await prompt("What went wrong?", { isLong: true }) : "";
  if (note === undefined) return;
  tell((await runInSession<{ message: string }>("feedback", { seq, rating, note })).message);
}

function End({ end, turn, isLast }: { end: Entry; turn: Entry[]; isLast: boolean }): VNode {
  const reply = turn.findLast((entry) => entry.kind === "assistant");
  const tokens = turn.reduce((sum, entry) => sum + (entry.usage?.outputTokens ?? 0), 0);
  const forkHere = (): void => attempt(() => fork(String(current.value), { turn: end.turn }));

  return (
    <>
      {end.text && (
        <div class={`notice ${end.reason === "aborted" ? "info" : "error"}`}>
          <span>{end.text}</span>
          {isLast && <Action act={() => runInSession("retry")}>Retry</Action>}
        </div>
      )}
      <div class="end">
        <Produced turn={turn} />
        <small>
          {duration(end.time - (turn[0] ?? end).time)}
          {tokens > 0 && ` · ${count(tokens)} tokens`}
        </small>
        <div class="tools">
          {reply && <Copy text={reply.text} />}
          {reply && (
            <IconButton
              icon="up"
              label="Good reply"
              onClick={() => attempt(() => rate(reply.seq, "good"))}
            />
          )}
          {reply && (
            <IconButton
              icon="down"
              label="Bad reply"
              onClick={() => attempt(() => rate(reply.seq, "bad"))}
            />
          )}
          <IconButton icon="fork" label="Fork from here" onClick={forkHere} />
        </div>
      </div>
    </>
  );
}

interface RowProps {
  version: unknown;
  draw: () => ComponentChildren;
}

/** Drawn again only when its version changes. */
function Row({ version, draw }: RowProps): VNode {
  return useMemo(() => <div class="row">{draw()}</div>, [version]);
}

function Rows(): VNode {
  const all = entries.value;
  const pairs = pairCalls(all);
  const rows: VNode[] = [];
  let [turnStart, contextStart] = [0, 0];

  all.forEach((entry, index) => {
    const add = (draw: RowProps["draw"], version?: unknown): void =>
      void rows.push(<Row key={entry.seq} draw={draw} version={version} />);
    const pair = pairs.get(entry.seq);

    if (entry.kind !== "context") contextStart = index + 1;
    if (pair) {
      add(() => <Call {...pair} />, pair.result);
    } else if (entry.kind === "user") {
      if (!all.slice(turnStart, index).some(({ kind }) => kind === "user")) turnStart = index;
      add(() => <Said entry={entry} />);
    } else if (entry.kind === "assistant" && (entry.text || entry.reasoning)) {
      add(() => <Reply {...entry} />);
    } else if (entry.kind === "context" && all[index + 1]?.kind !== "context") {
      const told = all.slice(contextStart, index + 1);
      add(() => <Context told={told} />);
    } else if (entry.kind === "notice") {
      add(() => <div class={`notice ${entry.level}`}>{entry.text}</div>);
    } else if (entry.kind === "end") {
      const [turn, isLast] = [all.slice(turnStart, index), index === all.length - 1];
      add(() => <End end={entry} turn={turn} isLast={isLast} />, isLast);
      turnStart = index + 1;
    }
  });
  return <>{rows}</>;
}

function Live(): VNode {
  return (
    <div class="live">
      <Reply {...live.value} />
      {state.value.running && <div class="working" role="status" aria-label="Working" />}
    </div>
  );
}

function Older(): VNode {
  const mark = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    const element = mark.current as HTMLElement;
    const options = { root: element.closest(".transcript"), rootMargin: "1500px" };
    const observer = new IntersectionObserver(
      ([seen]) => seen?.isIntersecting && element.click(),
      options,
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, [first.value]);
  return (
    <button ref={mark} class="older" onClick={() => void loadOlder().catch(() => undefined)}>
      Earlier messages
    </button>
  );
}

function Welcome(): VNode | null {
  if (problem.value) return <div class="notice error">{problem.value}</div>;
  if (isLoading.value || entries.value.some(({ kind }) => kind !== "notice")) return null;
  return (
    <div class="welcome">
      <h1>What shall we do in {lastName(root.value ?? "this folder")}?</h1>
      <p>
        Type <kbd>/</kbd> for commands, <kbd>@</kbd> for files, and <kbd>Ctrl K</kbd> to go
        anywhere.
      </p>
      {state.value.models?.current?.stand_in && (
        <p class="notice warning">
          <span>
            There is no key yet, so a stand-in answers. It is not a model.{" "}
            {state.value.models.advice}
          </span>
          <button onClick={openSettings}>Add a key</button>
        </p>
      )}
    </div>
  );
}

/** It is laid out from the bottom, so it follows new text and holds still when old text loads. */
export function Transcript(): VNode {
  return (
    <div
      key={current.value}
      class="transcript"
      role="log"
      aria-live="off"
      tabIndex={0}
      onScroll={(event) => (view.atBottom = event.currentTarget.scrollTop > -40)}
    >
      <div class="column">
        {first.value > 0 && <Older />}
        <Welcome />
        <Rows />
        <Live />
      </div>
    </div>
  );
}
