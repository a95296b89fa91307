// The open session's blocks, as the view sends them: its newest page, changes, and older pages.
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { listen, request, status } from "./socket";
import { current, noteChanges, query, refreshState, state } from "./store";
import type { Block, Page } from "./types";

const MOST_BLOCKS = 800;

type Change =
  | ({ op: "reset" } & Page)
  | { op: "upsert"; block: Block; isNew: boolean }
  | { op: "append"; id: string; member: "text" | "reasoning"; text: string }
  | { op: "remove"; id: string };

export const blocks = signal<Block[]>([]);
/** The seq before which there are more blocks; 0 if there are none. */
export const first = signal(0);
export const problem = signal("");
export const isLoading = signal(false);
/** Rises with each event that is no part of a stream. */
export const eventsSeen = signal(0);
/** Whether the reader is at the end, and so is kept there. */
export const isFollowing = signal(true);

/** Whether there is a turn or a `!command` to stop. */
export const isWorking = computed(
  () =>
    state.value.running ||
    blocks.value.some((block) => block.caller === "user" && block.state === "running"),
);

/** After a reconnect, the older pages that someone is reading stay in front of the new one. */
function reset(page: Page): Block[] {
  const at = blocks.value.findIndex(({ id }) => id === page.blocks[0]?.id);
  if (at <= 0) first.value = page.first;
  isLoading.value = false;
  return [...blocks.value.slice(0, Math.max(at, 0)), ...page.blocks];
}

function changed(all: Block[], change: Change): Block[] {
  if (change.op === "reset") return reset(change);
  const id = change.op === "upsert" ? change.block.id : change.id;
  const at = all.findLastIndex((block) => block.id === id);
  const old = all[at];

  if (!old) return change.op === "upsert" && change.isNew ? [...all, change.block] : all;
  if (change.op === "remove") return all.toSpliced(at, 1);
  if (change.op === "upsert") return all.with(at, change.block);
  return all.with(at, { ...old, [change.member]: (old[change.member] ?? "") + change.text });
}

function isOpen(sessionId: string): boolean {
  return sessionId.startsWith(current.value ?? "none");
}

function mayHaveWritten({ kind, resultSeq }: Block): boolean {
  return kind === "job" || kind === "notice" || resultSeq !== undefined;
}

export async function loadOlder(): Promise<void> {
  const [end, id] = [first.value, current.value];
  const page = end ? await query<Page>("workbench blocks", { end }) : undefined;
  if (!page || id !== current.value || end !== first.value) return;
  batch(() => {
    blocks.value = [...page.blocks, ...blocks.value];
    first.value = page.first;
  });
}

function subscribe(sessionId: string | undefined): void {
  problem.value = "";
  request(sessionId ? "subscribe" : "unsubscribe", { sessionId }).catch((error: Error) => {
    if (sessionId === current.value && status.value === "online") problem.value = error.message;
  });
}

listen("view", ({ sessionId, change }: { sessionId: string; change: Change }) => {
  if (!isOpen(sessionId)) return;
  if (change.op === "upsert" && mayHaveWritten(change.block)) noteChanges();
  batch(() => {
    blocks.value = changed(blocks.value, change);
    if (isFollowing.value && blocks.value.length > MOST_BLOCKS) {
      blocks.value = blocks.value.slice(-MOST_BLOCKS / 2);
      first.value = blocks.value[0]?.seq ?? 0;
    }
  });
});

listen("logged", ({ sessionId }: { sessionId: string }) => {
  if (!isOpen(sessionId)) return;
  eventsSeen.value++;
  refreshState();
});

current.subscribe((id) =>
  batch(() => {
    const { models, permission, setups, menus } = state.peek();
    state.value = { models, permission, setups, menus };
    blocks.value = [];
    first.value = 0;
    isLoading.value = Boolean(id);
    isFollowing.value = true;
  }),
);

// A new connection starts with a whole page, so nothing that was missed stays missing.
effect(() => {
  const id = current.value;
  if (status.value === "online") untracked(() => subscribe(id));
});
