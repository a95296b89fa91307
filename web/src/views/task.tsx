// The right side's first tab: where the task stands.
import type { ComponentChildren, VNode } from "preact";
import { count } from "../format";
import { go, runInSession, state } from "../store";
import type { State, Usage } from "../types";
import { Markdown } from "./markdown";
import { Action, Fold } from "./parts";
import { OwnWorktree } from "./worktrees";

const DOTS: Record<string, string> = {
  running: "running",
  in_progress: "running",
  done: "done",
  completed: "done",
  pending: "",
};

function Section({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function Item({ status, children }: { status: string; children: ComponentChildren }): VNode {
  return (
    <div class={`item ${status}`}>
      <span
        class={`dot ${DOTS[status] ?? "failed"}`}
        role="img"
        aria-label={status}
        title={status}
      />
      {children}
    </div>
  );
}

function Goal({ objective, status, note }: NonNullable<State["goal"]>): VNode {
  const isActive = status === "active";
  return (
    <Section title="Goal">
      <p>{objective}</p>
      <small>{[status.replaceAll("_", " "), note].filter(Boolean).join(": ")}</small>
      <footer>
        <Action act={() => runInSession(isActive ? "goal pause" : "goal resume")}>
          {isActive ? "Pause" : "Resume"}
        </Action>
        <Action act={() => runInSession("goal clear")}>Clear</Action>
      </footer>
    </Section>
  );
}

function Spending(usage: Usage): VNode {
  const stats = state.value.stats;
  const rows = [
    ["Cost", usage.costText ?? "no price in budget.json"],
    ["New input", count(usage.inputTokens)],
    ["Cached input", `${count(usage.cacheReadTokens)} (${Math.round(usage.cacheHitRate * 100)}%)`],
    ["Output", count(usage.outputTokens)],
    ["Requests", usage.requests],
  ];
  return (
    <Section title="Usage">
      <meter aria-label="Context used" value={stats?.contextTokens} max={stats?.contextWindow} />
      <dl>{rows.flatMap(([term, value]) => [<dt>{term}</dt>, <dd>{value}</dd>])}</dl>
      {usage.cacheBreaks.slice(-3).map(({ cause }) => (
        <small>Cache broken: {cause}</small>
      ))}
    </Section>
  );
}

export function Task(): VNode {
  const { session, goal, plan, todos, jobs, subagents, usage } = state.value;
  if (!session || session.blank) {
    return (
      <>
        <OwnWorktree />
        <p class="empty">To-dos, subagents and usage will show here.</p>
      </>
    );
  }
  return (
    <>
      <OwnWorktree />
      {goal?.objective && <Goal {...goal} />}
      {plan?.plan && (
        <Fold head={<b>Approved plan</b>} body={() => <Markdown text={String(plan.plan)} />} />
      )}
      {Boolean(todos?.length) && (
        <Section title="To-dos">
          {todos?.map(({ content, status }) => (
            <Item status={status}>
              <span>{content}</span>
            </Item>
          ))}
        </Section>
      )}
      {Boolean(jobs?.length) && (
        <Section title="Jobs">
          {jobs?.map(({ job_id, status, command }) => (
            <Item status={status === "running" ? status : "pending"}>
              <code>{command}</code>
              {status === "running" ? (
                <Action act={() => runInSession("job kill", { job_id })}>Stop</Action>
              ) : (
                <small>{status}</small>
              )}
            </Item>
          ))}
        </Section>
      )}
      {Boolean(subagents?.length) && (
        <Section title="Subagents">
          {subagents?.map(({ sessionId: id, description, status }) => (
            <Item status={status}>
              <button class="link" onClick={() => go(id)}>
                {description}
              </button>
              {status === "running" && (
                <Action act={() => runInSession("subagents stop", { id })}>Stop</Action>
              )}
            </Item>
          ))}
        </Section>
      )}
      {usage && <Spending {...usage} />}
    </>
  );
}
