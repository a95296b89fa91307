// The workspace's folders, as a tree.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { inert } from "../format";
import { useLoaded } from "../hooks";
import { changes, query, root } from "../store";
import { Fold } from "./parts";
import { openFile } from "./viewer";

/** `files list` */
interface Entries {
  entries: { name: string; path: string; folder: boolean }[];
  total: number;
  next?: number;
}

function Folder({ path = "", offset = 0 }: { path?: string; offset?: number }): VNode {
  const load = (): Promise<Entries> => query("files list", { path, offset });
  const { value, error } = useLoaded(load, [changes.value]);
  const [wantsMore, setWantsMore] = useState(false);
  if (!value?.total) return <p class="empty">{value ? "This folder is empty." : error}</p>;

  return (
    <div class="files">
      {value.entries.map(({ name, path, folder }) =>
        folder ? (
          <Fold key={path} head={<span>{inert(name)}</span>} body={() => <Folder path={path} />} />
        ) : (
          <button key={path} class="link" onClick={() => openFile(path)}>
            {inert(name)}
          </button>
        ),
      )}
      {value.next !== undefined &&
        (wantsMore ? (
          <Folder path={path} offset={value.next} />
        ) : (
          <button onClick={() => setWantsMore(true)}>
            Show more ({value.next} of {value.total} are shown)
          </button>
        ))}
    </div>
  );
}

export function Files(): VNode {
  return <Folder key={root.value} />;
}
