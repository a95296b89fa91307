// The right side: its tabs, git's changes, the files and the command dock.
import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { compose, draft } from "../actions";
import { lastName } from "../format";
import { useLoaded } from "../hooks";
import {
  attempt,
  changes,
  current,
  drawer,
  query,
  remembered,
  root,
  run,
  runInSession,
} from "../store";
import type { Completion } from "../types";
import { Diff } from "./diff";
import { Counts, Fold, Output, Tabs } from "./parts";
import { Task } from "./task";
import { Worktrees } from "./worktrees";

const DOCK_RESULTS = 20;

interface Change {
  path: string;
  status: string;
  added: number;
  removed: number;
}

interface GitStatus {
  repository: boolean;
  branch?: string;
  ahead: number;
  behind: number;
  staged: Change[];
  unstaged: Change[];
}

function FileDiff({ path, staged }: { path: string; staged: boolean }): VNode {
  const load = (): Promise<{ diff: string }> => query("git diff", { path, staged });
  const { value, error } = useLoaded(load, [path, changes.value]);
  return <Diff text={value?.diff ?? error ?? ""} />;
}

function Changed({ title, files }: { title: string; files: Change[] }): VNode | null {
  if (!files.length) return null;
  return (
    <section>
      <h2>{title}</h2>
      {files.map(({ path, status, ...counts }) => {
        const head = (
          <>
            <code title={path}>{path}</code>
            {status !== "modified" && <small>{status}</small>}
            <Counts {...counts} />
          </>
        );
        return (
          <Fold
            key={path}
            head={head}
            body={() => <FileDiff path={path} staged={title === "Staged"} />}
          />
        );
      })}
    </section>
  );
}

function Changes(): VNode {
  const { value: git, error } = useLoaded(
    () => query<GitStatus>("git status"),
    [root.value, changes.value],
  );
  if (!git?.repository) return <p class="empty">{git ? "This is no git repository." : error}</p>;
  return (
    <>
      <p>
        <b>{git.branch ?? "Detached"}</b> {git.ahead > 0 && `${git.ahead} ahead `}
        {git.behind > 0 && `${git.behind} behind`}
      </p>
      <Changed title="Staged" files={git.staged} />
      <Changed title="Not staged" files={git.unstaged} />
      {!git.staged.length && !git.unstaged.length && <p class="empty">Nothing has changed.</p>}
    </>
  );
}

function Files({ prefix = "" }: { prefix?: string }): VNode {
  const load = (): Promise<{ items: Completion[] }> =>
    query("reference complete", { prefix, limit: 1000 });
  const items = useLoaded(load, [root.value, changes.value]).value?.items ?? [];
  const folders = items.filter(({ label }) => label.endsWith("/"));
  const mention = (insert: string): void => {
    drawer.value = undefined;
    compose(`${draft.value.trimEnd()} ${insert} `.trimStart());
  };

  return (
    <div class="files">
      {folders.map(({ label }) => (
        <Fold key={label} head={lastName(label)} body={() => <Files prefix={label} />} />
      ))}
      {items
        .filter(({ kind }) => kind === "file")
        .map(({ label, insert }) => (
          <button class="link" title="Mention it in the message" onClick={() => mention(insert)}>
            {lastName(label)}
          </button>
        ))}
    </div>
  );
}

interface Ran {
  line: string;
  message: string;
  failed: boolean;
}

const results = signal<Ran[]>([]);

function Dock(): VNode {
  const submit = (event: SubmitEvent): void => {
    const form = event.target as HTMLFormElement;
    const line = String(new FormData(form).get("line"));
    event.preventDefault();
    form.reset();
    attempt(async () => {
      const call = current.value ? runInSession : run;
      const result = await call<Ran>("workbench dock", { line });
      results.value = [result, ...results.value].slice(0, DOCK_RESULTS);
    });
  };
  return (
    <>
      <form onSubmit={submit}>
        <input
          name="line"
          aria-label="Command"
          placeholder="An allowed program and its arguments"
          autocomplete="off"
          required
        />
      </form>
      {results.value.map(({ line, message, failed }) => (
        <Output class={`terminal ${failed ? "failed" : ""}`} text={`$ ${line}\n${message}`} />
      ))}
    </>
  );
}

const VIEWS = { Task, Changes, Files, Run: Dock, Worktrees };
type Name = keyof typeof VIEWS;
const tab = remembered<Name>("panel", "Task");

export function Panel(): VNode {
  const View: (props: object) => VNode = VIEWS[tab.value];
  return (
    <aside class="panel" aria-label="Context">
      <Tabs names={Object.keys(VIEWS) as Name[]} chosen={tab} />
      <div class="list" role="tabpanel">
        <View />
      </div>
    </aside>
  );
}
