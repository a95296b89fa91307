// Modal dialogs, as promises. One is open at a time.
import { signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { inert } from "../format";
import { attempt, refreshAll, tell } from "../store";
import { keepTyped, useTyped } from "../typed";
import { IconButton } from "./parts";

const MOST_CHOICES = 50;

export interface Choice {
  label: string;
  detail?: string;
  act: () => Promise<unknown> | void;
}

export const dialog = signal<VNode | undefined>(undefined);
let opened = 0;

interface FrameProps {
  title: string;
  style: string;
  near?: DOMRect;
  closed?: () => void;
  /** A control beside the title. */
  extra?: VNode;
  children: ComponentChildren;
}

export function close(): void {
  dialog.value = undefined;
}

function Frame({ title, style, near, closed, extra, children }: FrameProps): VNode {
  const element = useRef<HTMLDialogElement>(null);

  useLayoutEffect(() => {
    const box = element.current as HTMLDialogElement;
    const before = document.activeElement as HTMLElement;
    box.showModal();
    if (near) {
      box.style.left = `${Math.min(near.left, innerWidth - box.offsetWidth - 8)}px`;
      box.style.top = `${Math.min(near.bottom, innerHeight - box.offsetHeight - 8)}px`;
    }
    return () => {
      closed?.();
      box.close();
      before.focus();
    };
  }, []);
  return (
    <dialog
      ref={element}
      class={style}
      aria-label={title}
      onCancel={close}
      onMouseDown={(event) => event.target === element.current && close()}
    >
      {style !== "menu" && (
        <header>
          <h2>{title}</h2>
          {extra}
          <IconButton icon="close" label="Close" onClick={close} />
        </header>
      )}
      {children}
    </dialog>
  );
}

export function show(title: string, content: VNode, options: Partial<FrameProps> = {}): void {
  dialog.value = (
    <Frame key={++opened} title={title} style="wide" {...options}>
      {content}
    </Frame>
  );
}

function Buttons({
  action,
  style,
  isBusy,
}: {
  action: string;
  style: string;
  isBusy?: boolean;
}): VNode {
  return (
    <footer>
      <button type="button" onClick={close} autofocus={style === "danger"}>
        Cancel
      </button>
      <button class={style} disabled={isBusy}>
        {action}
      </button>
    </footer>
  );
}

interface FormProps {
  action: string;
  submit: (fields: Record<string, FormDataEntryValue>) => Promise<unknown>;
  children: ComponentChildren;
}

/** A dialog's form. It closes only once its work is done; a failure shows beside what was typed. */
export function Form({ action, submit, children }: FormProps): VNode {
  const [isBusy, setBusy] = useState(false);
  const [problem, setProblem] = useState("");
  const onSubmit = (event: SubmitEvent): void => {
    const own = dialog.value;
    event.preventDefault();
    setBusy(true);
    submit(Object.fromEntries(new FormData(event.target as HTMLFormElement)))
      .then(() => dialog.value === own && close())
      .catch(({ message }: Error) =>
        dialog.value === own ? setProblem(message) : tell(message, true),
      )
      .finally(() => (setBusy(false), refreshAll()));
  };
  return (
    <form class="fields" onSubmit={onSubmit}>
      {children}
      {problem && (
        <p class="notice error" role="alert">
          {inert(problem)}
        </p>
      )}
      <Buttons action={action} style="primary" isBusy={isBusy} />
    </form>
  );
}

interface PromptProps {
  title: string;
  /** What the text is about. Until it is saved, it comes back with the next prompt about that. */
  about: string;
  save: (text: string) => Promise<unknown>;
  value?: string;
  hint?: string;
  action?: string;
  isLong?: boolean;
}

function Prompt({ title, about, save, value, hint, action = "Save", isLong }: PromptProps): VNode {
  const [text, setText] = useTyped(about, value);
  const field = {
    value: text,
    placeholder: hint,
    "aria-label": title,
    required: true,
    autofocus: true,
    onInput: (event: Event) => setText((event.target as HTMLInputElement).value),
  };
  return (
    <Form action={action} submit={() => save(text.trim()).then(() => keepTyped(about, ""))}>
      {isLong ? <textarea {...field} rows={6} /> : <input {...field} autocomplete="off" />}
    </Form>
  );
}

export function prompt(props: PromptProps): void {
  show(props.title, <Prompt {...props} />, { style: "narrow" });
}

export function confirm(title: string, action: string, shown?: VNode): Promise<boolean> {
  return new Promise((resolve) => {
    const content = (
      <form class="fields" onSubmit={(event) => (event.preventDefault(), resolve(true), close())}>
        {shown}
        <Buttons action={action} style="danger" />
      </form>
    );
    show(title, content, { style: "narrow", closed: () => resolve(false) });
  });
}

function Chooser({ choices, filters }: { choices: Choice[]; filters: boolean }): VNode {
  const [words, setWords] = useState<string[]>([]);
  const [index, setIndex] = useState(0);
  const found = choices.filter(({ label, detail }) =>
    words.every((word) => `${label} ${detail ?? ""}`.toLowerCase().includes(word)),
  );
  const shown = found.slice(0, MOST_CHOICES);
  const pick = (choice: Choice | undefined): void => {
    close();
    attempt(async () => choice?.act());
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setIndex((index + step + shown.length) % shown.length);
    else if (event.key === "Enter" && !event.isComposing) pick(shown[index]);
    else return;
    event.preventDefault();
  };
  const onInput = (text: string): void => {
    setWords(text.toLowerCase().split(" "));
    setIndex(0);
  };

  return (
    <div onKeyDown={onKeyDown}>
      {filters && (
        <input
          aria-label="Filter"
          autofocus
          onInput={(event) => onInput(event.currentTarget.value)}
        />
      )}
      <Options items={shown} index={index} pick={pick} />
      {found.length > shown.length && (
        <small>Type to find {found.length - shown.length} more.</small>
      )}
      {!found.length && <p class="empty">Nothing matches.</p>}
    </div>
  );
}

interface OptionsProps<T> {
  items: T[];
  index: number;
  pick: (item: T) => void;
}

export function Options<T extends { label: string; detail?: string }>(
  props: OptionsProps<T>,
): VNode {
  const reveal = (option: HTMLElement | null): void => option?.scrollIntoView({ block: "nearest" });
  return (
    <div class="options" role="listbox" tabIndex={-1} autofocus>
      {props.items.map((item, index) => (
        <div
          role="option"
          aria-selected={index === props.index}
          ref={index === props.index ? reveal : undefined}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => props.pick(item)}
        >
          <span>{item.label}</span>
          <small>{item.detail}</small>
        </div>
      ))}
    </div>
  );
}

export function menu(event: MouseEvent, choices: Choice[]): void {
  const near = (event.currentTarget as HTMLElement).getBoundingClientRect();
  show("Menu", <Chooser choices={choices} filters={false} />, { style: "menu", near });
}

export function palette(title: string, choices: Choice[]): void {
  show(title, <Chooser choices={choices} filters />, { style: "narrow palette" });
}
