// A worktree's review card, and the console of a project's worktrees. The engine names the actions.
import type { VNode } from "preact";
import { inert } from "../format";
import { useLoaded } from "../hooks";
import { changes, current, go, query, root, run, tell } from "../store";
import { confirm, prompt, show } from "./dialogs";
import { Diff } from "./diff";
import { Markdown } from "./markdown";
import { Action, Fold } from "./parts";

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
  files?: { path: string; patch?: string }[];
}

/** A check changes no record, so its conflict is shown here and not on the card. */
async function showConflict({ conflict, actions, outcome }: Outcome, label: string): Promise<void> {
  const resolve = actions?.find(({ command }) => command === "worktree resolve");
  if (!resolve) return show(label, <pre>{inert(outcome ?? "")}</pre>);
  const lines = <pre>{inert(conflict?.lines ?? "")}</pre>;
  if (await confirm("The task and Local changed the same lines", resolve.label, lines))
    await take(resolve, label);
}

async function take(step: Step, label: string): Promise<void> {
  const patch = step.patch ? (
    <Diff text={step.patch.replace(/^\+\+\+ b\/(.*)$/gm, "$1")} />
  ) : undefined;
  if (step.confirmation && !(await confirm(step.confirmation, step.label, patch))) return;
  const options = { value: step.default_message, action: step.label, isLong: true };
  const message = step.needs_message ? await prompt("The commit message", options) : undefined;
  if (step.needs_message && !message) return;
  const done = await run<Outcome>(step.command, { ...step.args, message });
  if (done.conflict && step.command === "worktree preflight") return showConflict(done, label);
  if (step.command !== "worktree diff") return tell(done.outcome || "Done.");
  const files = done.files?.map(({ path, patch }) => (
    <Fold
      open
      head={<code>{path}</code>}
      body={() => <Diff text={patch || "No lines to show."} />}
    />
  ));
  show(label, <div>{files?.length ? files : <p class="empty">Nothing has changed.</p>}</div>);
}

function Card(worktree: Worktree): VNode {
  const { checkout_id, target_session_id, state, review, conflict, actions } = worktree;
  const label = `Worktree ${checkout_id.slice(0, 8)}`;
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
      {conflict && (
        <Fold open head="In conflict with Local" body={() => <pre>{inert(conflict.lines)}</pre>} />
      )}
      <footer>
        {actions.map((step, index) => (
          <Action
            key={step.label}
            class={step.confirmation ? "danger" : index || !review ? "" : "primary"}
            act={() => take(step, label)}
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
  return own ? <Card {...own} /> : null;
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
