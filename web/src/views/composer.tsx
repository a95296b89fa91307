import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { draft, stop } from "../actions";
import { entries } from "../conversation";
import { useLoaded } from "../hooks";
import { request } from "../socket";
import {
  asks,
  attempt,
  current,
  ensureSession,
  lastMade,
  query,
  runInSession,
  state,
  tell,
} from "../store";
import type { Completion } from "../types";
import { AskCard } from "./asks";
import { Controls, Figures, Queue } from "./controls";
import { Options, show } from "./dialogs";
import { IconButton, Output } from "./parts";

const MOST_IMAGE_BYTES = 20 << 20;
/** A path such as /usr/lib starts a message, and not a command. */
const COMMAND = /^\/[a-z0-9_:-]+(\s|$)/;

const images = signal<{ name: string; url: string }[]>([]);
const drafts = new Map<string | undefined, string>();
let drafted = current.peek();

current.subscribe((id) => {
  const goesOn = !drafted && id === lastMade && !drafts.has(id);
  if (goesOn) drafts.delete(drafted);
  drafts.set(goesOn ? id : drafted, draft.peek());
  drafted = id;
  draft.value = drafts.get(id) ?? "";
});

function attach(files: FileList | null | undefined): void {
  for (const file of files ?? []) {
    const reader = new FileReader();
    const room = images.value.reduce((left, { url }) => left - url.length * 0.75, MOST_IMAGE_BYTES);
    reader.onload = () =>
      (images.value = [...images.value, { name: file.name, url: String(reader.result) }]);
    if (file.type.startsWith("image/") && file.size <= room) reader.readAsDataURL(file);
    else tell(`${file.name} is not attached: a message takes 20 MB of images.`, true);
  }
}

async function runLine(line: string): Promise<void> {
  const sessionId = await ensureSession();
  type Answer = { text: string; result?: { prompt?: string | null } };
  const { text, result } = await request<Answer>("call", { line, sessionId });
  draft.value ||= result?.prompt ?? ""; // an undo gives the prompt back
  if (text.trim().includes("\n")) show(line, <Output text={text} />);
  else if (text) tell(text);
}

/** What could not be sent comes back into the box. */
async function submit(steer: boolean): Promise<void> {
  const [text, attached] = [draft.value.trim(), images.value];
  if (!text && !attached.length) return;
  draft.value = "";
  try {
    if (COMMAND.test(text)) return await runLine(text);
    images.value = [];
    void window.Notification?.requestPermission();
    const encoded = attached.map(({ name, url }) => ({ name, data: url.split(",")[1] }));
    await runInSession("workbench send", { text, steer, images: encoded });
    document.querySelector(".transcript")?.scrollTo(0, 0);
  } catch (error) {
    draft.value ||= text;
    images.value = attached;
    throw error;
  }
}

/** Returns whether the key was used. */
function recall(step: number): boolean {
  const earlier = entries.value.filter(({ kind }) => kind === "user").map(({ text }) => text);
  const at = draft.value ? earlier.lastIndexOf(draft.value) : earlier.length;
  if (at < 0 || at + step < 0) return false;
  draft.value = earlier[at + step] ?? "";
  return true;
}

function useCompletions(before: string): { replaces: string; items: Completion[] } | undefined {
  const isWanted = /^\/[^\n]*$|(^|\s)@\S*$/.test(before);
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
  const text = draft.value;
  const caret = field.current?.value === text ? field.current.selectionStart : text.length;
  const before = text.slice(0, caret);
  const offer = useCompletions(before === dismissed ? "" : before);
  const isRunning = state.value.running;

  const complete = (item: Completion): void => {
    const start = before.slice(0, before.length - Number(offer?.replaces.length));
    draft.value = start + item.insert + (item.kind === "folder" ? "" : " ") + text.slice(caret);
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
    else if (key === "Enter" && !shiftKey) attempt(() => submit(ctrlKey || metaKey));
    else return Boolean(step && recall(step));
    return true;
  };

  useLayoutEffect(() => {
    const box = field.current as HTMLTextAreaElement;
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight}px`;
  }, [text]);
  useLayoutEffect(() => {
    if (matchMedia("(pointer: fine)").matches) field.current?.focus();
  }, [current.value]);

  return (
    <div
      class="box"
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => (event.preventDefault(), attach(event.dataTransfer?.files))}
    >
      {offer && <Options items={offer.items} index={index % offer.items.length} pick={complete} />}
      {images.value.map((image) => (
        <button
          class="chip"
          title="Remove"
          onClick={() => (images.value = images.value.filter((each) => each !== image))}
        >
          <img src={image.url} alt="" /> {image.name}
        </button>
      ))}
      <textarea
        id="message"
        ref={field}
        rows={1}
        value={text}
        aria-label="Message"
        placeholder={isRunning ? "Enter queues, Ctrl+Enter steers, Esc stops" : "Message the agent"}
        onInput={(event) => ((draft.value = event.currentTarget.value), setIndex(0))}
        onKeyDown={(event) => !event.isComposing && takeKey(event) && event.preventDefault()}
        onPaste={(event) => attach(event.clipboardData?.files)}
      />
      <footer>
        <input
          ref={picker}
          type="file"
          accept="image/*"
          multiple
          hidden
          onChange={(event) => attach(event.currentTarget.files)}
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
          onClick={() => attempt(() => submit(false))}
        />
      </footer>
    </div>
  );
}

export function Composer(): VNode {
  const id = state.value.session?.id ?? current.value;
  const [ask, ...more] = asks.value.filter(({ sessionId }) => !sessionId || sessionId === id);
  return (
    <div class="composer column">
      <Queue />
      {ask && <AskCard key={ask.id} ask={ask} more={more.length} />}
      <Box key="box" />
      <Figures />
    </div>
  );
}
