// One file of the workspace, in a dialog.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { mention } from "../actions";
import { count } from "../format";
import { useLoaded } from "../hooks";
import { query } from "../store";
import { Listing } from "./code";
import { show } from "./dialogs";

/** `files read` */
interface Content {
  size: number;
  text?: string;
  next?: number;
  image?: { media_type: string; data: string };
  note?: string;
}

interface PageProps {
  path: string;
  line?: number;
  offset?: number;
  from?: number;
}

/** A page draws the one after it, once that is asked for or has the line that is wanted. */
function Page({ path, line, offset = 0, from = 1 }: PageProps): VNode {
  const { value, error } = useLoaded(() => query<Content>("files read", { path, offset }), []);
  const [wantsMore, setWantsMore] = useState(false);
  if (!value) return error ? <p class="notice error">{error}</p> : <p class="empty">Loading…</p>;
  const { text = "", next, image, note, size } = value;
  const after = from + text.split("\n").length - 1;

  return (
    <>
      {note && !offset && <p class="notice">{note}</p>}
      {image && <img src={`data:${image.media_type};base64,${image.data}`} alt={path} />}
      {text && <Listing text={text} name={path} from={from} marked={line} />}
      {next !== undefined &&
        (wantsMore || Number(line) >= after ? (
          <Page path={path} line={line} offset={next} from={after} />
        ) : (
          <button onClick={() => setWantsMore(true)}>
            Show more ({count(next)} of {count(size)} bytes are shown)
          </button>
        ))}
    </>
  );
}

export function openFile(path: string, line?: number): void {
  const extra = <button onClick={() => mention(path)}>Mention</button>;
  show(
    path,
    <div class="viewer">
      <Page path={path} line={line} />
    </div>,
    { extra },
  );
}
