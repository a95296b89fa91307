/** Intl could do this, but its first use takes ten milliseconds of the page's start. */
export function count(number: number): string {
  const index = [999.95, 999.95e3, 999.95e6].filter((limit) => number >= limit).length;
  return `${Number((number / 1000 ** index).toFixed(1))}${["", "K", "M", "B"][index]}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
}

export function age(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 1440) return `${Math.floor(minutes / 60)}h`;
  const year = minutes > 300 * 1440 ? "numeric" : undefined;
  return new Date(time).toLocaleDateString("en", { month: "short", day: "numeric", year });
}

export function lastName(path: string): string {
  return path.split("/").findLast(Boolean) ?? path;
}

/** Controls and bidirectional overrides could make a command read as another. */
export function inert(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, (character) => {
      return `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`;
    });
}

/** Runs `work` at once, and then at most once in `ms`; a last call is never lost. */
export function throttle(ms: number, work: () => Promise<unknown>): () => void {
  let busy = false;
  let wanted = false;
  const run = async (): Promise<void> => {
    wanted = true;
    if (busy) return;
    for (busy = true; wanted; await new Promise((resolve) => setTimeout(resolve, ms))) {
      wanted = false;
      await work().catch(() => undefined);
    }
    busy = false;
  };
  return () => void run();
}
