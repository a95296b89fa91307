// Draws the view's blocks.
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { focusMessage, fork } from "../actions";
import { blocks, first, isLoading, loadOlder, problem } from "../blocks";
import { giveBack, type Picture } from "../drafts";
import { inert } from "../format";
import { useLoaded } from "../hooks";
import { attempt, current, place, query, runInSession, state } from "../store";
import type { Attachment, Block } from "../types";
import { Call, Timer, Whole } from "./calls";
import { Markdown } from "./markdown";
import { Action, Copy, Fold, IconButton, Output } from "./parts";
import { Scroller } from "./scroller";
import { openSettings } from "./settings";
import { TurnEnd } from "./turn";

async function readImage({ attachmentId: id, name = "image" }: Attachment): Promise<Picture> {
  type Stored = { data: string; attachment: { mediaType: string } };
  const { data, attachment } = await query<Stored>("attachment get", { id });
  return { name, url: `data:${attachment.mediaType};base64,${data}` };
}

function Image(image: Attachment): VNode {
  const stored = useLoaded(() => readImage(image), [image.attachmentId]).value;
  return <img src={stored?.url} alt={image.name ?? "An attached image"} />;
}

function Said({ seq, text = "", images = [] }: Block): VNode {
  const edit = async (): Promise<void> => {
    const again = { text, images: await Promise.all(images.map(readImage)) };
    giveBack(await fork(String(current.value), { before: seq }), again);
    focusMessage();
  };
  return (
    <div class="said">
      <div class="tools">
        <IconButton icon="edit" label="Edit and resend in a fork" onClick={() => attempt(edit)} />
        <Copy text={text} />
      </div>
      <div class="bubble">
        {images.map((image) => (
          <Image {...image} />
        ))}
        {text}
      </div>
    </div>
  );
}

function Reply({ text, reasoning }: Block): VNode {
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

function Context({ told }: { told: Block[] }): VNode {
  const head = (
    <>
      <b>Context</b>
      <span>{told.map(({ source }) => source).join(", ")}</span>
    </>
  );
  const body = (): VNode[] =>
    told.map((block) => <Whole block={block} draw={({ text = "" }) => <Output text={text} />} />);
  return <Fold class="quiet" head={head} body={body} />;
}

function Remark({ text = "", level, state, canRetry }: Block): VNode {
  const levels: Record<string, string> = { failed: "error", interrupted: "warning" };
  return (
    <div class={`notice ${level ?? levels[state ?? ""] ?? "info"}`}>
      <span>{inert(text)}</span>
      {canRetry && <Action act={() => runInSession("retry")}>Retry</Action>}
    </div>
  );
}

function draw(block: Block): ComponentChildren {
  if (block.kind === "user") return <Said {...block} />;
  if (block.kind === "reply") return <Reply {...block} />;
  if (block.kind === "notice" || block.kind === "end") return <Remark {...block} />;
  return <Call block={block} />;
}

interface RowProps {
  /** It is drawn again only when this block changes. */
  block: Block;
  startsRewind?: boolean;
  /** Or when this does: an older page can bring more of the blocks that it sums up. */
  size: number;
  children: () => ComponentChildren;
}

function Row({ block, startsRewind, size, children }: RowProps): VNode {
  const row = (): VNode => (
    <div class={`row ${block.isRewound ? "rewound" : ""}`}>
      {startsRewind && <p class="divider">Taken back: the model no longer sees this</p>}
      {children()}
    </div>
  );
  return useMemo(row, [block, startsRewind, size]);
}

function isShown({ kind, text, reasoning, caller }: Block): boolean {
  return kind === "reply" ? Boolean(text || reasoning) : caller !== "dock";
}

/** The last block of each turn that is over, with all of that turn's blocks. */
function findTurns(all: Block[]): Map<Block, Block[]> {
  const turns = new Map<number, Block[]>();
  for (const block of all) {
    if (!block.turn || block.caller || block.kind === "notice") continue;
    if (!turns.get(block.turn)?.push(block)) turns.set(block.turn, [block]);
  }
  const list = [...turns.values()];
  const newest = all.findLast(({ kind }) => kind === "user" || kind === "reply");
  if (state.value.running && newest?.kind === "reply") list.pop();
  return new Map(list.map((turn) => [turn.at(-1) as Block, turn]));
}

function Rows(): VNode {
  const all = blocks.value;
  const turns = findTurns(all);
  const rows: VNode[] = [];
  let [contextStart, isInRewind] = [0, false];

  all.forEach((block, index) => {
    const add = (key: string, children: RowProps["children"], size = 1): void => {
      const startsRewind = block.isRewound && !isInRewind;
      rows.push(<Row key={key} {...{ block, startsRewind, size, children }} />);
      isInRewind = Boolean(block.isRewound) || (isInRewind && block.kind === "notice");
    };
    const [told, turn] = [contextStart, turns.get(block)];

    if (block.kind !== "context") {
      contextStart = index + 1;
      if (isShown(block)) add(block.id, () => draw(block));
    } else if (all[index + 1]?.kind !== "context") {
      add(block.id, () => <Context told={all.slice(told, index + 1)} />, index + 1 - told);
    }
    if (turn && !block.isRewound)
      add(`${block.id} end`, () => <TurnEnd turn={turn} />, turn.length);
  });
  return <>{rows}</>;
}

function Working(): VNode | null {
  const last = blocks.value.at(-1);
  if (!state.value.running || last?.state === "asking" || last?.state === "running") return null;
  const since = blocks.value.findLast(({ kind }) => kind === "user")?.time;
  return (
    <div class="working" role="status" aria-label="Working">
      <span class="dot running" />
      {since && <Timer since={since} />}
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
  if (isLoading.value || blocks.value.some(({ kind }) => kind !== "notice")) return null;
  return (
    <div class="welcome">
      <h1>What shall we do in {place.value}?</h1>
      <p>
        Type <kbd>/</kbd> for commands, <kbd>@</kbd> for files, <kbd>!</kbd> for the shell, and{" "}
        <kbd>Ctrl K</kbd> to go anywhere.
      </p>
      {state.value.models?.current?.stand_in && (
        <p class="notice warning">
          <span>There is no key yet, so a stand-in answers. It is not a model.</span>
          <button onClick={openSettings}>Add a key</button>
        </p>
      )}
    </div>
  );
}

export function Transcript(): VNode {
  return (
    <Scroller>
      {first.value > 0 && <Older />}
      <Welcome />
      <Rows />
      <Working />
    </Scroller>
  );
}
