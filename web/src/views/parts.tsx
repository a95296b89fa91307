// Small pieces that many views use.
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { inert } from "../format";
import { attempt } from "../store";

const ICONS = {
  add: "M12 5v14M5 12h14",
  clip: "M20 11l-8 8a5 5 0 01-7-7l8-8a3.3 3.3 0 015 5l-8 8a1.7 1.7 0 01-3-3l8-7",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 13l5 5 9-11",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  down: "M7 14V4h10l3 8v2h-6l1 5-2 1-6-6zM7 4H4v10h3",
  edit: "M4 20l1-5L16 4l4 4L9 19zM13 7l4 4",
  end: "M12 5v14M6 13l6 6 6-6",
  fork: "M6 3v18M18 3v4c0 6-12 4-12 10",
  menu: "M4 7h16M4 12h16M4 17h16",
  more: "M5 12h.5M12 12h.5M19 12h.5",
  panel: "M4 5h16v14H4zM15 5v14",
  send: "M12 19V5M6 11l6-6 6 6",
  stop: "M7 7h10v10H7z",
  up: "M7 10v10h10l3-8v-2h-6l1-5-2-1-6 6zM7 20H4V10h3",
};

interface IconProps {
  icon: keyof typeof ICONS;
  label: string;
  onClick: (event: MouseEvent) => void;
  class?: string;
}

export function IconButton({ icon, label, onClick, class: extra = "" }: IconProps): VNode {
  return (
    <button
      type="button"
      class={`icon ${extra}`}
      aria-label={label}
      title={label}
      onClick={onClick}
    >
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
}

export function Copy({ text }: { text: string }): VNode {
  const [isCopied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    if (!navigator.clipboard) throw new Error("A browser copies only over HTTPS or on localhost.");
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <IconButton icon={isCopied ? "check" : "copy"} label="Copy" onClick={() => attempt(copy)} />
  );
}

interface ActionProps {
  act: () => Promise<unknown>;
  class?: string;
  children: ComponentChildren;
}

/** A button that cannot be pressed again until its work has ended. */
export function Action({ act, class: style, children }: ActionProps): VNode {
  const [isBusy, setBusy] = useState(false);
  const press = (): void => {
    setBusy(true);
    attempt(() => act().finally(() => setBusy(false)));
  };
  return (
    <button type="button" class={style} disabled={isBusy} onClick={press}>
      {children}
    </button>
  );
}

interface FoldProps {
  head: ComponentChildren;
  /** Drawn only while it is open. */
  body: () => ComponentChildren;
  /** Drawn in its place while it is closed. */
  folded?: ComponentChildren;
  class?: string;
  open?: boolean;
}

export function Fold({ head, body, folded, class: extra = "", open = false }: FoldProps): VNode {
  const [chosen, choose] = useState<boolean>();
  const isOpen = chosen ?? open;
  return (
    <div class={`fold ${extra}`}>
      <button type="button" class="head" aria-expanded={isOpen} onClick={() => choose(!isOpen)}>
        {head}
      </button>
      {(isOpen || folded) && <div class="body">{isOpen ? body() : folded}</div>}
    </div>
  );
}

interface OutputProps {
  text: string;
  class?: string;
  /** A command says at its end how it went, so that is the part to show. */
  fromEnd?: boolean;
}

export function Output({ text, class: extra = "", fromEnd }: OutputProps): VNode {
  const element = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  const onScroll = ({ target }: Event): void => {
    const { scrollHeight, scrollTop, clientHeight } = target as HTMLElement;
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < 8;
  };

  useLayoutEffect(() => {
    if (fromEnd && isAtEnd.current) element.current?.scrollTo(0, element.current.scrollHeight);
  }, [text]);
  return (
    <pre ref={element} class={`output ${extra}`} tabIndex={0} onScroll={onScroll}>
      {inert(text)}
    </pre>
  );
}

export function Counts({ added, removed }: { added?: number; removed?: number }): VNode {
  return (
    <span class="counts">
      {Boolean(added) && <ins>+{added}</ins>} {Boolean(removed) && <del>−{removed}</del>}
    </span>
  );
}

export function Field({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    <label>
      <span>{label}</span>
      {children}
    </label>
  );
}

interface SelectProps {
  label: string;
  value: string | undefined;
  options: [value: string, text: string][];
  pick: (value: string) => Promise<unknown>;
}

export function Select({ label, value, options, pick }: SelectProps): VNode {
  const isListed = options.some(([each]) => each === value);
  return (
    <select
      aria-label={label}
      title={label}
      value={value}
      onChange={({ currentTarget: { value: picked } }) => attempt(() => pick(picked))}
    >
      {!isListed && <option value={value}>{value}</option>}
      {options.map(([each, text]) => (
        <option value={each}>{text}</option>
      ))}
    </select>
  );
}

interface TabsProps<T> {
  names: readonly T[];
  chosen: { value: T };
}

export function Tabs<T extends string>({ names, chosen }: TabsProps<T>): VNode {
  return (
    <div class="tabs" role="tablist">
      {names.map((name) => (
        <button
          role="tab"
          aria-selected={name === chosen.value}
          onClick={() => (chosen.value = name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}
