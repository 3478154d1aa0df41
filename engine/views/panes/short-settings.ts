import { groupBy } from "../../system/group-by.ts";
import { keysOf, own, type Settings } from "./flat-settings.ts";

const MAX_LENGTH = 28;
/** How far a cut moves, so as not to fall inside a word or a number. */
const MAX_CONTEXT = 10;
const WORD = /[\p{L}\p{N}.\p{Surrogate}]/u;

/** The same settings, each long text by the part that differs. Texts that differ still do. */
export function shortSettings(all: Settings[]): Settings[] {
  const short = new Map(
    keysOf(all).map((key) => {
      const texts = all.map((settings) => own(settings, key)).filter((value) => typeof value === "string");
      return [key, shorten([...new Set(texts)])];
    }),
  );
  return all.map((settings) =>
    Object.fromEntries(
      Object.entries(settings).map(([key, value]) => [
        key,
        typeof value === "string" ? (short.get(key)?.get(value) ?? value) : value,
      ]),
    ),
  );
}

/** `texts` are distinct. */
export function shorten(texts: string[]): Map<string, string> {
  const [first = ""] = texts;
  if (texts.every(({ length }) => length <= MAX_LENGTH)) return new Map(texts.map((text) => [text, text]));
  const shortest = texts.reduce((least, { length }) => Math.min(least, length), Infinity);
  const shared = (room: number, charAt: (text: string, count: number) => string): number => {
    let count = 0;
    while (count < room && texts.every((text) => charAt(text, count) === charAt(first, count))) count++;
    const exact = count;
    while (count > 0 && exact - count < MAX_CONTEXT && WORD.test(charAt(first, count - 1))) count--;
    return count;
  };
  const start = texts.length > 1 ? shared(shortest, (text, count) => text.charAt(count)) : 0;
  const end = texts.length > 1 ? shared(shortest - start, (text, count) => text.at(-1 - count) ?? "") : 0;
  const byHead = groupBy(texts, (text) => text.slice(start, Math.min(start + MAX_LENGTH, text.length - end)));
  const short = new Map<string, string>();
  for (const [head, alike] of byHead) {
    const rest = (text: string): string => text.slice(start + head.length);
    const tails = alike.length > 1 ? shorten(alike.map(rest)) : undefined;
    for (const text of alike)
      short.set(text, `${start > 0 ? "…" : ""}${head}${tails?.get(rest(text)) ?? (rest(text) && "…")}`);
  }
  return short;
}
