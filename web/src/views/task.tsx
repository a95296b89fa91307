// The right side's first tab: where the task stands.
import type { ComponentChildren, VNode } from "preact";
import { count, inert } from "../format";
import { go, runInSession, state } from "../store";
import type { Panel, State, Usage } from "../types";
import { Markdown } from "./markdown";
import { Action, Fold, Output } from "./parts";
import { submit } from "./submit";
import { OwnWorktree } from "./worktrees";

function Section({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function Item({ text, detail, output, state, sessionId, actions }: Panel["items"][number]): VNode {
  return (
    <>
      <div class={`item ${state ?? ""}`}>
        {state && <span class={`dot ${state}`} role="img" aria-label={state} title={state} />}
        <span class="what">
          {sessionId ? (
            <button class="link" onClick={() => go(sessionId)}>
              {inert(text)}
            </button>
          ) : (
            inert(text)
          )}
          {detail && <small>{inert(detail)}</small>}
        </span>
        {actions?.map(({ label, line }) => (
          <Action key={label} act={() => submit({ text: line })}>
            {label}
          </Action>
        ))}
      </div>
      {output?.trim() && <Output class="terminal" text={output.trimEnd()} fromEnd />}
    </>
  );
}

function Budget({ maxTokens, maxCost, message }: NonNullable<State["budget"]>): VNode | null {
  const usage = state.value.usage;
  if (!usage || (!maxTokens && !maxCost)) return null;
  const tokens =
    usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens + usage.outputTokens;
  const used = Math.max(maxTokens && tokens / maxTokens, maxCost && (usage.cost ?? 0) / maxCost);
  return (
    <Section title="Budget">
      <progress aria-label="Budget used" value={used} />
      <p>{message}</p>
      <footer>
        <Action act={() => runInSession("budget", { cap: "off" })}>Remove the limit</Action>
      </footer>
    </Section>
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
    ["Context", `${count(stats?.contextTokens ?? 0)} of ${count(stats?.contextWindow ?? 0)}`],
    ["Cost", usage.costText ?? "no price in budget.json"],
    ["New input", count(usage.inputTokens)],
    ["Cached input", `${count(usage.cacheReadTokens)} (${Math.round(usage.cacheHitRate * 100)}%)`],
    ["Output", count(usage.outputTokens)],
    ["Requests", usage.requests],
  ];
  return (
    <Section title="Usage">
      <progress
        aria-label="Context used"
        value={stats?.contextTokens ?? 0}
        max={stats?.contextWindow}
      />
      <dl>{rows.flatMap(([term, value]) => [<dt>{term}</dt>, <dd>{value}</dd>])}</dl>
      {usage.cacheBreaks.slice(-3).map(({ cause }) => (
        <small>Cache broken: {cause}</small>
      ))}
    </Section>
  );
}

export function Task(): VNode {
  const { goal, plan, panels = [], usage, budget } = state.value;
  return (
    <>
      <OwnWorktree />
      {goal?.objective && <Goal {...goal} />}
      {plan?.plan && (
        <Fold head={<b>Approved plan</b>} body={() => <Markdown text={String(plan.plan)} />} />
      )}
      {panels.map(({ id, title, items }) => (
        <Section key={id} title={title}>
          {items.map((item) => (
            <Item {...item} />
          ))}
        </Section>
      ))}
      {budget && <Budget {...budget} />}
      {usage?.requests ? (
        <Spending {...usage} />
      ) : (
        <p class="empty">To-dos, jobs, subagents and usage will show here.</p>
      )}
    </>
  );
}
