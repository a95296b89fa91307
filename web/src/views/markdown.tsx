// Markdown as elements. No text ever becomes HTML, and no image is fetched.
import type { MarkedToken, Token, Tokens } from "marked";
import { h, type ComponentChildren, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import { decode, lex } from "../lexer";
import { Code } from "./code";
import { Diff } from "./diff";
import { Copy, Output } from "./parts";
import { openFile } from "./viewer";

/** A path, perhaps with a line as in a.c#L3 or a.c:3. */
const FILE = /^(?!\/\/)([^:#?]+)(?:(?:#L?|:)(\d+)[-:\w]*|#.*)?$/;

function unescaped(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

function link(href: string, label: ComponentChildren): ComponentChildren {
  const [, path, line] = FILE.exec(href.replace(/^file:\/\//, "")) ?? [];
  if (/^(https?:|mailto:)/i.test(href)) {
    return (
      <a href={href} title={href} target="_blank" rel="noopener noreferrer">
        {label}
      </a>
    );
  }
  if (!path) return [label, ` (${href})`];
  const open = (event: MouseEvent): void => {
    event.preventDefault();
    openFile(unescaped(path), Number(line) || undefined);
  };
  return (
    <a href="#" title={href} onClick={open}>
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
  const name = lang?.split(/[\s:,]/)[0];
  return (
    <div class="code">
      <header>
        <small>{name}</small>
        <Copy text={text} />
      </header>
      {name === "diff" && /^@@ -\d/m.test(text) ? (
        <Diff text={text} />
      ) : (
        <Code text={text} name={name} />
      )}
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
      return h(
        token.ordered ? "ol" : "ul",
        token.ordered ? { start: token.start } : null,
        all(token.items),
      );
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
      return token.autolink
        ? link(token.href, token.text)
        : link(decode(token.href), all(token.tokens));
    case "image":
      return link(token.href, `[image: ${token.text || token.href}]`);
    case "br":
    case "hr":
      return h(token.type, null);
    case "text":
      return token.tokens ? all(token.tokens) : decode(token.raw);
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

export function Markdown({ text }: { text: string }): VNode {
  const tokens = useMemo(() => lex(text), [text]);
  return (
    <div class="markdown">
      {tokens?.map((token) => <Block token={token} />) ?? <Output text={text} />}
    </div>
  );
}
