// Adds a model provider from a preset.
import type { VNode } from "preact";
import { useLoaded } from "../hooks";
import { attempt, run, tell } from "../store";
import { dropHeld, heldInput, heldText } from "../typed";
import { Field, Select } from "./parts";

interface Preset {
  name: string;
  summary: string;
  key_ref: string | null;
  key_source: string | null;
}

/** The key is stored first, as a server may want it before it lists its models. */
async function add({ name, key_ref }: Preset, form: HTMLFormElement): Promise<void> {
  const given = [...new FormData(form)].map(([field, value]) => [field, String(value).trim()]);
  const { key, ...args } = Object.fromEntries(given.filter(([, value]) => value));
  if (key) await run("workbench key", { name: key_ref, value: key });
  const added = await run<{ model: string }>("model add", { preset: name, ...args });
  tell(`Added ${name}. Its model ${added.model} is now in the model menu.`);
}

export function AddProvider(): VNode {
  const presets = useLoaded(() => run<{ presets: Preset[] }>("model presets"), []).value?.presets;
  const [name = "Choose one", setName] = heldText("provider");
  const place = `provider ${name} `;
  const preset = presets?.find((each) => each.name === name);
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    attempt(async () => {
      await add(preset as Preset, event.target as HTMLFormElement);
      dropHeld(place);
      setName(undefined);
    });
  };

  return (
    <form class="fields" onSubmit={submit}>
      <Field label="Add a provider">
        <Select
          label="Provider"
          value={name}
          options={presets?.map((each) => [each.name, `${each.name}: ${each.summary}`]) ?? []}
          pick={async (picked) => setName(picked)}
        />
      </Field>
      {preset && (
        <>
          <Field label="Its address">
            <input
              name="base_url"
              placeholder="The usual one"
              autocomplete="off"
              {...heldInput(`${place}url`)}
            />
          </Field>
          <Field label="The model’s id">
            <input
              name="model"
              placeholder="The usual one"
              autocomplete="off"
              {...heldInput(`${place}model`)}
            />
          </Field>
          {preset.key_ref && preset.key_source !== "environment" && (
            <Field label={`Its key, ${preset.key_ref}`}>
              <input
                name="key"
                type="password"
                placeholder={preset.key_source ? "Stored" : "Paste the key"}
                autocomplete="off"
                {...heldInput(`${place}key`)}
              />
            </Field>
          )}
          <footer>
            <button class="primary">Add</button>
          </footer>
        </>
      )}
    </form>
  );
}
