// Hands what a person entered to `workbench submit`, and does what the answer says.
import type { VNode } from "preact";
import { download, focusMessage } from "../actions";
import { giveBack, type Picture } from "../drafts";
import { inert } from "../format";
import { adopt, current, go, query, run, state, tell } from "../store";
import type { DiffFile } from "../types";
import { confirm, Form, palette, show } from "./dialogs";
import { Diffs } from "./diff";
import { Output } from "./parts";

interface Entered {
  text: string;
  steer?: boolean;
  dock?: boolean;
  images?: Picture[];
}

/** docs/view.md */
interface Next {
  sent?: boolean;
  open?: string;
  new?: unknown;
  text?: string;
  diff?: DiffFile[];
  compose?: string;
  pick?: { title: string; items: { label: string; detail?: string; line: string }[] };
  confirm?: { title: string; text: string; diff?: DiffFile[]; label: string; line: string };
  secret?: { name: string };
  url?: string;
  file?: string;
}

/** A first message makes its session, which the next one has to wait for. */
let starting: Promise<string | undefined> | undefined;

/** Text of several lines may be a table, so it keeps its columns. */
function Shown({ text = "", diff }: Pick<Next, "text" | "diff">): VNode {
  const isProse = diff?.length || !text.trim().includes("\n");
  return (
    <div class="fields">
      {isProse ? <p class="summary">{inert(text.trim())}</p> : <Output text={text.trimEnd()} />}
      {diff && <Diffs files={diff} named />}
    </div>
  );
}

function askForKey(name: string): void {
  const save = async (fields: object): Promise<void> =>
    tell((await run<{ message: string }>("workbench key", { name, ...fields })).message);
  const form = (
    <Form action="Save" submit={save}>
      <input name="value" type="password" aria-label={name} autocomplete="off" required autofocus />
    </Form>
  );
  show(`The key ${name}`, form, { style: "narrow" });
}

async function obey(next: Next, entered: Entered, session?: string): Promise<void> {
  const { text = "", diff, pick, confirm: question } = next;
  const summary = state.value.session;

  if (next.open && session) go(next.open);
  if (next.new) go(undefined);
  if (!next.sent && entered.images?.length) giveBack(current.value, { images: entered.images });
  if (next.compose) {
    giveBack(next.open ?? session, { text: next.compose });
    focusMessage();
  }
  if (next.url) window.open(next.url, "_blank", "noopener");
  if (summary && next.file?.includes(summary.id)) return download(summary);
  if (diff?.length || text.trim().includes("\n")) show(entered.text, <Shown {...next} />);
  else if (text.trim() || next.file) tell(text.trim() || `Saved ${next.file}`);
  if (next.secret) askForKey(next.secret.name);
  if (pick)
    palette(
      pick.title,
      pick.items.map((item) => ({ ...item, act: () => submit({ text: item.line }) })),
    );
  if (!question || !(await confirm(question.title, question.label, <Shown {...question} />)))
    return;
  await submit({ text: question.line });
  if (entered.dock) await submit(entered); // its program is allowed now
}

async function send(session: string | undefined, entered: Entered): Promise<Next> {
  const images = entered.images?.map(({ name, url }) => ({ name, data: url.split(",")[1] }));
  const next = await query<Next>("workbench submit", { ...entered, images }, session);
  if (next.open && !session) adopt(next.open);
  return next;
}

/** `refused` is told where the text belongs, if it was not taken. */
export async function submit(
  entered: Entered,
  refused?: (session?: string) => void,
): Promise<void> {
  const session = current.value ?? (await starting);
  const sending = send(session, entered);

  if (!session)
    starting = sending
      .then(
        ({ open }) => open,
        () => undefined,
      )
      .finally(() => (starting = undefined));
  const next = await sending.catch((error: Error) => {
    refused?.(session);
    throw error;
  });
  await obey(next, entered, session);
}
