// Where a percent file's cells start. A line that looks like a marker is none inside a string or a diagram.
import { kindOf, type CellSyntax } from "./percent-cell.ts";
import { quoteAfter } from "./python-lines.ts";

/** The number of each cell's first line. */
export function cellStarts(lines: string[], top: number, syntax: CellSyntax): number[] {
  const quoted = quotedLines(lines, syntax);
  const starts: number[] = [];
  let within: "nothing" | "code" | "text" | "empty text" = "nothing";
  for (let position = top; position < lines.length; position++) {
    const line = lines[position] as string;
    if (line.trim() === "" || quoted[position]) continue;
    if (syntax.marker.test(line)) {
      starts.push(position);
      within = kindOf(line) === "code" ? "code" : "empty text";
    } else if (within === "code") continue;
    else if (within !== "nothing" && syntax.isComment(line)) {
      position = fenceEnd(lines, position, syntax);
      within = "text";
    } else if (within === "empty text" && isQuotedText(lines, position, quoted, syntax)) within = "nothing";
    else {
      // Code under a Markdown cell stays code: a save would otherwise comment it out.
      starts.push(position);
      within = "code";
    }
  }
  return starts;
}

/** Which lines start inside a string of Python's. One that is never closed is a slip, and must not swallow cells. */
function quotedLines(lines: string[], syntax: CellSyntax): boolean[] {
  if (syntax.language !== "python") return [];
  let quote = "";
  const quoted = lines.map((line) => {
    const isInside = quote !== "";
    quote = quoteAfter(line, quote);
    return isInside;
  });
  return quote === "" ? quoted : [];
}

function isQuotedText(lines: string[], first: number, quoted: boolean[], syntax: CellSyntax): boolean {
  let end = first + 1;
  while (quoted[end]) end++;
  return syntax.quotedText({ marker: "[md]", lines: lines.slice(first, end) }) !== null;
}

/** The last line of the fenced block that opens here, or else this line. Mermaid's comments in one look like markers. */
function fenceEnd(lines: string[], opening: number, syntax: CellSyntax): number {
  const textOf = (position: number): string =>
    lines[position]?.trim().slice(syntax.comment.length).trim() ?? "";
  const fence = /^(```|~~~)(?=mermaid)/.exec(textOf(opening))?.[0];
  for (let position = opening + 1; fence && syntax.isComment(lines[position] ?? ""); position++)
    if (textOf(position) === fence) return position;
  return opening;
}
