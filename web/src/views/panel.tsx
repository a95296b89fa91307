// The right side and its tabs.
import type { VNode } from "preact";
import { remembered } from "../store";
import { Changes } from "./changes";
import { Dock } from "./dock";
import { Files } from "./files";
import { Tabs } from "./parts";
import { Task } from "./task";
import { Worktrees } from "./worktrees";

const VIEWS = { Task, Changes, Files, Run: Dock, Worktrees };
type Name = keyof typeof VIEWS;
const tab = remembered<Name>("panel", "Task");

export function Panel(): VNode {
  const View: (props: object) => VNode = VIEWS[tab.value];
  return (
    <aside class="panel" aria-label="Context">
      <Tabs names={Object.keys(VIEWS) as Name[]} chosen={tab} />
      <div class="list" role="tabpanel">
        <View />
      </div>
    </aside>
  );
}
