// What the whole page shares: the place, the lists, the asks, and how commands are run.
import { batch, computed, effect, signal, type Signal } from "@preact/signals";
import { lastName, throttle } from "./format";
import { listen, request } from "./socket";
import type { Ask, Damaged, Space, State, Summary } from "./types";

const LISTED = 300;
const JOB_POLL_MS = 2000;
const TOAST_MS = 6000;

interface Toast {
  text: string;
  isError?: boolean;
  /** It is about work that goes on, and so goes when that ends. */
  isProgress?: boolean;
}

/** A signal that this browser remembers. */
export function remembered<T>(key: string, usual: T): Signal<T> {
  const saved = localStorage.getItem(`dshc.${key}`);
  const value = signal(saved ? (JSON.parse(saved) as T) : usual);
  effect(() => localStorage.setItem(`dshc.${key}`, JSON.stringify(value.value)));
  return value;
}

function idInAddress(): string | undefined {
  return /^\/session\/([-\w]+)/.exec(location.pathname)?.[1];
}

/** Undefined while a new session has yet to be sent its first message. */
export const current = signal(idInAddress());
export const state = signal<State>({});
export const sessions = signal<Summary[]>([]);
export const damagedSessions = signal<Damaged[]>([]);
export const hasMoreSessions = signal(false);
export const search = signal("");
export const showArchived = signal(false);
export const spaces = signal<Space[]>([]);
export const damagedSpaces = signal<Space[]>([]);
/** The repository that `dshc web` was started in. */
export const project = signal<string | undefined>(undefined);
/** The folder of a new session. It is the tab's history state, so a reload keeps it. */
export const chosenRoot = signal((history.state as string | null) ?? undefined);
export const running = signal<string[]>([]);
export const unread = remembered<string[]>("unread", []);
export const asks = signal<Ask[]>([]);
export const toast = signal<Toast | undefined>(undefined);
/** Rises when files or worktrees may have changed. */
export const changes = signal(0);
/** There a field that takes the focus brings up a keyboard, and no key has a shortcut. */
export const isTouch = matchMedia("(pointer: coarse)").matches;
export const drawer = signal<"rail" | "panel" | undefined>(undefined);

export const root = computed(() => {
  const { session, folder } = state.value;
  return session ? folder : (chosenRoot.value ?? project.value ?? spaces.value[0]?.root);
});

/** The folder, as a person would call it. */
export const place = computed(() => {
  const [folder, project] = [root.value, state.value.session?.project];
  if (project && project !== folder) return `a worktree of ${lastName(project)}`;
  return lastName(folder ?? "this folder");
});

let toastTimer = 0;

export function tell(text: string, isError = false, isProgress = false): void {
  toast.value = { text, isError, isProgress };
  clearTimeout(toastTimer);
  if (!isError) toastTimer = setTimeout(() => (toast.value = undefined), TOAST_MS);
}

/** Runs what the user asked for, and shows them its failure. */
export function attempt(work: () => Promise<unknown>): void {
  work()
    .catch((error: Error) => tell(error.message, true))
    .finally(() => {
      if (toast.value?.isProgress) toast.value = undefined;
      refreshAll();
    });
}

async function call<T>(name: string, args: object, place: object): Promise<T> {
  return (await request<{ result: T }>("call", { name, args, cwd: root.peek(), ...place })).result;
}

/** A command that changes nothing, so the session need not be free. */
export function query<T>(name: string, args: object = {}, sessionId = current.peek()): Promise<T> {
  return call(name, args, { sessionId, readOnly: true });
}

/** A command outside any session. */
export function run<T>(name: string, args: object = {}): Promise<T> {
  return call(name, args, {});
}

/** Making a session for a new one is no change of place for the user, so these are told first. */
export const whenMade: ((id: string) => void)[] = [];
let making: Promise<string> | undefined;

export function adopt(id: string): void {
  if (current.value) return;
  for (const listener of whenMade) listener(id);
  go(id);
}

async function makeSession(): Promise<string> {
  const made = await request<{ sessionId: string }>("session-create", { cwd: root.value });
  adopt(made.sessionId);
  return made.sessionId;
}

async function ensureSession(): Promise<string> {
  return current.value ?? (making ??= makeSession().finally(() => (making = undefined)));
}

export async function runInSession<T>(name: string, args: object = {}): Promise<T> {
  return call(name, args, { sessionId: await ensureSession() });
}

export function go(
  id: string | undefined,
  inRoot = state.value.session?.project ?? root.value,
): void {
  const move = id === current.value ? "replaceState" : "pushState";
  history[move](id ? null : inRoot, "", id ? `/session/${id}` : "/");
  follow();
}

function follow(): void {
  batch(() => {
    drawer.value = undefined;
    chosenRoot.value = (history.state as string | null) ?? undefined;
    current.value = idInAddress();
  });
  refreshState();
}

export const refreshState = throttle(100, async () => {
  const id = current.peek();
  const fresh = await query<State>("workbench state");
  if (id === current.peek()) state.value = fresh;
});

export const refreshSessions = throttle(200, async () => {
  const text = search.peek().trim();
  const args = { limit: LISTED, archived: showArchived.peek(), ...(text && { text }) };
  const list = await run<{ sessions: (Summary | Damaged)[]; more: boolean }>(
    text ? "session search" : "session list",
    args,
  );
  sessions.value = list.sessions.filter((each): each is Summary => !("error" in each));
  damagedSessions.value = list.sessions.filter((each): each is Damaged => "error" in each);
  hasMoreSessions.value = list.more;
});

const refreshSpaces = throttle(200, async () => {
  const all = (await run<{ spaces: Space[] }>("space list")).spaces;
  spaces.value = all.filter(({ problem }) => !problem);
  damagedSpaces.value = all.filter(({ problem }) => problem);
});

export const noteChanges = throttle(700, async () => changes.value++);

export function refreshAll(): void {
  refreshState();
  refreshSessions();
  refreshSpaces();
  noteChanges();
}

function isWatching(id: string | undefined): boolean {
  return id === current.value && document.hasFocus();
}

function notify(id: string | undefined, body: string): void {
  if (isWatching(id) || window.Notification?.permission !== "granted") return;
  const title = sessions.value.find((session) => session.id === id)?.title || "dshc";
  new Notification(title, { body, tag: id }).onclick = () => {
    window.focus();
    go(id);
  };
}

function markRead(): void {
  unread.value = unread.peek().filter((id) => id !== current.value);
}

listen("open", async () => {
  const hello = await request<{ project?: string; running: string[]; asks: Ask[] }>("workbench");
  project.value = hello.project ?? undefined;
  running.value = hello.running;
  asks.value = hello.asks;
  refreshAll();
});

listen("activity", (frame: { sessionId: string; running: boolean; failure?: string }) => {
  const id = frame.sessionId;
  const others = running.value.filter((other) => other !== id);
  running.value = frame.running ? [...others, id] : others;
  if (!frame.running && !isWatching(id)) {
    unread.value = [...new Set([...unread.value.slice(-LISTED), id])];
    notify(id, frame.failure ? "The turn did not finish." : "The agent has finished.");
  }
  if (id === current.value) refreshState();
  if (!frame.running) noteChanges();
  refreshSessions();
});

listen("ask", ({ ask }: { ask: Ask }) => {
  asks.value = [...asks.value.filter((other) => other.id !== ask.id), ask];
  notify(ask.sessionId, "The agent needs you.");
});

for (const kind of ["approval-resolved", "question-resolved"]) {
  listen(kind, ({ rpcId }: { rpcId: string }) => {
    asks.value = asks.value.filter((ask) => ask.id !== rpcId);
  });
}

listen("session-title-changed", refreshSessions);
listen("notice", ({ text }: { text: string }) => tell(text));
listen("progress", ({ text }: { text: string }) => tell(text, false, true));
addEventListener("popstate", follow);
addEventListener("focus", () => {
  markRead();
  refreshAll();
});
effect(markRead);

// A job changes files and opens ports without an event to say so.
setInterval(() => {
  const items = state.value.panels?.flatMap((panel) => panel.items);
  if (!document.hidden && items?.some((item) => item.state === "running")) {
    refreshState();
    noteChanges();
  }
}, JOB_POLL_MS);

effect(() => {
  const mark = asks.value.length ? "Needs you · " : unread.value.length ? "Done · " : "";
  document.title = `${mark}${state.value.session?.title || "dshc"}`;
});
