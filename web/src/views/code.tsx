// Source code, in colour once the colours have loaded.
import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { colour, Piece } from "../colours";
import { inert } from "../format";

/** Beyond this, colouring would hold the page up. */
const MOST_CHARACTERS = 140_000;

const library = signal<{ colour: typeof colour } | undefined>(undefined);
let loading: Promise<unknown> | undefined;

/** The lines of a text that is inert, each in pieces. */
export function coloured(text: string, name: string | undefined): Piece[][] {
  const isWanted = name && text.length <= MOST_CHARACTERS;
  if (isWanted)
    loading ??= import("/colours.js").then(
      (loaded) => (library.value = loaded),
      () => (loading = undefined),
    );
  return (
    (isWanted && library.value?.colour(text, name)) ||
    text.split("\n").map((line) => [{ text: line }])
  );
}

/** Works `paint` out again when the inputs change, and when the colours arrive. */
export function useColours<T>(paint: () => T, inputs: unknown[]): T {
  return useMemo(paint, [...inputs, library.value]);
}

export function drawPieces(pieces: Piece[]): (VNode | string)[] {
  return pieces.map(({ text, style }) => (style ? <span class={style}>{text}</span> : text));
}

export function Code({ text, name }: { text: string; name?: string }): VNode {
  const lines = useColours(() => coloured(inert(text), name), [text, name]);
  return (
    <pre class="output" tabIndex={0}>
      {lines.map((line, index) => [index ? "\n" : "", drawPieces(line)])}
    </pre>
  );
}

interface ListingProps {
  text: string;
  name?: string;
  /** The number of the first line, and of one to show. */
  from?: number;
  marked?: number;
}

function reveal(line: HTMLElement | null): void {
  requestAnimationFrame(() => line?.scrollIntoView({ block: "center" }));
}

export function Listing({ text, name, from = 1, marked }: ListingProps): VNode {
  const paint = (): VNode[] =>
    coloured(inert(text).replace(/\n$/, ""), name).map((line, index) => (
      <div
        aria-current={from + index === marked}
        ref={from + index === marked ? reveal : undefined}
      >
        <i>{from + index}</i>
        <span>{drawPieces(line)}</span>
      </div>
    ));
  return <div class="listing">{useColours(paint, [text, name, from, marked])}</div>;
}
