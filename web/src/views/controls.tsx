// What surrounds the message box: the waiting messages, the session's settings and its figures.
import type { VNode } from "preact";
import { count, duration } from "../format";
import { attempt, runInSession, state } from "../store";
import type { Provider, Waiting } from "../types";
import { prompt } from "./dialogs";
import { Action, IconButton, Select } from "./parts";

export function modelOptions(providers: Provider[]): [string, string][] {
  return providers.flatMap((provider) =>
    provider.models.map(({ id }): [string, string] => [`${provider.id}/${id}`, id]),
  );
}

function Queued({ item: { id, message, placement } }: { item: Waiting }): VNode {
  const text = message.content[0]?.text || "An image";
  const change = (action: string, more = {}): Promise<unknown> =>
    runInSession("workbench queue", { id, action, ...more });
  const edit = async (): Promise<void> => {
    const typed = await prompt("Edit the waiting message", { value: text, isLong: true });
    if (typed) await change("edit", { text: typed });
  };

  return (
    <li>
      <small>{placement === "queued" ? "Queued" : "Next step"}</small>
      <span>{text}</span>
      {(placement === "queued" || !state.value.running) && (
        <Action act={() => change("steer")}>{state.value.running ? "Steer" : "Send now"}</Action>
      )}
      <IconButton icon="edit" label="Edit" onClick={() => attempt(edit)} />
      <IconButton icon="close" label="Remove" onClick={() => attempt(() => change("remove"))} />
    </li>
  );
}

export function Queue(): VNode {
  const own = state.value.inbox?.filter(({ message }) => message.source.kind === "user");
  return (
    <ul class="queue" aria-label="Waiting messages">
      {own?.map((item) => (
        <Queued key={item.id} item={item} />
      ))}
    </ul>
  );
}

export function Controls(): VNode {
  const { models, setups, permission, plan } = state.value;
  const model = models?.current;
  const name = `${model?.provider}/${model?.model}`;
  const provider = models?.providers.find(({ id }) => id === model?.provider);
  const efforts = provider?.models.find(({ id }) => id === model?.model)?.efforts ?? [];
  const use = (command: string) => (picked: string) => runInSession(command, { name: picked });

  return (
    <div class="controls">
      {model && (
        <Select
          label="Model"
          value={name}
          options={modelOptions(models.providers)}
          pick={use("model use")}
        />
      )}
      {efforts.length > 0 && (
        <Select
          label="Reasoning effort"
          value={model?.effort || "usual effort"}
          options={efforts.map((effort) => [effort, `${effort} effort`])}
          pick={(effort) => runInSession("model use", { name, effort })}
        />
      )}
      {setups && (
        <Select
          label="Setup"
          value={setups.current}
          options={setups.setups.map((setup) => [setup.id, setup.name])}
          pick={use("setup use")}
        />
      )}
      {permission && (
        <Select
          label="Permission"
          value={permission.preset}
          options={permission.allowed.map((each) => [each, each])}
          pick={use("permission")}
        />
      )}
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
