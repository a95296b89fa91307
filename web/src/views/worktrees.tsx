// A worktree's review card, and the console of a project's worktrees. The workbench names the steps.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { inert } from "../format";
import { useLoaded } from "../hooks";
import { changes, current, go, query, root, run, tell } from "../store";
import type { DiffFile } from "../types";
import { ChangedFile, type Change } from "./changes";
import { confirm, prompt, show } from "./dialogs";
import { Diff, Diffs } from "./diff";
import { Markdown } from "./markdown";
import { Action, Fold, Output } from "./parts";

const MOST_OPEN_FILES = 20;

interface Step {
  command: string;
  label: string;
  args: object;
  shows?: "changes" | "check";
  opens?: "target_session_id";
  confirm?: { text: string; diff: DiffFile[] };
  message?: string;
}

interface Worktree {
  checkout_id: string;
  target_session_id: string;
  state: string;
  revision: number;
  figures: string;
  steps: Step[];
  outcome?: string;
  isRefused: boolean;
  conflict?: { lines: string };
  review?: {
    summary: string;
    details?: string;
    tests: { command: string; status: string }[];
  };
}

type Patched = Change & { patch: string | null };

function Patch({ id, file }: { id: string; file: Patched }): VNode {
  const { path, patch } = file;
  const isWhole = patch !== null && !/^\\ (?!No newline).*\n?$/m.test(patch);
  const load = async (): Promise<string | null | undefined> =>
    isWhole
      ? patch
      : (await run<{ files: Patched[] }>("worktree diff", { id, path })).files[0]?.patch;
  const { value, error } = useLoaded(load, []);
  if (value) return <Diff text={value} />;
  return (
    <p class="empty">{error ?? (value === "" ? "There are no lines to show." : "Loading…")}</p>
  );
}

async function showChanges(id: string, label: string): Promise<void> {
  type Listed = { files: Patched[]; stale: boolean };
  const { files, stale } = await run<Listed>("worktree diff", { id, all: true });
  const isShort = files.length <= MOST_OPEN_FILES;
  show(
    `${label}: ${files.length} ${files.length === 1 ? "file" : "files"}`,
    <div>
      {stale && (
        <p class="notice warning">
          The worktree has changed since its review. These are its files as they are now, and they
          need a new review.
        </p>
      )}
      {files.map((file) => (
        <ChangedFile
          change={file}
          open={isShort && Boolean(file.patch)}
          body={() => <Patch id={id} file={file} />}
        />
      ))}
      {!files.length && <p class="empty">The task has changed nothing.</p>}
    </div>,
  );
}

function askForMessage(step: Step, { checkout_id }: Worktree): void {
  const save = async (message: string): Promise<void> =>
    tell((await run<Worktree>(step.command, { ...step.args, message })).outcome || "Done.");
  prompt({
    title: "The commit message",
    about: `commit.${checkout_id}`,
    value: step.message,
    action: step.label,
    isLong: true,
    save,
  });
}

/** Gives the outcome of a check, which changes no record. */
async function take(step: Step, worktree: Worktree, label: string): Promise<Worktree | void> {
  const diff = step.confirm?.diff.length ? <Diffs files={step.confirm.diff} named /> : undefined;
  if (step.confirm && !(await confirm(step.confirm.text, step.label, diff))) return;
  if (step.message !== undefined) return askForMessage(step, worktree);
  if (step.shows === "changes") return showChanges(worktree.checkout_id, label);
  const done = await run<Worktree>(step.command, step.args);
  if (step.shows === "check") return done;
  if (step.opens) go(done[step.opens]);
  tell(done.outcome || "Done.");
}

function Card(worktree: Worktree): VNode {
  const [lastCheck, setCheck] = useState<Worktree>();
  const check = lastCheck?.revision === worktree.revision ? lastCheck : undefined;
  const { checkout_id, target_session_id, state, review, figures } = worktree;
  const { conflict, steps, isRefused } = check ?? worktree;
  const label = `Worktree ${checkout_id.slice(0, 8)}`;
  const act = async (step: Step): Promise<void> => {
    const checked = await take(step, worktree, label);
    if (checked) setCheck(checked);
  };
  return (
    <section class="card" aria-label={label}>
      <header>
        <b>{label}</b>
        <span class="chip">{state}</span>
      </header>
      {review && (
        <>
          <p>{review.summary}</p>
          <small>{figures}</small>
          {review.tests.map(({ command, status }) => (
            <small>
              <code>{command}</code> {status}
            </small>
          ))}
          {review.details && (
            <Fold head="Details" body={() => <Markdown text={String(review.details)} />} />
          )}
        </>
      )}
      {check && !conflict && (
        <p class={`notice ${isRefused ? "error" : ""}`}>{inert(check.outcome ?? "")}</p>
      )}
      {conflict && (
        <>
          <p class="notice error">The task and Local changed the same lines.</p>
          <Output text={conflict.lines} />
        </>
      )}
      <footer>
        {steps.map((step, index) => (
          <Action
            key={step.label}
            class={step.confirm ? "danger" : index || !review ? "" : "primary"}
            act={() => act(step)}
          >
            {step.label}
          </Action>
        ))}
        {target_session_id !== current.value && (
          <button onClick={() => go(target_session_id)}>Open its session</button>
        )}
      </footer>
    </section>
  );
}

export function OwnWorktree(): VNode | null {
  const load = (): Promise<Worktree> => query("workbench worktrees", { own: true });
  const own = useLoaded(load, [current.value, changes.value]).value;
  return own ? <Card key={own.checkout_id} {...own} /> : null;
}

export function Worktrees(): VNode {
  const load = (): Promise<{ worktrees: Worktree[] }> => run("workbench worktrees");
  const { value, error } = useLoaded(load, [root.value, changes.value]);
  const create = async (): Promise<void> =>
    go((await run<Worktree>("worktree create")).target_session_id);

  if (!value) return <p class="empty">{error}</p>;
  return (
    <>
      <Action act={create}>New isolated session</Action>
      {value.worktrees.map((worktree) => (
        <Card key={worktree.checkout_id} {...worktree} />
      ))}
    </>
  );
}
