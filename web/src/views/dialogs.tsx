// Modal dialogs, as promises. One is open at a time.
import { signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { attempt } from "../store";
import { IconButton } from "./parts";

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
  children: ComponentChildren;
}

function close(): void {
  dialog.value = undefined;
}

function Frame({ title, style, near, closed, children }: FrameProps): VNode {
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

function form(title: string, field: VNode | null, action: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const submit = (event: SubmitEvent): void => {
      event.preventDefault();
      resolve(String(new FormData(event.target as HTMLFormElement).get("text") ?? "").trim());
      close();
    };
    const content = (
      <form onSubmit={submit}>
        {field}
        <footer>
          <button type="button" onClick={close} autofocus={!field}>
            Cancel
          </button>
          <button class={field ? "primary" : "danger"}>{action}</button>
        </footer>
      </form>
    );
    show(title, content, { style: "narrow", closed: () => resolve(undefined) });
  });
}

interface PromptOptions {
  value?: string;
  hint?: string;
  action?: string;
  isLong?: boolean;
}

export function prompt(title: string, options: PromptOptions): Promise<string | undefined> {
  const common = { name: "text", defaultValue: options.value, placeholder: options.hint };
  const field = options.isLong ? (
    <textarea {...common} aria-label={title} rows={5} required autofocus />
  ) : (
    <input {...common} aria-label={title} autocomplete="off" required autofocus />
  );
  return form(title, field, options.action ?? "Save");
}

export async function confirm(title: string, action: string, shown?: VNode): Promise<boolean> {
  return (await form(title, shown ?? null, action)) !== undefined;
}

function Chooser({ choices, filters }: { choices: Choice[]; filters: boolean }): VNode {
  const [words, setWords] = useState<string[]>([]);
  const [index, setIndex] = useState(0);
  const shown = choices
    .filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)))
    .slice(0, 50);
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

export function palette(choices: Choice[]): void {
  show("Go to, or do", <Chooser choices={choices} filters />, { style: "narrow palette" });
}
