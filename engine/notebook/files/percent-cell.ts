// One cell of a percent file: its marker, such as `# %% Title [markdown]`, and the lines under that.
import type { CellKind, Language } from "../document/document.ts";
import { commentMagics, uncommentMagics, type Magics } from "./python-lines.ts";

const TAG = /\s*\[(markdown|md|raw)\]/i;
/** Jupytext moves a cell magic that names a language to the marker, and makes the cell's lines comments. */
const LANGUAGE_MAGIC =
  /^%%(R|bash|sh|script|python[23]?|pypy|cython|javascript|js|html|latex|markdown|svg|perl|ruby|sql|julia|matlab|octave|gnuplot)(?: (.*))?$/;
const MAGIC_OPTION = /\s+(language|magic_args)=("(?:[^"\\]|\\["\\/bfnrt]|\\u[\da-f]{4})*")/g;
const QUOTED_TEXT = /^(\s*[rR]?("""|''')\n?)([^]*?)(\n?\2\s*)$/;

export interface CellLines {
  /** "" for code that has none. */
  marker: string;
  lines: string[];
}

export function kindOf(marker: string): CellKind {
  const tag = TAG.exec(marker)?.[1]?.toLowerCase();
  return tag === undefined ? "code" : tag === "raw" ? "raw" : "markdown";
}

export function markerPattern(language: Language): RegExp {
  // More percent signs make one of Spyder's subcells.
  return language === "python" ? /^\s*#\s*%%+(?![^\s[])/ : /^\s*\/\/\s*%%(?![^\s[])/;
}

/** How one file writes its cells. */
export class CellSyntax {
  readonly comment: string;
  readonly marker: RegExp;
  private readonly magics: Magics;

  constructor(
    readonly language: Language,
    header: string,
  ) {
    this.comment = language === "python" ? "#" : "//";
    this.marker = markerPattern(language);
    const isOff = language !== "python" || /comment_magics: false|format_name: hydrogen/.test(header);
    this.magics = isOff ? "none" : /^#\s+jupytext:/m.test(header) ? "all" : "marked";
  }

  isComment(line: string): boolean {
    return line.trimStart().startsWith(this.comment);
  }

  sourceOf(cell: CellLines): string {
    const quoted = this.quotedText(cell);
    const { language, magic_args } = this.magicOf(cell.marker);
    const magic = language === undefined ? [] : [`%%${language}${magic_args ? ` ${magic_args}` : ""}`];
    return trimmed([...magic, ...(quoted ? [quoted[3]] : this.decode(cell))].join("\n"));
  }

  /** Of the lines that the cell had `before`, those that still say the same are kept, and so are the blank ones at its top. */
  linesOf(
    kind: CellKind,
    source: string,
    isOneCell: (cell: CellLines) => boolean,
    before: CellLines = { marker: "", lines: [] },
  ): CellLines {
    const body = trimmed(source);
    const lines = body === "" ? [] : body.split("\n");
    const magic = kind === "code" && this.magics !== "none" ? LANGUAGE_MAGIC.exec(lines[0] ?? "") : null;
    const marker = this.withMagic(this.markerOf(before.marker, kind), magic);
    const wanted = magic ? lines.slice(1) : lines;
    const plain = { marker, lines: this.encode({ marker, lines: wanted }) };
    if (kind !== kindOf(before.marker) || marker !== (before.marker || marker)) return plain;

    const [, open, quote, , close] = this.quotedText(before) ?? [];
    if (quote) {
      const fits =
        !body.includes(quote) && !/["'\\]$/.test(body) && !lines.some((line) => this.marker.test(line));
      return fits ? { marker, lines: `${open}${wanted.join("\n")}${close}`.split("\n") } : plain;
    }
    const said = this.decode(before);
    const filled = (line: string): boolean => line.trim() !== "";
    const [top, bottom] = [Math.max(0, said.findIndex(filled)), said.findLastIndex(filled) + 1];
    const spellings = new Map<string, string[]>();
    for (let position = bottom - 1; position >= top; position--) {
      const list = spellings.get(said[position] as string) ?? [];
      list.push(before.lines[position] as string);
      spellings.set(said[position] as string, list);
    }
    const middle = wanted.map(
      (line, position) => spellings.get(line)?.pop() ?? (plain.lines[position] as string),
    );
    const kept = { marker, lines: [...before.lines.slice(0, top), ...middle, ...before.lines.slice(bottom)] };
    // A line can mean something else in its new place, such as inside a string.
    return this.sourceOf(kept) === body && isOneCell(kept) ? kept : plain;
  }

  /** In Python, what is not code may be one string in triple quotes. */
  quotedText({ marker, lines }: CellLines): RegExpExecArray | null {
    if (this.language !== "python" || !this.isCommentedOut(marker)) return null;
    return QUOTED_TEXT.exec(lines.join("\n"));
  }

  private decode({ marker, lines }: CellLines): string[] {
    const escaped = new RegExp(`^(\\s*${this.comment}\\s*)\\\\(\\\\*%%)`);
    const unescaped = lines.map((line) => line.replace(escaped, "$1$2"));
    if (!this.isCommentedOut(marker)) return uncommentMagics(unescaped, this.magics);
    const sign = new RegExp(`^\\s*(${this.comment} ?|$)`);
    return unescaped.map((line) => line.replace(sign, ""));
  }

  private encode({ marker, lines }: CellLines): string[] {
    const written = this.isCommentedOut(marker)
      ? lines.map((line) => (line === "" ? this.comment : `${this.comment} ${line}`))
      : commentMagics(lines, this.magics);
    // A line of the cell's own that looks like a marker must not split it.
    const word = this.language === "python" ? "(?![a-zA-Z])" : "";
    const markerLike = new RegExp(`^(\\s*${this.comment}\\s*)(\\\\+%%|%%${word})`);
    return written.map((line) => line.replace(markerLike, "$1\\$2"));
  }

  private isCommentedOut(marker: string): boolean {
    if (kindOf(marker) !== "code" || this.magicOf(marker).language !== undefined) return true;
    return this.language === "python" && /"active-ipynb"|\sactive="ipynb"/.test(marker);
  }

  private magicOf(marker: string): { language?: string; magic_args?: string } {
    if (this.language !== "python" || kindOf(marker) !== "code") return {};
    const options = [...marker.matchAll(MAGIC_OPTION)];
    return Object.fromEntries(
      options.map(([, key = "", value = ""]) => [key, JSON.parse(value.replaceAll("\t", " ")) as string]),
    );
  }

  private withMagic(marker: string, magic: RegExpExecArray | null): string {
    const { language, magic_args } = this.magicOf(marker);
    if (language === magic?.[1] && magic_args === magic?.[2]) return marker;
    const args = magic?.[2] ? ` magic_args=${JSON.stringify(magic[2])}` : "";
    return marker.replace(MAGIC_OPTION, "") + (magic ? `${args} language="${magic[1]}"` : "");
  }

  /** The title and the options on the line outlive a change of kind. */
  private markerOf(marker: string, kind: CellKind): string {
    if (marker && kindOf(marker) === kind) return marker;
    const untagged = this.withMagic(marker || `${this.comment} %%`, null).replace(TAG, "");
    return kind === "code" ? untagged : untagged.replace(/(\s+[\w.-]+=.*)?$/, ` [${kind}]$&`);
  }
}

/** Blank lines around a cell's text are not part of it. */
export function trimmed(source: string): string {
  const lines = source.split("\n");
  const filled = (line: string): boolean => line.trim() !== "";
  return lines.slice(Math.max(0, lines.findIndex(filled)), lines.findLastIndex(filled) + 1).join("\n");
}
