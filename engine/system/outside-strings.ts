/** The matches in JSON that are no part of a string. A pattern for whole strings would overflow on one with millions of escapes. */
export function* outsideStrings(text: string, pattern: RegExp, from = 0): Generator<RegExpExecArray> {
  const token = new RegExp(`"|${pattern.source}`, "g");
  token.lastIndex = from;
  for (let found = token.exec(text); found; found = token.exec(text)) {
    if (found[0] === '"') token.lastIndex = stringEnd(text, found.index);
    else yield found;
  }
}

function stringEnd(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let slashes = 0;
    while (text[at - 1 - slashes] === "\\") slashes++;
    if (slashes % 2 === 0) return at + 1;
  }
  return text.length;
}
