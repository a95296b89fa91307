import { useEffect, useState } from "preact/hooks";
import { status } from "./socket";

/** Loads again when `inputs` change or the connection returns, and keeps the last value meanwhile. */
export function useLoaded<T>(
  load: () => Promise<T>,
  inputs: unknown[],
): { value?: T; error?: string } {
  const [outcome, setOutcome] = useState<{ value?: T; error?: string }>({});
  const isOnline = status.value === "online";

  useEffect(() => {
    let wanted = true;
    if (isOnline) {
      load().then(
        (value) => wanted && setOutcome({ value }),
        (error: Error) => wanted && setOutcome({ error: error.message }),
      );
    }
    return () => void (wanted = false);
  }, [...inputs, isOnline]);
  return outcome;
}
