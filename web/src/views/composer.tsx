import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { stop } from "../actions";
import { blocks, isFollowing, isWorking } from "../blocks";
import { attach, changeDraft, draft, giveBack, NO_DRAFT, type } from "../drafts";
import { useLoaded } from "../hooks";
import { asks, attempt, current, isTouch, query, state } from "../store";
import type { Completion } from "../types";
import { AskCard } from "./asks";
import { Controls, Figures, Queue } from "./controls";
import { Options } from "./dialogs";
import { IconButton } from "./parts";
import { submit } from "./submit";

const BUSY_HINT = isTouch ? "Queue a message" : "Enter queues, Ctrl+Enter steers, Esc stops";

/** What could not be sent comes back into the box. */
async function send(steer: boolean): Promise<void> {
  const sent = draft.value;
  if (!sent.text.trim() && !sent.images.length) return;
  changeDraft(current.value, NO_DRAFT);
  isFollowing.value = true;
  void window.Notification?.requestPermission();
  await submit({ ...sent, text: sent.text.trim(), steer }, (session) => giveBack(session, sent));
}

/** The session's messages and `!` commands, each once, in the order of their last use. */
function history(): string[] {
  const all = blocks.value.map(({ kind, text, caller, command }) =>
    kind === "user" ? text : caller === "user" && `!${command}`,
  );
  return all.filter((text, at): text is string => Boolean(text) && all.lastIndexOf(text) === at);
}

/** Returns whether the key was used. Inside a text of several lines, it moves the caret instead. */
function recall(step: number, box: HTMLTextAreaElement): boolean {
  const beyond =
    step < 0 ? box.value.slice(0, box.selectionStart) : box.value.slice(box.selectionEnd);
  const earlier = history();
  const at = box.value ? earlier.indexOf(box.value) : earlier.length;
  if (at < 0 || at + step < 0 || beyond.includes("\n")) return false;
  type(earlier[at + step] ?? "");
  return true;
}

function Images(): VNode {
  const { images } = draft.value;
  return (
    <div class="attached">
      {images.map((image, index) => (
        <button
          class="chip"
          title="Remove"
          onClick={() => changeDraft(current.value, { images: images.toSpliced(index, 1) })}
        >
          <img src={image.url} alt="" /> {image.name} ×
        </button>
      ))}
    </div>
  );
}

function take(files: FileList | null | undefined): void {
  const taken = [...(files ?? [])];
  if (taken.length) attempt(() => attach(taken));
}

function useCompletions(before: string): { replaces: string; items: Completion[] } | undefined {
  const isWanted = /^\/[^\n]*$|(^|\W)@\S*$/.test(before);
  type Found = { replaces: string; items: Completion[] };
  const load = async (): Promise<Found | undefined> =>
    isWanted ? query<Found>("workbench complete", { text: before }) : undefined;
  const found = useLoaded(load, [before]).value;
  const isFresh = isWanted && found?.items.length && before.endsWith(found.replaces);
  return isFresh ? found : undefined;
}

function Box(): VNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const [index, setIndex] = useState(0);
  const [dismissed, dismiss] = useState("");
  const { text } = draft.value;
  const caret = field.current?.value === text ? field.current.selectionStart : text.length;
  const before = text.slice(0, caret);
  const offer = useCompletions(before === dismissed ? "" : before);
  const isRunning = isWorking.value;

  const complete = (item: Completion): void => {
    const start = before.slice(0, before.length - Number(offer?.replaces.length));
    type(start + item.insert + (item.kind === "folder" ? "" : " ") + text.slice(caret));
    setIndex(0);
  };
  const onInput = (typed: string): void => {
    // dshc connects to the model while the rest is typed.
    if (!text) query("workbench typing").catch(() => undefined);
    type(typed);
    setIndex(0);
  };
  const takeKey = ({ key, shiftKey, ctrlKey, metaKey }: KeyboardEvent): boolean => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    const item = offer?.items[index % offer.items.length];
    if (offer && step) setIndex((index + step + offer.items.length) % offer.items.length);
    else if (item && key === "Escape") dismiss(before);
    else if (
      item &&
      (key === "Tab" ||
        (key === "Enter" && item.insert !== offer?.replaces && !before.endsWith(" ")))
    )
      complete(item);
    else if (key === "Enter" && !shiftKey) attempt(() => send(ctrlKey || metaKey));
    else return Boolean(step && recall(step, field.current as HTMLTextAreaElement));
    return true;
  };

  useLayoutEffect(() => {
    const box = field.current as HTMLTextAreaElement;
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight}px`;
  }, [text, isRunning]);
  useLayoutEffect(() => {
    if (!isTouch) field.current?.focus();
  }, [current.value]);

  return (
    <div
      class="box"
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => (event.preventDefault(), take(event.dataTransfer?.files))}
    >
      {offer && <Options items={offer.items} index={index % offer.items.length} pick={complete} />}
      <Images />
      <textarea
        id="message"
        ref={field}
        rows={1}
        value={text}
        aria-label="Message"
        placeholder={isRunning ? BUSY_HINT : "Message the agent"}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={(event) => !event.isComposing && takeKey(event) && event.preventDefault()}
        onPaste={(event) => take(event.clipboardData?.files)}
      />
      <footer>
        <input
          ref={picker}
          type="file"
          accept="image/*"
          multiple
          hidden
          onChange={({ currentTarget }) => (take(currentTarget.files), (currentTarget.value = ""))}
        />
        <IconButton icon="clip" label="Attach an image" onClick={() => picker.current?.click()} />
        <Controls />
        {isRunning && (
          <IconButton class="stop" icon="stop" label="Stop" onClick={() => attempt(stop)} />
        )}
        <IconButton
          class="primary"
          icon="send"
          label="Send"
          onClick={() => attempt(() => send(false))}
        />
      </footer>
    </div>
  );
}

export function Composer(): VNode {
  const id = state.value.session?.id ?? current.value;
  const problem = state.value.models?.problem;
  const [ask, ...more] = asks.value.filter(({ sessionId }) => !sessionId || sessionId === id);
  return (
    <div class="composer column">
      {problem && <p class="notice warning">{problem}</p>}
      <Queue />
      {ask && <AskCard key={ask.id} ask={ask} more={more.length} />}
      <Box key="box" />
      <Figures />
    </div>
  );
}
