// What a person has typed and not yet sent. It outlives a dialog, a change of session and a reload.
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
