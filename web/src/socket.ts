// The one connection: requests with their answers, pushes, and reconnecting.
import { signal } from "@preact/signals";

export type Frame = { kind: string; requestId?: string } & Record<string, unknown>;
export type Status = "connecting" | "online" | "offline" | "locked";

export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

const TOKEN_KEY = "dshc.token";
const RETRY_MS = 1000;
const PING_MS = 5000;
const BLANK_MS = 150;

export const status = signal<Status>("connecting");

const waiting = new Map<string, (frame: Frame) => void>();
const listeners = new Map<string, ((frame: never) => void)[]>();
let socket: WebSocket | undefined;
let lastId = 0;
let heard = true;
let linked: string | undefined;

/** Besides the gateway's kinds there is "open", after each connect. */
export function listen<T>(kind: string, listener: (frame: T) => void): void {
  listeners.set(kind, [...(listeners.get(kind) ?? []), listener]);
}

export function request<T>(type: string, members: object = {}): Promise<T> {
  return new Promise((resolve, reject) => {
    if (socket?.readyState !== WebSocket.OPEN) {
      throw new Refusal("offline", "There is no connection to dshc.");
    }
    const requestId = String(++lastId);
    waiting.set(requestId, (frame) => {
      if (frame.kind === "error") reject(new Refusal(String(frame.cause), String(frame.message)));
      else resolve(frame as T);
    });
    socket.send(JSON.stringify({ type, requestId, ...members }));
  });
}

function receive(frame: Frame): void {
  heard = true;
  waiting.get(frame.requestId ?? "")?.(frame);
  waiting.delete(frame.requestId ?? "");
  for (const listener of listeners.get(frame.kind) ?? []) listener(frame as never);
}

/** A browser does not say why a socket was refused; a server that still serves files did it. */
async function lose(wasOpen: boolean): Promise<void> {
  socket = undefined;
  for (const answer of waiting.values()) {
    answer({ kind: "error", cause: "offline", message: "The connection to dshc was lost." });
  }
  waiting.clear();
  const isRefused =
    !wasOpen && (await fetch("/icon.svg", { cache: "no-store" }).catch(() => null))?.ok;
  if (isRefused && linked && localStorage.getItem(TOKEN_KEY)) {
    linked = undefined;
    return connect();
  }
  status.value = isRefused ? "locked" : "offline";
  setTimeout(connect, RETRY_MS);
}

/** A link's token is kept only once it has worked, so an old link cannot lock a good tab out. */
function takeLinkedToken(): void {
  linked = /^#token=([-\w]+)$/.exec(location.hash)?.[1];
  if (linked) history.replaceState(history.state, "", location.pathname);
}

function connect(): void {
  const url = `${location.origin.replace("http", "ws")}/ws/mobile`;
  const token = linked ?? localStorage.getItem(TOKEN_KEY) ?? "none";
  const opened = new WebSocket(url, ["dsh-mobile-v1", `dsh-auth.${token}`]);
  let wasOpen = false;

  socket = opened;
  opened.onopen = () => {
    wasOpen = heard = true;
    localStorage.setItem(TOKEN_KEY, token);
    linked = undefined;
    receive({ kind: "open" });
    status.value = "online";
  };
  opened.onmessage = (event: MessageEvent<string>) => receive(JSON.parse(event.data) as Frame);
  opened.onclose = () => socket === opened && lose(wasOpen);
}

takeLinkedToken();
addEventListener("hashchange", takeLinkedToken);
connect();

/** Ends once the first connection is open, or has taken too long to wait for. */
export const connecting = new Promise((resolve) => {
  socket?.addEventListener("open", resolve);
  setTimeout(resolve, BLANK_MS);
});

// A network that has gone away closes nothing.
setInterval(() => {
  if (socket?.readyState !== WebSocket.OPEN || socket.bufferedAmount) return;
  if (heard) {
    heard = false;
    request("ping").catch(() => undefined);
  } else {
    socket.close();
    void lose(true);
  }
}, PING_MS);
