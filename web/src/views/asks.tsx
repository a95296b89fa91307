// An approval or a question, above the composer.
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { giveBack } from "../drafts";
import { inert } from "../format";
import { listen, request } from "../socket";
import { attempt, current, isTouch } from "../store";
import { keepTyped, readTyped, useTyped } from "../typed";
import type { Ask, Question } from "../types";
import { Diff } from "./diff";
import { Markdown } from "./markdown";
import { Action, Output } from "./parts";

/** As DSH_ASK_GRACE_MS in dsh/approvals.h. */
const GRACE_MS = 500;
/** A longer label would push the other answers out of view. */
const MOST_LABEL = 70;

/** Its controls are off at first, as a click that was on its way was meant for something else. */
function AfterGrace({ children }: { children: ComponentChildren }): VNode {
  const [isReady, setReady] = useState(false);

  useEffect(() => {
    const timer = setTimeout(() => setReady(true), GRACE_MS);
    return () => clearTimeout(timer);
  }, []);
  return <fieldset disabled={!isReady}>{children}</fieldset>;
}

/** `said` is what was typed, if the answer carries it. */
async function answer(ask: Ask, given: object, said = ""): Promise<void> {
  if (said) keepTyped(ask.id, "");
  await request("answer", { id: ask.id, answer: given }).catch((error: Error) => {
    if (said) keepTyped(ask.id, said);
    throw error;
  });
}

// An ask can end without its typed answer, as when the turn is stopped. That goes to the message box.
for (const kind of ["approval-resolved", "question-resolved"]) {
  listen(kind, ({ rpcId, sessionId }: { rpcId: string; sessionId?: string }) => {
    const text = readTyped(rpcId);
    keepTyped(rpcId, "");
    if (text) giveBack(sessionId || current.value, { text });
  });
}

function Approval({ ask }: { ask: Ask }): VNode {
  const { toolName, reason, preview, choices = [] } = ask.request;
  const args = JSON.parse(ask.request.arguments ?? "{}") as { path?: string };
  const styles: Record<string, string> = { once: "primary", deny: "danger" };
  const [why, setWhy] = useTyped(ask.id);
  const choose = (choice: string): Promise<unknown> =>
    answer(ask, { choice, by: "person", reason: why }, choice === "deny" ? why : "");
  const lasting = choices.filter(({ id }) => !styles[id]);
  const button = ({ id, label }: (typeof choices)[number]): VNode => (
    <Action class={styles[id]} act={() => choose(id)}>
      {inert(label.length > MOST_LABEL ? `${label.slice(0, MOST_LABEL)}… (in full above)` : label)}
    </Action>
  );

  return (
    <>
      <div class="asked" tabIndex={0}>
        <h2>
          Allow <code>{inert(`${toolName} ${args.path ?? ""}`.trim())}</code>?
        </h2>
        {reason && <p>{inert(reason)}</p>}
        {preview?.kind === "diff" ? (
          <Diff text={preview.text} />
        ) : (
          <Output class="terminal" text={preview?.text ?? JSON.stringify(args, null, 2)} />
        )}
        {lasting.map(({ label }) => label.length > MOST_LABEL && <small>{inert(label)}</small>)}
      </div>
      <AfterGrace>
        <footer>
          {choices.filter(({ id }) => styles[id]).map(button)}
          <input
            aria-label="Reason for a denial"
            placeholder="Reason to deny"
            autocomplete="off"
            value={why}
            onInput={(event) => setWhy(event.currentTarget.value)}
            onKeyDown={({ key, isComposing }) =>
              key === "Enter" && !isComposing && why && attempt(() => choose("deny"))
            }
          />
        </footer>
        {lasting.length > 0 && <footer class="lasting">{lasting.map(button)}</footer>}
      </AfterGrace>
    </>
  );
}

function Questions({ ask }: { ask: Ask }): VNode {
  const [given, setGiven] = useState<object[]>([]);
  const [ticked, setTicked] = useState<string[]>([]);
  const [own, setOwn] = useTyped(ask.id);
  const questions = ask.request.questions ?? [];
  const question = questions[given.length] as Question;
  const give = (selected: string[]): void => {
    const answers = [...given, { id: question.id, selected, custom: own }];
    if (answers.length === questions.length) return attempt(() => answer(ask, { answers }, own));
    setGiven(answers);
    setTicked([]);
    setOwn("");
  };
  const press = (label: string): void => {
    if (!question.multiSelect) give([label]);
    else
      setTicked(
        ticked.includes(label) ? ticked.filter((each) => each !== label) : [...ticked, label],
      );
  };
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    give(ticked);
  };

  return (
    <form key={given.length} onSubmit={submit}>
      <div class="asked" tabIndex={0}>
        <h2>{inert(question.question)}</h2>
        {question.detail && <Markdown text={inert(question.detail)} />}
      </div>
      <AfterGrace>
        <footer>
          {question.options?.map(({ label, description }) => (
            <button
              type="button"
              aria-pressed={ticked.includes(label)}
              onClick={() => press(label)}
            >
              {inert(label)}
              {description && <small>{inert(description)}</small>}
            </button>
          ))}
        </footer>
        <footer>
          <input
            value={own}
            onInput={(event) => setOwn(event.currentTarget.value)}
            aria-label="Your own answer"
            placeholder="Your own answer"
            required={!ticked.length}
            autocomplete="off"
          />
          <button class="primary">Answer</button>
          <Action act={() => answer(ask, { cancelled: true })}>Dismiss</Action>
        </footer>
      </AfterGrace>
    </form>
  );
}

/** The focus stays with the message, so that a key meant for that answers nothing. */
export function AskCard({ ask, more }: { ask: Ask; more: number }): VNode {
  useEffect(() => {
    if (document.activeElement === document.body && !isTouch)
      document.querySelector<HTMLElement>("#message")?.focus();
  }, []);
  return (
    <section class="ask" role="alertdialog" aria-label="The agent needs you">
      {(ask.subagent || more > 0) && (
        <small>
          {ask.subagent && `From the subagent “${ask.subagent.title}”. `}
          {more > 0 && `${more} more waiting.`}
        </small>
      )}
      {ask.kind === "approval" ? <Approval ask={ask} /> : <Questions ask={ask} />}
    </section>
  );
}
