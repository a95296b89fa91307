// Markdown as elements. No text ever becomes HTML, and no image is fetched.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { h, type ComponentChildren, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import { Diff } from "./diff";
import { Copy, Output } from "./parts";

/** The lexer is slow on huge texts, which are rarely Markdown anyway. */
const MOST_CHARACTERS = 200_000;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0" };

function decode(text: string): string {
  return text.replace(/&(\w+);/g, (whole, name: string) =>
    Object.hasOwn(ENTITIES, name) ? String(ENTITIES[name]) : whole,
  );
}

function link(href: string, label: ComponentChildren): ComponentChildren {
  if (!/^(https?:|mailto:)/i.test(href)) return label;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function table({ header, rows }: Tokens.Table): VNode {
  const row = (cells: Tokens.TableCell[]): VNode => (
    <tr>
      {cells.map((cell) =>
        h(cell.header ? "th" : "td", { style: { textAlign: cell.align } }, all(cell.tokens)),
      )}
    </tr>
  );
  return (
    <table>
      <thead>{row(header)}</thead>
      <tbody>{rows.map(row)}</tbody>
    </table>
  );
}

function code({ text, lang }: Tokens.Code): VNode {
  return (
    <div class="code">
      {lang === "diff" && /^@@ /m.test(text) ? <Diff text={text} /> : <Output text={text} />}
      <Copy text={text} />
    </div>
  );
}

function one(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "heading":
      return h(`h${Math.min(token.depth + 2, 6)}`, null, all(token.tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, all(token.tokens));
    case "list":
      return h(token.ordered ? "ol" : "ul", { start: token.start || undefined }, all(token.items));
    case "list_item":
      return <li>{all(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return table(token);
    case "code":
      return code(token);
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return link(token.href, all(token.tokens));
    case "image":
      return link(token.href, `[image: ${token.text || token.href}]`);
    case "br":
    case "hr":
      return h(token.type, null);
    case "text":
      return token.tokens ? all(token.tokens) : decode(token.text);
    case "escape":
      return token.text;
    case "space":
    case "def":
      return null;
    default:
      return token.raw;
  }
}

function all(tokens: Token[]): ComponentChildren {
  return tokens.map((token) => one(token as MarkedToken));
}

/** While a reply streams, only its last block is drawn again. */
function Block({ token }: { token: Token }): ComponentChildren {
  return useMemo(() => one(token as MarkedToken), [token.raw]);
}

function lex(text: string): Token[] | undefined {
  try {
    return text.length > MOST_CHARACTERS ? undefined : Lexer.lex(text);
  } catch {
    return undefined; // nested too deeply
  }
}

export function Markdown({ text }: { text: string }): VNode {
  const tokens = useMemo(() => lex(text), [text]);
  return (
    <div class="markdown">
      {tokens?.map((token) => <Block token={token} />) ?? <Output text={text} />}
    </div>
  );
}
