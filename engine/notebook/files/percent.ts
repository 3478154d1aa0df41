// A script whose cells start at `// %%` or `# %%` lines, as Jupytext, VS Code and Spyder write it.
import { newCell, newNotebook, type Cell, type Language, type Notebook } from "../document/document.ts";
import { cellStarts } from "./cell-starts.ts";
import { CellSyntax, kindOf, markerPattern, trimmed, type CellLines } from "./percent-cell.ts";

const LINE_BREAK = /\r\n|\r|\n/;

export function hasMarker(text: string, language: Language): boolean {
  const marker = markerPattern(language);
  return text.split(LINE_BREAK).some((line) => marker.test(line));
}

export function readPercent(content: string, language: Language): Notebook {
  const mark = content.startsWith("\uFEFF") ? 1 : 0;
  const lines = content.slice(mark).split(LINE_BREAK);
  const offsets = [
    mark,
    ...[...content.matchAll(/\r\n|\r|\n/g)].map(({ 0: eol, index }) => index + eol.length),
  ];
  const top = headerLength(lines, language);
  const syntax = new CellSyntax(language, lines.slice(0, top).join("\n"));
  const starts = cellStarts(lines, top, syntax);
  const spans = starts.map((first, position) => {
    let last = (starts[position + 1] ?? lines.length) - 1;
    while (lines[last]?.trim() === "") last--;
    return {
      start: offsets[first] as number,
      end: (offsets[last] as number) + (lines[last] as string).length,
    };
  });
  const cells = spans.map(({ start, end }, position): Cell => {
    const text = content.slice(start, end);
    const written = cellLines(text, syntax);
    const read = newCell(kindOf(written.marker), syntax.sourceOf(written));
    const next = spans[position + 1];
    return { ...read, stored: { format: language, text, read, gap: next && content.slice(end, next.start) } };
  });
  const notebook = newNotebook(cells, language);
  const head = content.slice(0, spans[0]?.start);
  const tail = content.slice(spans.at(-1)?.end ?? content.length);
  const eol = LINE_BREAK.exec(content)?.[0] ?? "\n";
  return { ...notebook, stored: { format: language, head, tail, eol, metadata: notebook.metadata } };
}

/** What has not changed keeps its bytes. */
export function writePercent({ cells, stored }: Notebook, language: Language): string {
  const { head, tail, eol } = stored?.format === language ? stored : { head: "", tail: "\n", eol: "\n" };
  if (cells.length === 0) return head;
  const syntax = new CellSyntax(language, head);
  const isOneCell = ({ marker, lines }: CellLines): boolean =>
    cellStarts([marker, ...lines], 0, syntax).length === 1;
  const written = cells.map((cell, position) => {
    const kept = cell.stored?.format === language ? cell.stored : undefined;
    const before = kept && cellLines(kept.text, syntax);
    const gap = position === cells.length - 1 ? tail : (kept?.gap ?? eol + eol);
    const isSame = kept?.read.kind === cell.kind && kept.read.source === trimmed(cell.source);
    const { marker, lines } =
      isSame && before ? before : syntax.linesOf(cell.kind, cell.source, isOneCell, before);
    const text = isSame ? kept.text : [marker, ...lines].join(eol);
    if (before?.marker !== "") return text + gap;
    const plain = `${syntax.comment} %%`;
    if (!isSame && marker !== plain) return text + gap;
    const body = isSame ? text : lines.join(eol);
    // With its last marker gone, the file would no longer be listed as a notebook.
    const isLeftAlone = cells.length === 1 && kept?.gap !== undefined;
    return (
      (!isLeftAlone && startsByItself(lines, cells[position - 1], head, syntax) ? body : plain + eol + body) +
      gap
    );
  });
  return head + (/[^\r\n\uFEFF]$/.test(head) ? eol : "") + written.join("");
}

/** Whether code that had no marker would still be read as a cell of its own without one. */
function startsByItself(
  lines: string[],
  previous: Cell | undefined,
  head: string,
  syntax: CellSyntax,
): boolean {
  const [first = ""] = lines;
  if (first.trim() === "") return false;
  if (previous)
    return previous.kind !== "code" && !syntax.isComment(first) && !/^\s*[rR]?("""|''')/.test(first);
  const above = head
    .replace(/^\uFEFF/, "")
    .split(LINE_BREAK)
    .slice(0, -1);
  return headerLength([...above, ...lines], syntax.language) <= above.length;
}

function cellLines(text: string, syntax: CellSyntax): CellLines {
  const lines = text.split(LINE_BREAK);
  return syntax.marker.test(lines[0] ?? "")
    ? { marker: lines.shift() as string, lines }
    : { marker: "", lines };
}

/** The number of lines in a script's `#!` line, Python's line of encoding, and Jupytext's block of metadata. */
function headerLength(lines: string[], language: Language): number {
  const { comment, marker } = new CellSyntax(language, "");
  let length = lines[0]?.startsWith("#!") ? 1 : 0;
  if (
    language === "python" &&
    /^#.*coding[:=]/.test(lines[length] ?? "") &&
    !marker.test(lines[length] ?? "")
  )
    length++;
  const opening = lines.findIndex((line, position) => position >= length && line.trim() !== "");
  if (lines[opening]?.trimEnd() !== `${comment} ---`) return length;
  for (let position = opening + 1; lines[position]?.startsWith(comment); position++) {
    if (marker.test(lines[position] as string)) break;
    if (lines[position]?.trimEnd() === `${comment} ---`) return position + 1;
  }
  return length;
}
