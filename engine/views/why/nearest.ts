import type { TaskOrigin } from "../../store/journal/cache-records.ts";
import type { WorkRow } from "../../store/projection/rows.ts";
import { diff } from "../../values/diff.ts";
import type { Encoded } from "../../values/encoded.ts";
import { exactForm } from "../../values/hash.ts";
import { formatPath, type PathPart } from "../../values/path.ts";
import { childrenOf, shapeOf } from "../../values/shape.ts";
import { isKeywords } from "../tasks/fields.ts";

const MAX_DIFFERENCES = 20;
const MAX_NAMED = 6;

interface Call {
  definition?: string;
  version: string | number | null;
  args(): Encoded;
}

export interface PastCall extends Call {
  origin: TaskOrigin;
}

/** The one with the fewest differences, and of those the last. Equal arguments count for most. */
export function nearest(
  call: Call,
  candidates: PastCall[],
  { parameters = [] }: Pick<WorkRow, "parameters">,
): { nearest: TaskOrigin; differences: string[] } | undefined {
  const args = call.args();
  let best: { nearest: TaskOrigin; differences: string[]; distance: number } | undefined;
  for (const other of candidates) {
    const inArguments = argumentDifferences(other.args(), args, parameters);
    const inCode = [
      ...(other.definition === call.definition
        ? []
        : [`the definition: ${other.definition} → ${call.definition}`]),
      ...(other.version === call.version
        ? []
        : [`the version: ${versionText(other)} → ${versionText(call)}`]),
    ];
    const distance = 3 * inArguments.length + inCode.length;
    const named =
      inArguments.length > MAX_NAMED
        ? [...inArguments.slice(0, MAX_NAMED), "and more in the arguments"]
        : inArguments;
    if (distance <= (best?.distance ?? Infinity))
      best = { nearest: other.origin, differences: [...inCode, ...named], distance };
  }
  return best;
}

function versionText({ version }: Call): string {
  return version === null ? "none" : JSON.stringify(version);
}

function argumentDifferences(before: Encoded, after: Encoded, parameters: string[]): string[] {
  const found: string[] = [];
  for (const { path, left, right } of diff(byName(before, parameters), byName(after, parameters))) {
    found.push(`the argument ${argumentName(path)}: ${left ?? "absent"} → ${right ?? "absent"}`);
    if (found.length === MAX_DIFFERENCES) break;
  }
  if (found.length > 0 || exactForm(before).text === exactForm(after).text) return found;
  if (positional(before).length !== positional(after).length)
    return ["an argument is passed by name in one, and by position in the other"];
  const [sortedBefore, sortedAfter] = [before, after].map((args) => exactForm(args, { sortKeys: true }).text);
  return [sortedBefore === sortedAfter ? "the order of keys in the arguments" : "the type of an argument"];
}

function positional(args: Encoded): Encoded[] {
  return childrenOf(shapeOf(args)).flatMap(([, node]) => (isKeywords(node) ? [] : [node]));
}

/** One without a name goes by its position, as in `[0]`. */
function byName(args: Encoded, parameters: string[]): Encoded {
  const entries = childrenOf(shapeOf(args)).flatMap(([, node], position) =>
    isKeywords(node)
      ? childrenOf(shapeOf(node))
      : [[parameters[position] || `[${position}]`, node] as [string, Encoded]],
  );
  return { $: "object", class: "", entries };
}

function argumentName([name, ...rest]: PathPart[]): string {
  return formatPath(String(name), rest);
}
