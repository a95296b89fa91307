// The dock: runs allowed programs beside the conversation, without a shell.
import type { VNode } from "preact";
import { blocks } from "../blocks";
import { useLoaded } from "../hooks";
import { attempt, current, query } from "../store";
import { useTyped } from "../typed";
import type { Block } from "../types";
import { Call } from "./calls";
import { Action } from "./parts";
import { submit } from "./submit";

function SessionDock(): VNode {
  const [line, setLine] = useTyped(`dock.${current.value ?? "new"}`);
  const live = blocks.value.filter(({ caller }) => caller === "dock");
  const load = async (): Promise<Block[]> =>
    current.value ? (await query<{ blocks: Block[] }>("workbench dock")).blocks : [];
  const earlier = useLoaded(load, [live.length]).value ?? [];
  const all = new Map([...earlier, ...live].map((block) => [block.id, block]));
  const newestFirst = [...all.values()].sort((one, other) => other.seq - one.seq);
  const onSubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    setLine("");
    attempt(() => submit({ text: line, dock: true }, () => setLine(line)));
  };

  return (
    <>
      <form class="dock" onSubmit={onSubmit}>
        <input
          aria-label="Command"
          placeholder="A program and its arguments"
          autocomplete="off"
          required
          value={line}
          onInput={(event) => setLine(event.currentTarget.value)}
        />
        {newestFirst.some(({ state }) => state === "running") && (
          <Action class="danger" act={() => query("workbench cancel", { dock: true })}>
            Stop
          </Action>
        )}
      </form>
      {newestFirst.map((block) => (
        <Call key={block.id} block={block} />
      ))}
      {!all.size && (
        <p class="empty">
          A program runs here in the sandbox, without a shell, and the model does not see it. If it
          is not yet allowed, you are asked.
        </p>
      )}
    </>
  );
}

export function Dock(): VNode {
  return <SessionDock key={current.value} />;
}
