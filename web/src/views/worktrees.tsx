// A worktree's review card, and the console of a project's worktrees. The engine names the actions.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { inert } from "../format";
import { useLoaded } from "../hooks";
import { changes, current, go, query, root, run, tell } from "../store";
import { ChangedFile, type Change } from "./changes";
import { confirm, prompt, show } from "./dialogs";
import { Diff } from "./diff";
import { Markdown } from "./markdown";
import { Action, Fold, Output } from "./parts";

const MOST_OPEN_FILES = 20;

interface Step {
  command: string;
  label: string;
  args: object;
  needs_message: boolean;
  default_message?: string;
  confirmation?: string;
  patch?: string;
}

interface Worktree {
  checkout_id: string;
  target_session_id: string;
  local_root: string;
  state: string;
  revision: number;
  review_id?: string;
  actions: Step[];
  conflict?: { lines: string };
  review?: {
    summary: string;
    details?: string;
    file_count: number;
    validation_status: string;
    tests: { command: string; status: string }[];
  };
}

interface Outcome extends Partial<Worktree> {
  outcome?: string;
  /** Of a check. */
  status?: string;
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

/** A refused commit raises the revision, so another try names the review instead. */
function askForMessage(step: Step, { checkout_id, review_id }: Worktree): void {
  let args = step.args;
  const save = async (message: string): Promise<void> => {
    const sent = { ...args, message };
    if (review_id) args = { ...args, revision: undefined, review_id };
    tell((await run<Outcome>(step.command, sent)).outcome || "Done.");
  };
  prompt({
    title: "The commit message",
    about: `commit.${checkout_id}`,
    value: step.default_message,
    action: step.label,
    isLong: true,
    save,
  });
}

/** Gives the outcome of a check, which changes no record. */
async function take(step: Step, worktree: Worktree, label: string): Promise<Outcome | void> {
  const patch = step.patch ? <Diff text={step.patch} named /> : undefined;
  if (step.confirmation && !(await confirm(step.confirmation, step.label, patch))) return;
  if (step.needs_message) return askForMessage(step, worktree);
  if (step.command === "worktree diff") return showChanges(worktree.checkout_id, label);
  const done = await run<Outcome>(step.command, step.args);
  if (step.command === "worktree preflight") return done;
  if (done.checkout_id && done.checkout_id !== worktree.checkout_id) go(done.target_session_id);
  tell(done.outcome || "Done.");
}

function Card(worktree: Worktree): VNode {
  const [lastCheck, setCheck] = useState<Outcome | void>();
  const check = lastCheck?.revision === worktree.revision ? (lastCheck as Outcome) : undefined;
  const isRefused = check?.status === "conflict" || check?.status === "blocked";
  const { checkout_id, target_session_id, state, review } = worktree;
  const { conflict, actions = [] } = check ?? worktree;
  const label = `Worktree ${checkout_id.slice(0, 8)}`;
  const act = async (step: Step): Promise<void> => {
    const checked = await take(step, worktree, label);
    if (checked) setCheck(checked);
  };
  return (
    <section class="card" aria-label={label}>
      <header>
        <b>{label}</b>
        <span class="chip">{state.replaceAll("_", " ")}</span>
      </header>
      {review && (
        <>
          <p>{review.summary}</p>
          <small>
            {review.file_count} changed, validation {review.validation_status.replace("_", " ")}
          </small>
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
        {actions.map((step, index) => (
          <Action
            key={step.label}
            class={step.confirmation ? "danger" : index || !review ? "" : "primary"}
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
  const load = (): Promise<Worktree> => query("worktree status", { own: true });
  const own = useLoaded(load, [current.value, changes.value]).value;
  return own ? <Card key={own.checkout_id} {...own} /> : null;
}

export function Worktrees(): VNode {
  const load = (): Promise<{ worktrees: Worktree[] }> => run("worktree list");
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
