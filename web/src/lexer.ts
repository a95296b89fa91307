// How a reply's Markdown is read. test/formats/markdown.json has the rules, for every front end.
import { Marked, type Token, type TokenizerAndRendererExtension } from "marked";
import cjkFriendly from "marked-cjk-friendly";

/** The lexer is slow on huge texts, which are rarely Markdown anyway. */
const MOST_CHARACTERS = 200_000;
/** What is surely no emphasis: __init__.py, 2*3*4 and src/*.c. */
const LITERAL = /__\w+?__(?=\.py|\()|(?<=\/)\*(?!\*)|(?<=[a-z\d])\*(?=[a-z\d])/gi;
const FOREIGN_PUNCTUATION = /(?=[^\0-\x7f])\p{P}/u;

const literal: TokenizerAndRendererExtension = {
  name: "literal",
  level: "inline",
  tokenizer(source, before) {
    if (!/^[*_]/.test(source)) return undefined;
    const last = before.at(-1)?.raw.slice(-1) ?? "";
    const found = Object.assign(new RegExp(LITERAL, "yi"), { lastIndex: last.length });
    const raw = found.exec(last + source.slice(0, 200))?.[0];
    return raw ? { type: "escape", raw, text: raw } : undefined;
  },
};

const marked: Marked = new Marked({ breaks: true }, cjkFriendly(), {
  extensions: [literal],
  hooks: { emStrongMask: (source) => source.replace(LITERAL, (found) => "a".repeat(found.length)) },
  tokenizer: {
    del: (source) => (source.startsWith("~~") ? false : undefined),
    url(source) {
      const whole = this.rules.inline.url.exec(source)?.[0] ?? "";
      const end = whole.search(FOREIGN_PUNCTUATION);
      return end > 0 ? this.url(source.slice(0, end)) : false;
    },
  },
});

/** Undefined if the text is to be shown as it is. */
export function lex(text: string): Token[] | undefined {
  try {
    return text.length > MOST_CHARACTERS ? undefined : marked.lexer(text);
  } catch {
    return undefined; // nested too deeply
  }
}

/** The browser compiles each of the lexer's large patterns at its first use, and again at its second. */
export function warmLexer(): void {
  lex("- *a* **b** `c`\n\n*a* **b** `c`");
}

/** The browser knows every entity. In an attribute, it takes only whole ones. */
export function decode(text: string): string {
  return text.replace(/&#?\w+;/g, (entity) => {
    const parsed = new DOMParser().parseFromString(`<p title="${entity}">`, "text/html");
    return parsed.querySelector("p")?.title ?? entity;
  });
}
