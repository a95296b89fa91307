// What the user can do to a session or a workspace, from any view.
import { signal } from "@preact/signals";
import { request } from "./socket";
import { current, go, query, run, spaces, tell } from "./store";
import type { Damaged, Space, Summary } from "./types";
import { confirm, prompt, type Choice } from "./views/dialogs";

/** What is typed in the composer. */
export const draft = signal("");

export function compose(text: string): void {
  draft.value = text;
  requestAnimationFrame(() => document.querySelector<HTMLElement>("#message")?.focus());
}

export function stop(): Promise<unknown> {
  return query("workbench cancel");
}

export async function fork(id: string, point: object = {}): Promise<void> {
  go((await run<{ id: string }>("session fork", { id, ...point })).id);
}

async function rename({ id, title }: Summary): Promise<void> {
  const typed = await prompt("Rename the session", { value: title });
  if (typed) await run("session rename", { id, title: typed });
}

async function remove({ id, title }: Pick<Summary, "id" | "title">): Promise<void> {
  if (!(await confirm(`Delete “${title || "New session"}” for good?`, "Delete"))) return;
  if (id === current.value) {
    go(undefined);
    await request("unsubscribe");
  }
  await run("session delete", { id });
}

export function sessionChoices(session: Summary): Choice[] {
  const { id, archived } = session;
  const exportIt = async (): Promise<void> =>
    tell(`Saved ${(await run<{ path: string }>("session export", { id })).path}`);

  return [
    { label: "Rename", act: () => rename(session) },
    { label: "Fork", act: () => fork(id) },
    { label: "Export as Markdown", act: exportIt },
    {
      label: archived ? "Restore" : "Archive",
      act: () => run(archived ? "session restore" : "session archive", { id }),
    },
    { label: "Delete", act: () => remove(session) },
  ];
}

export function damagedSessionChoices({ id }: Damaged): Choice[] {
  const repair = async (): Promise<void> => {
    const copy = await run<{ id: string; message: string }>("session repair", { id });
    go(copy.id);
    tell(copy.message);
  };
  return [
    { label: "Make a repaired copy", act: repair },
    { label: "Delete", act: () => remove({ id, title: "Damaged session" }) },
  ];
}

export function damagedSpaceChoices({ id, root }: Space): Choice[] {
  const relocate = async (): Promise<void> => {
    const path = await prompt("Where the folder is now", { value: root });
    if (path) await run("space relocate", { id, path });
  };
  return [
    { label: "Say where the folder is now", act: relocate },
    { label: "Remove from the list", act: () => run("space remove", { id }) },
  ];
}

export async function addSpace(): Promise<void> {
  const path = await prompt("Add a workspace", { hint: "The path of a folder", action: "Add" });
  if (path) go(undefined, (await run<{ space: Space }>("space add", { path })).space.root);
}

export function spaceChoices(folder: string): Choice[] {
  const index = spaces.value.findIndex((space) => space.root === folder);
  const space = spaces.value[index];
  if (!space)
    return [{ label: "Keep as a workspace", act: () => run("space add", { path: folder }) }];
  const { id } = space;
  const renameIt = async (): Promise<void> => {
    const name = await prompt("Rename the workspace", { value: space.name });
    if (name) await run("space rename", { id, name });
  };
  const move = (label: string, to: number): Choice[] =>
    spaces.value[to] ? [{ label, act: () => run("space move", { id, position: to + 1 }) }] : [];

  return [
    { label: "Rename", act: renameIt },
    ...move("Move up", index - 1),
    ...move("Move down", index + 1),
    { label: "Remove from the list", act: () => run("space remove", { id }) },
  ];
}
