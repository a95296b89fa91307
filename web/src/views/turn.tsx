// The line under a turn: the files that it changed, what it took, and what can be done with it.
import type { VNode } from "preact";
import { fork } from "../actions";
import { count, duration, lastName } from "../format";
import { attempt, current, runInSession, tell } from "../store";
import type { Block } from "../types";
import { Whole } from "./calls";
import { prompt, show } from "./dialogs";
import { Diffs } from "./diff";
import { Copy, IconButton } from "./parts";

const MOST_FILES = 8;

function Produced({ turn }: { turn: Block[] }): VNode {
  const paths = [...new Set(turn.flatMap(({ diff = [] }) => diff.map(({ path }) => path)))];
  const open = (title: string, wanted: string[]): void => {
    const own = ({ diff = [] }: Block) => diff.filter(({ path }) => wanted.includes(path));
    const draw = (block: Block): VNode => <Diffs files={own(block)} named={wanted.length > 1} />;
    const edits = turn.filter((block) => own(block).length);
    show(
      title,
      <div class="fields">
        {edits.map((block) => (
          <Whole block={block} draw={draw} />
        ))}
      </div>,
    );
  };
  const rest = paths.slice(MOST_FILES);
  return (
    <>
      {paths.slice(0, MOST_FILES).map((path) => (
        <button class="chip" title={path} onClick={() => open(path, [path])}>
          {lastName(path)}
        </button>
      ))}
      {rest.length > 0 && (
        <button class="chip" onClick={() => open("The other files", rest)}>
          {rest.length} more
        </button>
      )}
    </>
  );
}

function Rating({ seq }: Block): VNode {
  const rate = async (rating: string, note = ""): Promise<void> =>
    tell((await runInSession<{ message: string }>("feedback", { seq, rating, note })).message);
  const about = `rating.${current.value}.${seq}`;
  const complain = (): void =>
    prompt({ title: "What went wrong?", about, isLong: true, save: (note) => rate("bad", note) });
  return (
    <>
      <IconButton icon="up" label="Good reply" onClick={() => attempt(() => rate("good"))} />
      <IconButton icon="down" label="Bad reply" onClick={complain} />
    </>
  );
}

function figures(turn: Block[]): string {
  const sum = (part: (block: Block) => number | undefined): number =>
    turn.reduce((total, block) => total + (part(block) ?? 0), 0);
  const [start, end] = [turn[0] as Block, turn.at(-1) as Block];
  const ms = end.time - start.time + (start.durationMs ?? 0) - sum(({ waitMs }) => waitMs);
  const tokens = sum(({ usage }) => usage?.outputTokens);
  const cost = sum((block) => block.cost);
  const priced = turn.find(({ costText }) => costText)?.costText;
  return [
    ms > 0 && duration(ms),
    tokens && `${count(tokens)} tokens`,
    cost && priced?.replace(/[\d.]+$/, cost.toFixed(cost < 0.1 ? 4 : 2)),
  ]
    .filter(Boolean)
    .join(" · ");
}

export function TurnEnd({ turn }: { turn: Block[] }): VNode {
  const reply = turn.findLast(({ kind, text }) => kind === "reply" && text);
  const forkHere = (): void => attempt(() => fork(String(current.value), { turn: turn[0]?.turn }));
  return (
    <div class="end">
      <Produced turn={turn} />
      <small>{figures(turn)}</small>
      <div class="tools">
        {reply && <Copy text={String(reply.text)} />}
        {reply && <Rating {...reply} />}
        <IconButton icon="fork" label="Fork from here" onClick={forkHere} />
      </div>
    </div>
  );
}
