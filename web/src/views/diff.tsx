// A diff as the view lays it out, in colour and with the changed words marked.
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Piece } from "../colours";
import { inert } from "../format";
import { useLoaded } from "../hooks";
import { run } from "../store";
import type { DiffFile, DiffLine } from "../types";
import { coloured, drawPieces, useColours } from "./code";

const FIRST_LINES = 2000;
const STYLES = { " ": "same", "+": "added", "-": "removed", "@": "note", "\\": "note" };

function plain(text: string): string {
  return inert(text.replace(/\r$/, ""));
}

/** Takes `length` characters off the front of `pieces`. */
function take(pieces: Piece[], length: number): Piece[] {
  const taken: Piece[] = [];
  for (let piece; length > 0 && (piece = pieces.shift()); length -= piece.text.length) {
    taken.push({ ...piece, text: piece.text.slice(0, length) });
    if (piece.text.length > length) pieces.unshift({ ...piece, text: piece.text.slice(length) });
  }
  return taken;
}

function marked({ text, parts = [text] }: DiffLine, pieces: Piece[]): ComponentChildren {
  return parts.map((part, index) => {
    const drawn = drawPieces(take(pieces, plain(part).length));
    return index % 2 ? <mark>{drawn}</mark> : drawn;
  });
}

/** Each side of each hunk is coloured as a text of its own, so a comment cannot run on. */
function colourLines({ lines, path }: DiffFile): Map<DiffLine, Piece[]> {
  const hunks: DiffLine[][] = [[]];
  const pieces = new Map<DiffLine, Piece[]>();

  for (const line of lines)
    if (line.sign === "@") hunks.push([]);
    else hunks.at(-1)?.push(line);
  for (const hunk of hunks) {
    for (const side of ["old", "new"] as const) {
      const own = hunk.filter((line) => side in line);
      const painted = coloured(own.map(({ text }) => plain(text)).join("\n"), path);
      own.forEach((line, index) => pieces.set(line, painted[index] ?? []));
    }
  }
  return pieces;
}

function drawLines(file: DiffFile): VNode[] {
  const pieces = colourLines(file);
  return file.lines.map((line) => (
    <div class={STYLES[line.sign]}>
      <i>{line.old}</i>
      <i>{line.new}</i>
      <span>{marked(line, pieces.get(line) ?? [{ text: plain(line.text) }])}</span>
    </div>
  ));
}

function FileDiff({ file, isNamed }: { file: DiffFile; isNamed: boolean }): VNode {
  const [most, setMost] = useState(FIRST_LINES);
  const rest = file.lines.length - most;
  const draw = (): VNode[] => drawLines({ ...file, lines: file.lines.slice(0, most) });
  return (
    <div class="diff" tabIndex={0}>
      {isNamed && <b>{inert(file.path)}</b>}
      {useColours(draw, [file, most])}
      {rest > 0 && <button onClick={() => setMost(Infinity)}>Show the other {rest} lines</button>}
      {file.hiddenLines > 0 && <small>{file.hiddenLines} more lines are not shown.</small>}
    </div>
  );
}

export function Diffs({ files, named }: { files: DiffFile[]; named?: boolean }): VNode {
  return (
    <>
      {files.map((file) => (
        <FileDiff file={file} isNamed={named || files.length > 1} />
      ))}
    </>
  );
}

/** A patch that is no block's. If it cannot be laid out, it shows as it is. */
export function Diff({ text, named }: { text: string; named?: boolean }): VNode {
  const load = (): Promise<{ diff: DiffFile[] }> => run("workbench diff", { patch: text });
  const files = useLoaded(load, [text]).value?.diff;
  return files ? <Diffs files={files} named={named} /> : <pre class="output">{inert(text)}</pre>;
}
