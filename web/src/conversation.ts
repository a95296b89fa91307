// The open session's transcript: its newest page, older ones on demand, and what arrives live.
import { batch, effect, signal, untracked } from "@preact/signals";
import { listen, request, status } from "./socket";
import { current, noteChanges, query, refreshState, state } from "./store";
import type { Entry, Page } from "./types";

const MOST_ENTRIES = 800;
const NO_REPLY = { text: "", reasoning: "" };

export const entries = signal<Entry[]>([]);
/** The reply that is arriving. */
export const live = signal(NO_REPLY);
/** The seq before which there are more entries; 0 if there are none. */
export const first = signal(0);
export const problem = signal("");
export const isLoading = signal(false);
/** Rises with each event that is no part of a stream. */
export const steps = signal(0);
export const view = { atBottom: true };

/** What arrives while the first page is on its way. */
let early: Entry[] | undefined;
let visit = 0;

function take(arrived: Entry[]): void {
  let reply = live.value;
  const whole: Entry[] = [];

  for (const entry of arrived) {
    if (entry.kind === "delta") {
      reply = { text: reply.text + entry.text, reasoning: reply.reasoning + entry.reasoning };
      continue;
    }
    if (entry.kind === "assistant" || entry.kind === "end" || entry.voids) reply = NO_REPLY;
    whole.push(entry);
  }
  batch(() => {
    live.value = reply;
    if (whole.length) entries.value = [...entries.value, ...whole];
    if (view.atBottom && entries.value.length > MOST_ENTRIES) {
      entries.value = entries.value.slice(-MOST_ENTRIES / 2);
      first.value = entries.value[0]?.seq ?? 0;
    }
  });
}

function show(page: Page): void {
  batch(() => {
    entries.value = [];
    live.value = NO_REPLY;
    first.value = page.first;
    take([...page.entries, ...(early ?? []).filter((entry) => entry.seq >= page.end)]);
  });
}

async function open(sessionId: string | undefined): Promise<void> {
  const own = ++visit;
  early = [];
  problem.value = "";
  isLoading.value = Boolean(sessionId);
  try {
    const [, page] = await Promise.all([
      request(sessionId ? "subscribe" : "unsubscribe", { sessionId }),
      sessionId && query<Page>("workbench page", {}, sessionId),
    ]);
    if (own !== visit) return;
    if (page) show(page);
    refreshState();
  } catch (error) {
    if (own === visit && status.value === "online") problem.value = (error as Error).message;
  }
  if (own !== visit) return;
  early = undefined;
  isLoading.value = false;
}

export async function loadOlder(): Promise<void> {
  const [end, own] = [first.value, visit];
  const page = end ? await query<Page>("workbench page", { end }) : undefined;
  if (!page || own !== visit || end !== first.value) return;
  batch(() => {
    entries.value = [...page.entries.filter(({ kind }) => kind !== "delta"), ...entries.value];
    first.value = page.first;
  });
}

listen("entry", (frame: { sessionId: string; eventType: string; entry: Entry | null }) => {
  if (!frame.sessionId.startsWith(current.value ?? "none")) return;
  if (frame.entry && early) early.push(frame.entry);
  else if (frame.entry) take([frame.entry]);
  if (frame.eventType === "assistant/chunk") return;
  steps.value++;
  refreshState();
  if (frame.eventType === "tool/result" || frame.eventType === "subagent/state") noteChanges();
});

current.subscribe(() =>
  untracked(() => {
    state.value = { ...state.value, session: undefined, inbox: [], stats: undefined };
    early = [];
    view.atBottom = true;
    show({ entries: [], first: 0, end: 0 });
  }),
);

// After a reconnect the page is read afresh, so nothing that was missed stays missing.
effect(() => {
  const id = current.value;
  if (status.value === "online") untracked(() => void open(id));
});
