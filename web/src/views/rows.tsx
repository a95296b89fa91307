// The plugin rows: their state, and each value in force with its source.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useLoaded } from "../hooks";
import { attempt, changes, run, tell } from "../store";
import { heldText } from "../typed";
import { Action, Fold } from "./parts";

/** `config rows` */
interface Setting {
  key: string;
  description: string;
  type: string | null;
  value: unknown;
  source: string | null;
  can_reset: boolean;
  saved?: unknown;
  override?: { source: string; value: string };
}

interface Row {
  id: string;
  state: string;
  disabled: boolean;
  locked: boolean;
  summary: string;
  problem: string | null;
  warning: string | null;
  keys: Setting[];
}

async function change(row: Row, what: object): Promise<void> {
  tell((await run<{ message: string }>("config row", { id: row.id, ...what })).message);
}

/** A value is JSON, but text needs no quotes. Nothing at all unsets the key. */
function parse(typed: string, type: string | null): unknown {
  try {
    return type === "string" && typed ? typed : JSON.parse(typed);
  } catch {
    return typed.trim() || undefined;
  }
}

function shown(value: unknown): string {
  return typeof value === "string" ? value : value === null ? "" : JSON.stringify(value);
}

function Field({ row, setting }: { row: Row; setting: Setting }): VNode {
  const { key, description, type, value, source, can_reset, saved, override } = setting;
  const [typed, setTyped] = heldText(`row ${row.id} ${key}`);
  const save = async (text: string): Promise<void> => {
    await change(row, { key, value: parse(text, type) });
    setTyped(undefined);
  };

  return (
    <form
      class="setting"
      onSubmit={(event) => (
        event.preventDefault(),
        attempt(() => save(typed ?? shown(saved ?? value)))
      )}
    >
      <div>
        <code>{key}</code>
        <small>{description}</small>
      </div>
      <div>
        <footer>
          <input
            aria-label={key}
            disabled={row.locked}
            autocomplete="off"
            placeholder="Not set"
            value={typed ?? shown(saved ?? value)}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
          {typed !== undefined && <button class="primary">Save</button>}
          {can_reset && !row.locked && <Action act={() => save("")}>Reset</Action>}
        </footer>
        <small>
          {source ? `Set by ${source}` : value !== null && "The default"}
          {saved !== undefined && `. Until dshc restarts, it stays ${shown(value) || "unset"}.`}
        </small>
        {override && (
          <p class="notice warning">
            {override.source} wins over this, so {override.value} is in force.
          </p>
        )}
      </div>
    </form>
  );
}

function Switch({ row }: { row: Row }): VNode {
  const [isAsking, setAsking] = useState(false);
  const flip = async (): Promise<void> => {
    if (!row.disabled && row.warning && !isAsking) return setAsking(true);
    setAsking(false);
    await change(row, { disabled: !row.disabled, confirm: true });
  };
  if (row.locked) return <small>The managed layer locks this row.</small>;
  return isAsking ? (
    <div class="notice warning" role="alert">
      <span>{row.warning}</span>
      <button onClick={() => setAsking(false)}>Keep it</button>
      <Action act={flip}>Disable it anyway</Action>
    </div>
  ) : (
    <footer>
      <Action act={flip}>{row.disabled ? "Enable" : "Disable"}</Action>
    </footer>
  );
}

function RowFold({ row }: { row: Row }): VNode {
  const dots: Record<string, string> = { running: "done", failed: "failed" };
  const head = (
    <>
      <span class={`dot ${dots[row.state] ?? ""}`} />
      <b>{row.id}</b>
      <span>{row.summary}</span>
      <small>{row.locked ? "locked" : row.state}</small>
    </>
  );
  const body = (): VNode => (
    <div class="fields">
      {row.problem && <p class="notice error">{row.problem}</p>}
      {row.keys.map((setting) => (
        <Field key={setting.key} row={row} setting={setting} />
      ))}
      <Switch row={row} />
    </div>
  );
  return <Fold head={head} body={body} />;
}

export function Rows(): VNode {
  const { value, error } = useLoaded(() => run<{ rows: Row[] }>("config rows"), [changes.value]);
  return (
    <div>
      {error && <p class="notice error">{error}</p>}
      {value?.rows.map((row) => (
        <RowFold key={row.id} row={row} />
      ))}
    </div>
  );
}
