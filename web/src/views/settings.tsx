import { effect, signal } from "@preact/signals";
import type { VNode } from "preact";
import { useLoaded } from "../hooks";
import { attempt, changes, remembered, run, state, tell } from "../store";
import { dropHeld, heldInput } from "../typed";
import type { State } from "../types";
import { Menu } from "./controls";
import { show } from "./dialogs";
import { Action, Field, Select, Tabs } from "./parts";
import { AddProvider } from "./providers";
import { Rows } from "./rows";

const theme = remembered("theme", "light dark");

effect(() => void (document.documentElement.style.colorScheme = theme.value));

/** A key can be written here, and never read. */
function Key({ name, source }: { name?: string; source?: string | null }): VNode {
  const place = `key ${name ?? ""} `;
  const submit = (event: SubmitEvent): void => {
    const form = event.target as HTMLFormElement;
    const args = { name, ...Object.fromEntries(new FormData(form)) };
    event.preventDefault();
    attempt(async () => {
      tell((await run<{ message: string }>("workbench key", args)).message);
      dropHeld(place);
    });
  };
  const isFixed = source === "environment";
  const hint = isFixed
    ? "Set by the environment"
    : source
      ? "Stored; paste to replace"
      : "Paste the key";

  return (
    <form class="key" onSubmit={submit}>
      {name ? (
        <code>{name}</code>
      ) : (
        <input
          name="name"
          aria-label="Key name"
          placeholder="ANOTHER_KEY"
          required
          {...heldInput(`${place}name`)}
        />
      )}
      <input
        name="value"
        type="password"
        aria-label={name ?? "Key"}
        placeholder={hint}
        disabled={isFixed}
        autocomplete="off"
        required
        {...heldInput(`${place}value`)}
      />
      <button disabled={isFixed}>Save</button>
      {source === "store" && <Action act={() => run("auth remove", { name })}>Remove</Action>}
    </form>
  );
}

/** The menus of a session that has not begun. */
function useDefaults(): State["menus"] {
  return useLoaded(() => run<State>("workbench state"), [changes.value]).value?.menus;
}

function Models(): VNode {
  type Keys = { keys: { name: string; source: string | null }[] };
  const keys = useLoaded(() => run<Keys>("auth status"), [changes.value]).value?.keys;
  const menus = useDefaults();

  return (
    <div class="fields">
      <Field label="The model of new sessions">
        <Menu
          label="Default model"
          items={menus?.model}
          pick={(name) => run("model default", { name })}
        />
      </Field>
      <AddProvider />
      <h3>Keys</h3>
      {keys?.map((key) => (
        <Key key={key.name} {...key} />
      ))}
      <Key />
    </div>
  );
}

function Permissions(): VNode {
  const menus = useDefaults();
  return (
    <div class="fields">
      <Field label="The permission of new sessions">
        <Menu
          label="Default permission"
          items={menus?.permission}
          pick={(name) => run("permission", { name, default: true })}
        />
      </Field>
      <dl>
        <dt>read-only</dt>
        <dd>Nothing is written or run.</dd>
        <dt>workspace-write</dt>
        <dd>Edits and commands ask first. Commands reach only the hosts that you grant.</dd>
        <dt>auto</dt>
        <dd>Edits and sandboxed commands run without asking. Grants and escalations still ask.</dd>
        <dt>danger-full-access</dt>
        <dd>Nothing asks, and there is no sandbox.</dd>
      </dl>
      <small>Rules for single tools are in approvals.json, in dshc’s home.</small>
    </div>
  );
}

function Setups(): VNode {
  const { setups } = state.value;
  const menus = useDefaults();
  return (
    <div class="fields">
      <Field label="The setup of new sessions">
        <Menu
          label="Default setup"
          items={menus?.setup}
          pick={(name) => run("setup default", { name })}
        />
      </Field>
      <dl>
        {setups?.setups.flatMap(({ name, enabled_tools, read_only }) => [
          <dt>{name}</dt>,
          <dd>
            {enabled_tools?.join(", ") ?? (read_only ? "The tools that only read" : "Every tool")}
          </dd>,
        ])}
      </dl>
      <small>Add your own in harness-setups.json, in dshc’s home.</small>
    </div>
  );
}

function Appearance(): VNode {
  const themes: [string, string][] = [
    ["light dark", "System"],
    ["light", "Light"],
    ["dark", "Dark"],
  ];
  return (
    <div class="fields">
      <Field label="Theme">
        <Select
          label="Theme"
          value={theme.value}
          options={themes}
          pick={async (picked) => (theme.value = picked)}
        />
      </Field>
    </div>
  );
}

const VIEWS = { Models, Permissions, Setups, Appearance, Plugins: Rows };
type Name = keyof typeof VIEWS;
const tab = signal<Name>("Models");

function Settings(): VNode {
  const View = VIEWS[tab.value];
  return (
    <div class="settings">
      <Tabs names={Object.keys(VIEWS) as Name[]} chosen={tab} />
      <View />
    </div>
  );
}

export function openSettings(): void {
  show("Settings", <Settings />);
}
