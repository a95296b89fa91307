import { signal } from "@preact/signals";
import { render, type VNode } from "preact";
import { addSpace, focusMessage, sessionChoices, stop } from "./actions";
import { isWorking } from "./blocks";
import { draft, type } from "./drafts";
import { lastName } from "./format";
import { warmLexer } from "./lexer";
import { connecting, status } from "./socket";
import * as store from "./store";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/transcript.css";
import "./styles/code.css";
import "./styles/trajectory.css";
import type { Completion } from "./types";
import { Composer } from "./views/composer";
import { dialog, palette } from "./views/dialogs";
import { Panel } from "./views/panel";
import { IconButton, Tabs } from "./views/parts";
import { Rail } from "./views/rail";
import { openSettings } from "./views/settings";
import { Trajectory } from "./views/trajectory";
import { Transcript } from "./views/transcript";

const TABS = ["Chat", "Trajectory"] as const;
const BANNERS = {
  offline: "dshc cannot be reached. Trying again…",
  locked: "This page has no valid token. Open the link that “dshc web” printed when it started.",
};

const tab = signal<(typeof TABS)[number]>("Chat");
const hidesPanel = store.remembered("hides-panel", false);
const isWide = matchMedia("(min-width: 1100px)");

function toggle(side: "rail" | "panel"): void {
  if (side === "panel" && isWide.matches) hidesPanel.value = !hidesPanel.value;
  else store.drawer.value = store.drawer.value === side ? undefined : side;
}

function begin(command: string): void {
  type(`${command} ${draft.value.text}`);
  focusMessage();
}

async function openPalette(): Promise<void> {
  const session = store.state.value.session;
  const { items } = await store.query<{ items: Completion[] }>("workbench complete", { text: "/" });

  palette("Go to, or do", [
    { label: "New session", act: () => store.go(undefined) },
    { label: "Settings", act: openSettings },
    { label: "Add a workspace", act: addSpace },
    ...TABS.map((name) => ({
      label: `Show the ${name.toLowerCase()}`,
      act: () => void (tab.value = name),
    })),
    ...(session ? sessionChoices(session) : []).map((choice) => ({
      ...choice,
      detail: "this session",
    })),
    ...store.sessions.value
      .filter(({ title }) => title)
      .map(({ id, title, root, project }) => ({
        label: title,
        detail: lastName(project ?? root),
        act: () => store.go(id),
      })),
    ...items.map((item) => ({ ...item, act: () => begin(item.insert) })),
  ]);
}

/** Anywhere else, Esc is pressed to leave or to clear something. */
function isInChat(target: EventTarget | null): boolean {
  const element = target as HTMLElement;
  if (element.matches("input, select") || element.closest(".rail, .panel")) return false;
  return element.id === "message" || tab.value === "Chat";
}

function onKey(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.isComposing) return;
  if (event.key === "k" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    if (!dialog.value) store.attempt(openPalette);
  } else if (event.key === "Escape" && !dialog.value) {
    if (store.drawer.value) store.drawer.value = undefined;
    else if (isWorking.value && isInChat(event.target)) store.attempt(stop);
  }
}

function Header(): VNode {
  const session = store.state.value.session;
  const parent = session?.origin === "subagent" && session.parentSession;
  return (
    <header>
      <IconButton
        class={`opens-rail ${store.asks.value.length ? "waiting" : ""}`}
        icon="menu"
        label="Sessions"
        onClick={() => toggle("rail")}
      />
      <h1>
        {session?.title || "New session"}
        <small title={store.root.value}>{store.place.value}</small>
      </h1>
      {parent && <button onClick={() => store.go(parent)}>Parent</button>}
      {session && <Tabs names={TABS} chosen={tab} />}
      <IconButton icon="panel" label="Context panel" onClick={() => toggle("panel")} />
    </header>
  );
}

function Banner(): VNode | null {
  const text = BANNERS[status.value as keyof typeof BANNERS];
  return text ? (
    <div class="notice error banner" role="alert">
      {text}
    </div>
  ) : null;
}

/** A popover, so that it shows above a dialog too. */
function Toast(): VNode | null {
  const toast = store.toast.value;
  if (!toast) return null;
  return (
    <div
      key={toast}
      class={`toast ${toast.isError ? "error" : ""}`}
      role="alert"
      popover="manual"
      ref={(box) => box?.showPopover()}
    >
      <span>{toast.text}</span>
      <IconButton icon="close" label="Dismiss" onClick={() => (store.toast.value = undefined)} />
    </div>
  );
}

function Centre(): VNode {
  const id = store.current.value;
  return id && tab.value === "Trajectory" ? <Trajectory key={id} /> : <Transcript key={id} />;
}

function Dialog(): VNode | undefined {
  return dialog.value;
}

function App(): VNode {
  const drawer = store.drawer.value;
  return (
    <div class={`app ${drawer ? `shows-${drawer}` : ""}`}>
      <Rail />
      <main>
        <Header />
        <Banner />
        <Centre />
        <Composer />
      </main>
      {(isWide.matches ? !hidesPanel.value : drawer === "panel") && <Panel />}
      {drawer && <div class="shade" onClick={() => (store.drawer.value = undefined)} />}
      <Dialog />
      <Toast />
    </div>
  );
}

addEventListener("keydown", onKey);
isWide.addEventListener("change", () => render(<App key={isWide.matches} />, document.body));
// The first requests leave before anything is drawn, so that dshc works while the page does.
void connecting.then(() => {
  render(<App />, document.body);
  if (store.current.value) warmLexer();
});
