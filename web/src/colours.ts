// Syntax colours, from highlight.js. This is a bundle of its own, which loads on first use.
import hljs from "highlight.js/lib/common";
import cmake from "highlight.js/lib/languages/cmake";
import dockerfile from "highlight.js/lib/languages/dockerfile";

hljs.registerLanguage("cmake", cmake);
hljs.registerLanguage("dockerfile", dockerfile);
hljs.registerAliases("cmakelists.txt", { languageName: "cmake" });

export interface Piece {
  text: string;
  style?: string;
}

function collect(node: Node, style: string | undefined, lines: Piece[][]): void {
  if (node instanceof Element) {
    for (const child of node.childNodes) collect(child, node.className || style, lines);
    return;
  }
  node.textContent?.split("\n").forEach((text, index) => {
    if (index) lines.push([]);
    lines.at(-1)?.push({ text, style });
  });
}

/** Each line in pieces. `name` is a language's or a file's; one that is unknown gives nothing. */
export function colour(text: string, name: string): Piece[][] | undefined {
  const base = name.toLowerCase().replace(/.*\//, "");
  const language = [base, base.replace(/.*\./, "")].find((each) => hljs.getLanguage(each));
  if (!language) return undefined;
  // The library's markup is read in a document of its own, and only text and classes come out.
  const { value } = hljs.highlight(text, { language, ignoreIllegals: true });
  const lines: Piece[][] = [[]];
  collect(new DOMParser().parseFromString(`<div>${value}`, "text/html").body, undefined, lines);
  return lines;
}
