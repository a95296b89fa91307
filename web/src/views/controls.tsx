// What surrounds the message box: the waiting messages, the session's settings and its figures.
import type { VNode } from "preact";
import { giveBack } from "../drafts";
import { count, duration } from "../format";
import type { Refusal } from "../socket";
import { attempt, current, runInSession, state, tell } from "../store";
import type { MenuItem, Waiting } from "../types";
import { prompt } from "./dialogs";
import { Action, IconButton, Select } from "./parts";

interface MenuProps {
  label: string;
  items?: MenuItem[];
  pick: (name: string) => Promise<unknown>;
}

/** One of the state's `menus`. Two items may have one label, and then show their details. */
export function Menu({ label, items = [], pick }: MenuProps): VNode | null {
  if (!items.length) return null;
  const isShared = (item: MenuItem): boolean =>
    items.some((other) => other !== item && other.label === item.label);
  const options = items.map((item): [string, string] => [
    item.name,
    isShared(item) ? `${item.label} (${item.detail || item.name})` : item.label,
  ]);
  const value = items.find(({ isChosen }) => isChosen)?.name ?? "Choose one";
  return <Select label={label} value={value} options={options} pick={pick} />;
}

function Queued({ item: { id, text, placement } }: { item: Waiting }): VNode {
  const session = current.value;
  const change = (action: string, more = {}): Promise<unknown> =>
    runInSession("workbench queue", { id, action, ...more });
  const save = (typed: string): Promise<unknown> =>
    change("edit", { text: typed }).catch((error: Refusal) => {
      if (error.code !== "not_pending") throw error;
      giveBack(session, { text: typed });
      tell("That message had already been sent, so your new text is in the message box.");
    });
  const edit = (): void =>
    prompt({ title: "Edit the waiting message", about: id, value: text, isLong: true, save });

  return (
    <li>
      <small>{placement === "queued" ? "Queued" : "Next step"}</small>
      <span title={text}>{text || "An image"}</span>
      {(placement === "queued" || !state.value.running) && (
        <Action act={() => change("steer")}>{state.value.running ? "Steer" : "Send now"}</Action>
      )}
      <IconButton icon="edit" label="Edit" onClick={edit} />
      <IconButton icon="close" label="Remove" onClick={() => attempt(() => change("remove"))} />
    </li>
  );
}

export function Queue(): VNode {
  return (
    <ul class="queue" aria-label="Waiting messages">
      {state.value.queue?.map((item) => (
        <Queued key={item.id} item={item} />
      ))}
    </ul>
  );
}

export function Controls(): VNode {
  const { models, menus, plan } = state.value;
  const model = models?.current;
  const name = menus?.model.find(({ isChosen }) => isChosen)?.name;
  const provider = models?.providers.find(({ id }) => id === model?.provider);
  const efforts = provider?.models.find(({ id }) => id === model?.model)?.efforts ?? [];
  const use = (command: string) => (picked: string) => runInSession(command, { name: picked });

  return (
    <div class="controls">
      <Menu label="Model" items={menus?.model} pick={use("model use")} />
      {efforts.length > 0 && (
        <Select
          label="Reasoning effort"
          value={model?.effort || "usual effort"}
          options={efforts.map((effort) => [effort, `${effort} effort`])}
          pick={(effort) => runInSession("model use", { name, effort })}
        />
      )}
      <Menu label="Setup" items={menus?.setup} pick={use("setup use")} />
      <Menu label="Permission" items={menus?.permission} pick={use("permission")} />
      <button
        type="button"
        aria-pressed={Boolean(plan?.active)}
        title="Change nothing until a plan is approved"
        onClick={() => attempt(() => runInSession("plan"))}
      >
        Plan
      </button>
    </div>
  );
}

export function Figures(): VNode {
  const { stats, usage } = state.value;
  const figures = stats?.contextWindow && [
    `Context ${count(stats.contextTokens)} of ${count(stats.contextWindow)}`,
    usage?.costText,
    usage?.requests && `${Math.round(usage.cacheHitRate * 100)}% cached`,
    stats.ttftSteps && `${duration(stats.ttftMs / stats.ttftSteps)} to first token`,
    stats.decodeMs && `${count((stats.decodeTokens * 1000) / stats.decodeMs)} tokens/s`,
  ];
  return (
    <div class="figures">
      {figures ? figures.filter(Boolean).map((figure) => <span>{figure}</span>) : null}
    </div>
  );
}
