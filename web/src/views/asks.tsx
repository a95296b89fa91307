// An approval or a question, in the composer's place.
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { stop } from "../actions";
import { inert } from "../format";
import { request } from "../socket";
import { attempt } from "../store";
import type { Ask, Question } from "../types";
import { Diff } from "./diff";
import { Markdown } from "./markdown";
import { Action, Output } from "./parts";

function answer(ask: Ask, given: object): Promise<unknown> {
  return request("answer", { id: ask.id, answer: given });
}

function Approval({ ask }: { ask: Ask }): VNode {
  const { toolName, reason, preview, choices = [] } = ask.request;
  const args = JSON.parse(ask.request.arguments ?? "{}") as { path?: string };
  const styles: Record<string, string> = { once: "primary", deny: "danger" };

  return (
    <>
      <h2>
        Allow <code>{inert(`${toolName} ${args.path ?? ""}`.trim())}</code>?
      </h2>
      {reason && <p>{inert(reason)}</p>}
      {preview?.kind === "diff" ? (
        <Diff text={preview.text} />
      ) : (
        <Output class="terminal" text={preview?.text ?? JSON.stringify(args, null, 2)} />
      )}
      <footer>
        {choices.map(({ id, label }) => (
          <Action class={styles[id]} act={() => answer(ask, { choice: id, by: "person" })}>
            {inert(label)}
          </Action>
        ))}
        {ask.sessionId && <Action act={stop}>Stop the turn</Action>}
      </footer>
    </>
  );
}

function Questions({ ask }: { ask: Ask }): VNode {
  const [given, setGiven] = useState<object[]>([]);
  const [ticked, setTicked] = useState<string[]>([]);
  const questions = ask.request.questions ?? [];
  const question = questions[given.length] as Question;
  const give = (selected: string[], custom = ""): void => {
    const answers = [...given, { id: question.id, selected, custom }];
    setTicked([]);
    if (answers.length < questions.length) setGiven(answers);
    else attempt(() => answer(ask, { answers }));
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
    give(ticked, String(new FormData(event.target as HTMLFormElement).get("custom")));
  };

  return (
    <form key={question.id} onSubmit={submit}>
      <h2>{question.question}</h2>
      {question.detail && <Markdown text={question.detail} />}
      <footer>
        {question.options?.map(({ label, description }) => (
          <button
            type="button"
            title={description}
            aria-pressed={ticked.includes(label)}
            onClick={() => press(label)}
          >
            {label}
          </button>
        ))}
      </footer>
      <footer>
        <input
          name="custom"
          aria-label="Your own answer"
          placeholder="Your own answer"
          required={!ticked.length}
          autocomplete="off"
        />
        <button class="primary">Answer</button>
        <Action act={() => answer(ask, { cancelled: true })}>Dismiss</Action>
      </footer>
    </form>
  );
}

/** The card takes the focus, and no button does, so that a key meant for a message allows nothing. */
export function AskCard({ ask, more }: { ask: Ask; more: number }): VNode {
  const card = useRef<HTMLElement>(null);

  useEffect(() => {
    if (document.activeElement === document.body) card.current?.focus();
  }, []);
  return (
    <section
      class="ask"
      ref={card}
      tabIndex={-1}
      role="alertdialog"
      aria-label="The agent needs you"
    >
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
