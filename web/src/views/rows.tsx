// The plugin rows: their state, their config, and the layers that set it.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useLoaded } from "../hooks";
import { changes, run, tell } from "../store";
import { Action, Fold } from "./parts";

interface Row {
  id: string;
  state: string;
  reason?: string;
  disabled: boolean;
  locked: boolean;
  settings?: string;
  layers: string[];
  config: Record<string, unknown>;
  plugin?: {
    summary: string;
    config_schema: { properties?: Record<string, { description?: string; default?: unknown }> };
  };
}

/** A value is JSON, but text need not be quoted. */
function parse(typed: string): unknown {
  try {
    return JSON.parse(typed);
  } catch {
    return typed;
  }
}

function Details({ row }: { row: Row }): VNode {
  const [edits, setEdits] = useState<Record<string, unknown>>({});
  const change = async (what: object): Promise<void> => {
    tell((await run<{ message: string }>("config row", { id: row.id, ...what })).message);
    setEdits({});
  };

  return (
    <div class="fields">
      {row.reason && <p class="notice error">{row.reason}</p>}
      {Object.entries(row.plugin?.config_schema.properties ?? {}).map(([key, property]) => (
        <label key={key}>
          <span>
            <code>{key}</code> <small>{property.description}</small>
          </span>
          <input
            disabled={row.locked}
            defaultValue={JSON.stringify(row.config[key])}
            placeholder={JSON.stringify(property.default)}
            onInput={(event) => setEdits({ ...edits, [key]: parse(event.currentTarget.value) })}
          />
        </label>
      ))}
      <small>Set by {[...row.layers, row.settings].filter(Boolean).join(", then ")}</small>
      {row.locked ? (
        <small>The managed layer locks this row.</small>
      ) : (
        <footer>
          {Object.keys(edits).length > 0 && (
            <Action class="primary" act={() => change({ set: edits })}>
              Save
            </Action>
          )}
          <Action act={() => change({ disabled: !row.disabled })}>
            {row.disabled ? "Enable" : "Disable"}
          </Action>
        </footer>
      )}
    </div>
  );
}

export function Rows(): VNode {
  const { value, error } = useLoaded(() => run<{ rows: Row[] }>("plugin list"), [changes.value]);
  const dots: Record<string, string> = { running: "done", failed: "failed" };

  return (
    <div>
      {error}
      {value?.rows.map((row) => {
        const head = (
          <>
            <span class={`dot ${dots[row.state] ?? ""}`} />
            <b>{row.id}</b>
            <span>{row.plugin?.summary}</span>
            <small>{row.locked ? "locked" : row.state}</small>
          </>
        );
        return <Fold key={row.id} head={head} body={() => <Details row={row} />} />;
      })}
    </div>
  );
}
