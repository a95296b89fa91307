// What the gateway's commands answer. The C headers that each comment names are the reference.

export interface Summary {
  id: string;
  root: string;
  title: string;
  model: string;
  archived: boolean;
  blank: boolean;
  updatedAt?: number;
  parentSession?: string;
  origin?: string;
  snippet?: string;
}

/** A session whose log cannot be opened. */
export interface Damaged {
  id: string;
  error: string;
}

export interface Space {
  id: string;
  name: string;
  root: string;
  /** Why it cannot be used, such as that its folder has moved. */
  problem?: string;
}

export interface Attachment {
  attachmentId: string;
  name?: string;
}

export interface ResultValue {
  path?: string;
  diff?: string;
  added?: number;
  removed?: number;
  exit_code?: number | null;
  session_id?: string;
  target_session_id?: string;
}

/** dsh/transcript.h */
export interface Entry {
  kind: "user" | "context" | "delta" | "assistant" | "call" | "result" | "notice" | "end";
  seq: number;
  time: number;
  text: string;
  reasoning?: string;
  images?: Attachment[];
  source?: string;
  interrupted?: boolean;
  usage?: { outputTokens: number };
  callId?: string;
  name?: string;
  subject?: string;
  arguments?: string;
  failed?: boolean;
  durationMs?: number;
  value?: ResultValue;
  level?: string;
  voids?: boolean;
  reason?: string;
  turn?: number;
}

export interface Page {
  entries: Entry[];
  first: number;
  end: number;
}

export interface Question {
  id: string;
  question: string;
  detail?: string;
  multiSelect?: boolean;
  options?: { label: string; description?: string }[];
}

/** dsh/approvals.h */
export interface Ask {
  id: string;
  kind: "approval" | "question";
  sessionId?: string;
  subagent?: { title: string };
  request: {
    toolName?: string;
    arguments?: string;
    reason?: string;
    preview?: { kind: string; text: string };
    choices?: { id: string; label: string }[];
    questions?: Question[];
  };
}

export interface Waiting {
  id: string;
  placement: "queued" | "steering" | "context";
  message: { content: { type: string; text?: string }[]; source: { kind: string } };
}

export interface Provider {
  id: string;
  ready: boolean;
  problem?: string;
  models: { id: string; efforts: string[] }[];
}

export interface Stats {
  turns: number;
  steps: number;
  contextTokens: number;
  contextWindow: number;
  ttftMs: number;
  ttftSteps: number;
  decodeMs: number;
  decodeTokens: number;
}

export interface Usage {
  requests: number;
  inputTokens: number;
  cacheReadTokens: number;
  outputTokens: number;
  cacheHitRate: number;
  costText?: string;
  cacheBreaks: { seq: number; cause: string }[];
}

/** `workbench state`. A part is missing or null without a session, or without its plugin. */
export interface State {
  session?: Summary;
  running?: boolean;
  inbox?: Waiting[];
  stats?: Stats;
  models?: {
    advice?: string;
    current?: { provider: string; model: string; effort: string; stand_in: boolean };
    providers: Provider[];
  };
  permission?: { preset: string; default: string; allowed: string[] };
  setups?: {
    current: string;
    default: string;
    setups: { id: string; name: string; enabled_tools?: string[]; read_only?: boolean }[];
  };
  usage?: Usage;
  plan?: { active: boolean; plan: string | null };
  goal?: { objective: string | null; status: string; note: string };
  todos?: { content: string; status: string }[];
  jobs?: { job_id: string; status: string; command: string }[];
  subagents?: { sessionId: string; description: string; status: string }[];
}

export interface Completion {
  insert: string;
  label: string;
  detail?: string;
  kind: string;
}
