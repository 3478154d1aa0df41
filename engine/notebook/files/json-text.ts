// Finds and replaces parts of valid JSON as text. Parsing and printing it again would change `1.0`, escapes and layout.
import { outsideStrings } from "../../system/outside-strings.ts";

export interface Span {
  start: number;
  end: number;
}

/** The items of the list, or the members of the object, whose bracket is at `opening`. */
export function partsOf(text: string, opening: number): Span[] {
  const parts: Span[] = [];
  let [from, depth] = [opening + 1, 1];
  for (const { 0: found, index } of outsideStrings(text, /[[\]{},]/, from)) {
    if (found === "[" || found === "{") depth++;
    if (found === "]" || found === "}") depth--;
    if (depth > 1 || (depth === 1 && found !== ",")) continue;
    const part = text.slice(from, index);
    if (part.trim() !== "")
      parts.push({ start: index - part.trimStart().length, end: from + part.trimEnd().length });
    from = index + 1;
    if (depth === 0) break;
  }
  return parts;
}

/** Where the value is of a member that the object has. Of two with one key it is the last, as for `JSON.parse`. */
export function memberOf(object: string, key: string): Span {
  const { value, end } = membersIn(object).findLast((member) => member.key === key) as Member;
  return { start: value, end };
}

/** The object with these members' values replaced by the JSON given, or removed where that is undefined. */
export function withMembers(object: string, changes: Record<string, string | undefined>): string {
  if (Object.keys(changes).length === 0) return object;
  const members = membersIn(object);
  const [first, second] = members as [Member, Member | undefined];
  const comma = second ? object.slice(first.end, second.start) : ", ";
  const colon = /\s*:\s*$/.exec(object.slice(first.start, first.value))?.[0] ?? ": ";
  const written = members.flatMap(({ key, start, value, end }, position) => {
    const content = Object.hasOwn(changes, key) ? changes[key] : object.slice(value, end);
    const next = members[position + 1];
    const gap = next ? object.slice(end, next.start) : comma;
    return content === undefined ? [] : [{ key, text: object.slice(start, value) + content, gap }];
  });
  for (const [key, content] of Object.entries(changes)) {
    if (content === undefined || members.some((member) => member.key === key)) continue;
    // Jupyter sorts its keys.
    const at = written.findLastIndex((member) => member.key < key) + 1;
    written.splice(at, 0, { key, text: JSON.stringify(key) + colon + content, gap: comma });
  }
  const inner = written.map(({ text, gap }, position) => (position < written.length - 1 ? text + gap : text));
  return object.slice(0, first.start) + inner.join("") + object.slice(members.at(-1)?.end);
}

interface Member extends Span {
  key: string;
  /** Where its value starts. */
  value: number;
}

function membersIn(object: string): Member[] {
  return partsOf(object, object.indexOf("{")).map(({ start, end }) => {
    const [lead = "", key = ""] = /^("(?:[^"\\]|\\.)*")\s*:\s*/.exec(object.slice(start, end)) ?? [];
    return { key: JSON.parse(key) as string, start, value: start + lead.length, end };
  });
}
