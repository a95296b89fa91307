// What the gateway's commands answer. The C headers that each comment names are the reference.

export interface Summary {
  id: string;
  root: string;
  /** The checkout that its worktree belongs to. */
  project?: string;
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
  built_in?: boolean;
  /** Why it cannot be used, such as that its folder has moved. */
  problem?: string;
}

export interface Attachment {
  attachmentId: string;
  name?: string;
}

export interface Tokens {
  inputTokens?: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
  outputTokens?: number;
}

export interface DiffLine {
  sign: " " | "+" | "-" | "@" | "\\";
  text: string;
  old?: number;
  new?: number;
  /** The text in parts, of which every second one has changed. */
  parts?: string[];
}

export interface DiffFile {
  path: string;
  lines: DiffLine[];
  added: number;
  removed: number;
  hiddenLines: number;
}

/** docs/view.md */
export interface Block {
  id: string;
  kind: "user" | "context" | "reply" | "call" | "job" | "changes" | "notice" | "end";
  seq: number;
  time: number;
  turn?: number;
  state?: string;
  text?: string;
  isCut?: boolean;
  isRewound?: boolean;

  images?: Attachment[];
  source?: string;
  level?: string;
  canRetry?: boolean;

  reasoning?: string;
  usage?: Tokens;
  cost?: number;
  costText?: string;

  action?: string;
  resultSeq?: number;
  caller?: string;
  title?: string;
  subject?: string;
  summary?: string;
  path?: string;
  command?: string;
  arguments?: string;
  detail?: string;
  output?: string;
  tail?: string;
  linesAbove?: number;
  exitCode?: number;
  isEscalated?: boolean;
  startedAt?: number;
  durationMs?: number;
  waitMs?: number;
  sessionId?: string;
  diff?: DiffFile[];
  added?: number;
  removed?: number;
}

export interface Page {
  blocks: Block[];
  first: number;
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
  text: string;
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
  cacheWriteTokens: number;
  cost?: number;
  costText?: string;
  cacheBreaks: { seq: number; cause: string }[];
}

export interface Panel {
  id: string;
  title: string;
  items: {
    text: string;
    detail?: string;
    output?: string;
    state?: string;
    sessionId?: string;
    actions?: { label: string; line: string }[];
  }[];
}

export interface MenuItem {
  name: string;
  label: string;
  detail: string;
  isChosen: boolean;
}

/** `workbench state`. A part is missing or null without a session, or without its plugin. */
export interface State {
  session?: Summary;
  running?: boolean;
  queue?: Waiting[];
  stats?: Stats;
  models?: {
    advice?: string;
    /** Why there is no current model. */
    problem?: string;
    current?: { provider: string; model: string; effort: string; stand_in: boolean };
    providers: Provider[];
  };
  permission?: { preset: string; default: string; allowed: string[] };
  setups?: {
    current: string;
    default: string;
    setups: { id: string; name: string; enabled_tools?: string[]; read_only?: boolean }[];
  };
  menus?: Record<"model" | "setup" | "permission", MenuItem[]>;
  usage?: Usage;
  budget?: { maxTokens: number; maxCost: number; message: string };
  plan?: { active: boolean; plan: string | null };
  goal?: { objective: string | null; status: string; note: string };
  panels?: Panel[];
  /** The folder whose files are on show. */
  folder?: string;
}

export interface Completion {
  insert: string;
  label: string;
  detail?: string;
  kind: string;
}
