// Lists of changed files, and git's own.
import type { ComponentChildren, VNode } from "preact";
import { inert } from "../format";
import { useLoaded } from "../hooks";
import { changes, query, root } from "../store";
import { Diff } from "./diff";
import { Counts, Fold } from "./parts";

export interface Change {
  path: string;
  old_path?: string | null;
  status?: string;
  added: number;
  removed: number;
  binary?: boolean;
  note?: string;
}

interface GitStatus {
  repository: boolean;
  branch?: string;
  ahead: number;
  behind: number;
  staged: Change[];
  unstaged: Change[];
  truncated: boolean;
}

interface FileProps {
  change: Change;
  body: () => ComponentChildren;
  open?: boolean;
}

export function ChangedFile({ change, body, open }: FileProps): VNode {
  const { path, old_path, status, binary, note, added, removed } = change;
  const labels = [status !== "modified" && status, note || (binary && "binary")].filter(Boolean);
  const head = (
    <>
      <code title={path}>{inert(old_path ? `${old_path} → ${path}` : path)}</code>
      <small>{labels.join(", ")}</small>
      <Counts added={added} removed={removed} />
    </>
  );
  return <Fold head={head} body={body} open={open} />;
}

function GitDiff({ path, staged }: { path: string; staged: boolean }): VNode {
  const load = (): Promise<{ diff: string; truncated: boolean }> =>
    query("git diff", { path, staged });
  const { value, error } = useLoaded(load, [path, changes.value]);
  if (!value) return <p class="empty">{error}</p>;
  return (
    <>
      <Diff text={value.diff} />
      {value.truncated && <small>Only the first 256 KB of this diff are shown.</small>}
    </>
  );
}

function Side({ files, staged = false }: { files: Change[]; staged?: boolean }): VNode | null {
  if (!files.length) return null;
  return (
    <section>
      <h2>{staged ? "Staged" : "Not staged"}</h2>
      {files.map((file) => (
        <ChangedFile
          key={file.path}
          change={file}
          body={() => <GitDiff path={file.path} staged={staged} />}
        />
      ))}
    </section>
  );
}

export function Changes(): VNode {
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
      {git.truncated && <p class="notice warning">More has changed than can be listed here.</p>}
      <Side files={git.staged} staged />
      <Side files={git.unstaged} />
      {!git.staged.length && !git.unstaged.length && <p class="empty">Nothing has changed.</p>}
    </>
  );
}
