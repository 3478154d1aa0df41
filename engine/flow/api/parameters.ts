// The names of a function's parameters, which head the columns of its arguments. A name that is in doubt is left out.
import fs from "node:fs";
import { userFrame } from "../../values/error-summary.ts";

const NAME = /^[\p{ID_Start}$_][\p{ID_Continue}$]*/u;
const BARE_ARROW = /^(?:async\s+)?([\p{ID_Continue}$]+)\s*=>/u;
const OPENING = /^[\p{ID_Continue}$\s*]*\(/u;
/** A string, a comment, or any one character. */
const TOKEN = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\/\*.*?\*\/|\/\/[^\n]*|./gsu;

/** "" is a parameter that is a pattern. Undefined when none has a name. `site` is the stack of the definition. */
export function parametersOf(fn: (...args: never[]) => unknown, site: string): string[] | undefined {
  const names = declaredNames(Function.prototype.toString.call(fn));
  if (!names.some(Boolean)) return undefined;
  return names.some((name) => /\d$/.test(name)) ? asWritten(names, site) : names;
}

export function declaredNames(source: string): string[] {
  const bare = BARE_ARROW.exec(source)?.[1];
  if (bare !== undefined) return [bare];
  const opening = OPENING.exec(source)?.[0];
  if (opening === undefined) return [];
  const parts = [""];
  let depth = 0;
  for (const [token] of source.slice(opening.length).matchAll(TOKEN)) {
    // A default with a template or a regular expression may hold any bracket.
    if (token === "`" || token === "/" || (depth === 0 && token === ")")) break;
    if ("([{".includes(token)) depth++;
    if (")]}".includes(token)) depth--;
    if (depth === 0 && token === ",") parts.push("");
    else if (!token.startsWith("/")) parts[parts.length - 1] += token;
  }
  return parts.map((part) => NAME.exec(part.trim())?.[0] ?? "");
}

/** The compiler numbers a parameter that hides another name, so that `file` becomes `file2`. */
function asWritten(names: string[], site: string): string[] {
  const file = userFrame(site)?.file;
  if (file === undefined || !fs.existsSync(file)) return names;
  const words = new Set(fs.readFileSync(file, "utf8").match(/[\p{ID_Continue}$]+/gu));
  const written = (name: string): string | undefined =>
    words.has(name) ? name : /\d$/.test(name) ? written(name.slice(0, -1)) : undefined;
  return names.map((name) => written(name) ?? name);
}
