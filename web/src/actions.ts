// What the user can do to a session or a workspace, from any view.
import { changeDraft, draft, NO_DRAFT, type } from "./drafts";
import { request } from "./socket";
import { current, drawer, go, query, run, spaces, tell } from "./store";
import type { Damaged, Space, Summary } from "./types";
import { close, confirm, prompt, type Choice } from "./views/dialogs";

export function focusMessage(): void {
  requestAnimationFrame(() => document.querySelector<HTMLElement>("#message")?.focus());
}

export function mention(path: string): void {
  const reference = /\s/.test(path) ? `@"${path}"` : `@${path}`;
  close();
  drawer.value = undefined;
  type(`${draft.value.text.trimEnd()} ${reference} `.trimStart());
  focusMessage();
}

export function stop(): Promise<unknown> {
  return query("workbench cancel");
}

export async function fork(id: string, point: object = {}): Promise<string> {
  const made = await run<{ id: string }>("session fork", { id, ...point });
  go(made.id);
  return made.id;
}

function rename({ id, title }: Summary): void {
  const save = (typed: string): Promise<unknown> => run("session rename", { id, title: typed });
  prompt({ title: "Rename the session", about: `title.${id}`, value: title, save });
}

export async function download({ id, title }: Summary): Promise<void> {
  const { message } = await run<{ message: string }>("session export", { id, inline: true });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([message], { type: "text/markdown" }));
  link.download = `${
    title
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim()
      .slice(0, 60) || id
  }.md`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function remove({ id, title }: Pick<Summary, "id" | "title">): Promise<void> {
  if (!(await confirm(`Delete “${title || "New session"}” for good?`, "Delete"))) return;
  if (id === current.value) {
    go(undefined);
    await request("unsubscribe");
  }
  await run("session delete", { id });
  changeDraft(id, NO_DRAFT);
}

export function sessionChoices(session: Summary): Choice[] {
  const { id, archived } = session;
  return [
    { label: "Rename", act: () => rename(session) },
    { label: "Fork", act: () => fork(id) },
    { label: "Export as Markdown", act: () => download(session) },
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
  const save = (path: string): Promise<unknown> => run("space relocate", { id, path });
  const relocate = (): void =>
    prompt({ title: "Where the folder is now", about: `folder.${id}`, value: root, save });
  return [
    { label: "Say where the folder is now", act: relocate },
    { label: "Remove from the list", act: () => run("space remove", { id }) },
  ];
}

export function addSpace(): void {
  prompt({
    title: "Add a workspace",
    about: "workspace",
    hint: "The path of a folder",
    action: "Add",
    save: async (path) =>
      go(undefined, (await run<{ space: Space }>("space add", { path })).space.root),
  });
}

export function spaceChoices(folder: string): Choice[] {
  const index = spaces.value.findIndex((space) => space.root === folder);
  const space = spaces.value[index];
  if (!space)
    return [{ label: "Keep as a workspace", act: () => run("space add", { path: folder }) }];
  const { id } = space;
  const save = (name: string): Promise<unknown> => run("space rename", { id, name });
  const renameIt = (): void =>
    prompt({ title: "Rename the workspace", about: `name.${id}`, value: space.name, save });
  const removal = { label: "Remove from the list", act: () => run("space remove", { id }) };
  const move = (label: string, to: number): Choice[] =>
    spaces.value[to] ? [{ label, act: () => run("space move", { id, position: to + 1 }) }] : [];

  return [
    { label: "Rename", act: renameIt },
    ...move("Move up", index - 1),
    ...move("Move down", index + 1),
    ...(space.built_in ? [] : [removal]),
  ];
}
