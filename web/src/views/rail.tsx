// The left side: workspaces and their sessions.
import type { VNode } from "preact";
import {
  addSpace,
  damagedSessionChoices,
  damagedSpaceChoices,
  sessionChoices,
  spaceChoices,
} from "../actions";
import { age, lastName } from "../format";
import { status } from "../socket";
import * as store from "../store";
import type { Summary } from "../types";
import { menu, type Choice } from "./dialogs";
import { IconButton } from "./parts";
import { openSettings } from "./settings";

const isFlat = store.remembered("flat", false);
const STATUS = {
  connecting: "Connecting",
  online: "Connected",
  offline: "Offline",
  locked: "Locked",
};

function markOf(id: string): string | undefined {
  if (store.asks.value.some((ask) => ask.sessionId === id)) return "waiting";
  if (store.running.value.includes(id)) return "running";
  return store.unread.value.includes(id) ? "unread" : undefined;
}

function projectOf({ project, root }: Summary): string {
  return project ?? root;
}

function SessionRow({ session, isGrouped }: { session: Summary; isGrouped?: boolean }): VNode {
  const mark = markOf(session.id);
  const open = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    store.go(session.id);
  };
  return (
    <li aria-current={session.id === store.current.value}>
      <a href={`/session/${session.id}`} title={session.title} onClick={open}>
        {mark && <span class={`dot ${mark}`} role="img" aria-label={mark} />}
        <span class="title">{session.title || "New session"}</span>
        <small title={new Date(session.updatedAt ?? 0).toLocaleString()}>
          {age(session.updatedAt ?? 0)}
        </small>
        {!isGrouped && <small class="snippet">{lastName(projectOf(session))}</small>}
        {session.snippet && <small class="snippet">{session.snippet}</small>}
      </a>
      <IconButton
        icon="more"
        label="Session menu"
        onClick={(event) => menu(event, sessionChoices(session))}
      />
    </li>
  );
}

function List({ sessions, isGrouped }: { sessions: Summary[]; isGrouped?: boolean }): VNode {
  return (
    <ul>
      {sessions.map((session) => (
        <SessionRow key={session.id} session={session} isGrouped={isGrouped} />
      ))}
    </ul>
  );
}

function Groups({ sessions }: { sessions: Summary[] }): VNode {
  const spaces = store.spaces.value;
  const named = spaces.map((space) => space.root);
  const project =
    store.project.value && !named.includes(store.project.value) ? [store.project.value] : [];
  const roots = new Set([...project, ...named, ...sessions.map(projectOf)]);

  return (
    <>
      {[...roots].map((root) => {
        const name = spaces.find((space) => space.root === root)?.name ?? lastName(root);
        return (
          <section key={root} aria-label={name}>
            <header>
              <h2 title={root}>{name}</h2>
              <IconButton
                icon="more"
                label="Workspace menu"
                onClick={(event) => menu(event, spaceChoices(root))}
              />
              <IconButton
                icon="add"
                label={`New session in ${name}`}
                onClick={() => store.go(undefined, root)}
              />
            </header>
            <List sessions={sessions.filter((session) => projectOf(session) === root)} isGrouped />
          </section>
        );
      })}
    </>
  );
}

function Fault(props: { name: string; why?: string; choices: Choice[] }): VNode {
  const offer = (event: MouseEvent): void => {
    event.preventDefault();
    menu(event, props.choices);
  };
  return (
    <li>
      <a href="#" title={props.why} onClick={offer}>
        <span class="title damaged">{props.name}</span>
        <small>Repair</small>
        <small class="snippet">{props.why}</small>
      </a>
    </li>
  );
}

/** What cannot be opened stands apart, with its cause and its repairs. */
function Faults(): VNode | null {
  const [spaces, sessions] = [store.damagedSpaces.value, store.damagedSessions.value];
  if (!spaces.length && !sessions.length) return null;
  return (
    <section aria-label="Needs repair">
      <header>
        <h2>Needs repair</h2>
      </header>
      <ul>
        {spaces.map((space) => (
          <Fault name={space.name} why={space.problem} choices={damagedSpaceChoices(space)} />
        ))}
        {sessions.map((session) => (
          <Fault
            name={`Damaged session ${session.id.slice(0, 8)}`}
            why={session.error}
            choices={damagedSessionChoices(session)}
          />
        ))}
      </ul>
    </section>
  );
}

function listMenu(event: MouseEvent): void {
  const { showArchived } = store;
  menu(event, [
    { label: "Add a workspace", act: addSpace },
    {
      label: isFlat.value ? "Group by workspace" : "One flat list",
      act: () => void (isFlat.value = !isFlat.value),
    },
    {
      label: showArchived.value ? "Show current sessions" : "Show archived sessions",
      act: () => void (showArchived.value = !showArchived.value),
    },
  ]);
}

export function Rail(): VNode {
  const sessions = store.sessions.value.filter(
    ({ id, blank, title }) => !blank || title || id === store.current.value,
  );
  const isNarrowed = Boolean(store.search.value.trim()) || store.showArchived.value;
  const onSearch = (text: string): void => {
    store.search.value = text;
    store.refreshSessions();
  };

  return (
    <nav class="rail" aria-label="Sessions">
      <header>
        <button class="new" onClick={() => store.go(undefined)}>
          New session
        </button>
        <IconButton icon="more" label="List menu" onClick={listMenu} />
      </header>
      <input
        type="search"
        aria-label="Search sessions"
        placeholder="Search titles and text"
        value={store.search.value}
        onKeyDown={({ key }) => key === "Escape" && onSearch("")}
        onInput={(event) => onSearch(event.currentTarget.value)}
      />
      <div class="list">
        {store.showArchived.value && <h2>Archived</h2>}
        {isFlat.value || isNarrowed ? <List sessions={sessions} /> : <Groups sessions={sessions} />}
        <Faults />
        {isNarrowed && !sessions.length && <p class="empty">No session matches.</p>}
        {store.hasMoreSessions.value && <p class="empty">Search to find older sessions.</p>}
      </div>
      <footer>
        <button onClick={openSettings}>Settings</button>
        <small role="status">
          <span class={`dot ${status.value === "online" ? "done" : "failed"}`} />{" "}
          {STATUS[status.value]}
        </small>
      </footer>
    </nav>
  );
}
