// IPython's additions to Python, which a script holds as comments so that it stays Python. The rules are Jupytext's.

/** Which lines are held as comments. */
export type Magics = "none" | "marked" | "all";

/** Each also matches the line behind any number of comment signs, so that a magic that was a comment stays one. */
const MARKED = [
  /^\s*(# ?)*%{1,3}[a-z](?!.*#\s*noescape)/i,
  /^\s*((# ?)+\s*)?[!?]\s*[a-z.~$\\/{}]/i,
  /^(# ?)*\s*[a-z_][\w$]*\s*=\s*(%{1,3}|!)[a-z]/i,
];
/** A comment such as `# rm the old results` reads as one of these, so they count only where Jupytext wrote the file. */
const UNMARKED = [
  /^(# ?)*(cat|cd|cp|mv|rm|rmdir|mkdir|copy|ddir|echo|ls|ldir|ren)($|\s$|\s[^=,])/,
  /^\s*(# )*\S*\?\s*$/,
];

export function commentMagics(lines: string[], magics: Magics): string[] {
  return mapMagics(lines, magics, (line, continued) => line.replace(continued ? /^/ : /^\s*/, "$&# "));
}

export function uncommentMagics(lines: string[], magics: Magics): string[] {
  return mapMagics(lines, magics, (line) => line.replace(/^(\s*)# ?/, "$1"));
}

function mapMagics(
  lines: string[],
  magics: Magics,
  change: (line: string, continued: boolean) => string,
): string[] {
  const patterns = { none: [], marked: MARKED, all: [...MARKED, ...UNMARKED] }[magics];
  let quote = "";
  let continued = false;
  return lines.map((line) => {
    if (quote === "" && (continued || patterns.some((pattern) => pattern.test(line)))) {
      const changed = change(line, continued);
      continued = /\\\s*$/.test(line);
      return changed;
    }
    quote = quoteAfter(line, quote);
    return line;
  });
}

/** The triple quote that is open at the end of a line, given the one that was at its start. "" is none. */
export function quoteAfter(line: string, before: string): string {
  let quote = before;
  const token = /\\.|#|"""|'''|["']/g;
  for (let found = token.exec(line); found; found = token.exec(line)) {
    const [sign] = found;
    if (quote === "" && sign === "#") break;
    if (quote === "" && !sign.startsWith("\\")) quote = sign;
    else if (quote !== "" && sign.startsWith(quote)) {
      token.lastIndex = found.index + quote.length;
      quote = "";
    }
  }
  return quote.length === 3 ? quote : "";
}
