// What a person has typed and not yet sent. It outlives a dialog, a change of session and a reload.
import { signal } from "@preact/signals";
import { useState } from "preact/hooks";

export function readTyped(key: string): string | undefined {
  return localStorage.getItem(`dshc.typed.${key}`) ?? undefined;
}

export function keepTyped(key: string, text: string): void {
  try {
    if (text) localStorage.setItem(`dshc.typed.${key}`, text);
    else localStorage.removeItem(`dshc.typed.${key}`);
  } catch {
    // The browser's store is full. The text is still in its field, so ask before leaving.
    addEventListener("beforeunload", (event) => event.preventDefault(), { once: true });
  }
}

/** A field's text, which is kept under `key` until it is set to "". */
export function useTyped(key: string, usual = ""): [string, (text: string) => void] {
  const [text, setText] = useState(() => readTyped(key) ?? usual);
  return [text, (typed) => (keepTyped(key, typed), setText(typed))];
}

const held = signal<Record<string, string | undefined>>({});

/** The same for a setting, which may be a secret: it outlives its dialog, and is never stored. */
export function heldText(key: string): [string | undefined, (text?: string) => void] {
  return [held.value[key], (text) => (held.value = { ...held.value, [key]: text })];
}

/** The properties of an input whose text is held under `key`. */
export function heldInput(key: string): { value: string; onInput: (event: Event) => void } {
  const [value = "", hold] = heldText(key);
  return { value, onInput: (event) => hold((event.target as HTMLInputElement).value) };
}

export function dropHeld(prefix: string): void {
  const others = Object.entries(held.value).filter(([key]) => !key.startsWith(prefix));
  held.value = Object.fromEntries(others);
}
