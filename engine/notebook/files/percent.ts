import { newCell, newNotebook, type Cell, type CellKind, type Notebook } from "../document/document.ts";

export const MARKER = /(^|\n)[^\S\n]*\/\/[^\S\n]*%%(?![^\s[])/;
const TAG = /\s*\[(markdown|md|raw)\]/i;
/** Jupytext's block of metadata, and a script's first line. */
const HEADER = /^(#!.*\n+)?(\/\/ ---\n(\/\/(?!\s*%%).*\n)*?\/\/ ---\n+)?/;

export function readPercent(content: string): Notebook {
  const text = content.replace(/\r\n?/g, "\n");
  const header = HEADER.exec(text)?.[0] ?? "";
  const parts: { marker: string; lines: string[] }[] = [{ marker: "", lines: [] }];
  for (const line of text.slice(header.length).split("\n")) {
    const { marker = "", lines = [] } = parts.at(-1) ?? {};
    const unescaped = line.replace(/^(\s*\/\/\s*)\\(\\*%%)/, "$1$2");
    if (MARKER.test(line)) parts.push({ marker: line, lines: [] });
    else if (kindOf(marker) === "code") lines.push(unescaped);
    else if (/^\s*(\/\/|$)/.test(line)) lines.push(unescaped.replace(/^\s*(\/\/ ?)?/, ""));
    // Code under a Markdown cell stays code: a save would otherwise comment it out.
    else parts.push({ marker: "", lines: [line] });
  }
  const cells = parts
    .map(({ marker, lines }) => ({ ...newCell(kindOf(marker), trimmed(lines.join("\n"))), marker }))
    .filter(({ marker, source }) => marker !== "" || source !== "");
  return { ...newNotebook(cells), layout: { header, eol: content.includes("\r\n") ? "\r\n" : "\n" } };
}

export function writePercent({ cells, layout = { header: "", eol: "\n" } }: Notebook): string {
  const written = cells.map((cell, position) => {
    const body = trimmed(cell.source);
    const lines = (body === "" ? [] : body.split("\n"))
      .map((line) => (cell.kind === "code" ? line : line === "" ? "//" : `// ${line}`))
      // A line of the cell's own that looks like a marker must not split it.
      .map((line) => line.replace(/^(\s*\/\/\s*)(\\*%%)/, "$1\\$2"));
    const bare = cell.marker === "" && cell.kind === "code" && position === 0 && cells.length > 1;
    return `${[...(bare && /^(?!#!|\/\/ ---)[^]/.test(body) ? [] : [markerOf(cell)]), ...lines].join("\n")}\n`;
  });
  return (layout.header + written.join("\n")).replaceAll("\n", layout.eol);
}

function kindOf(marker: string): CellKind {
  const tag = TAG.exec(marker)?.[1]?.toLowerCase();
  return tag === undefined ? "code" : tag === "raw" ? "raw" : "markdown";
}

/** The title and the options on the line outlive a change of kind. */
function markerOf({ marker, kind }: Cell): string {
  if (marker && kindOf(marker) === kind) return marker;
  const untagged = (marker || "// %%").replace(TAG, "");
  return kind === "code" ? untagged : untagged.replace(/(\s+[\w.-]+=.*)?$/, ` [${kind}]$&`);
}

/** Blank lines between cells belong to neither. */
function trimmed(source: string): string {
  const lines = source.split("\n");
  const filled = (line: string): boolean => line.trim() !== "";
  return lines.slice(Math.max(0, lines.findIndex(filled)), lines.findLastIndex(filled) + 1).join("\n");
}
