import { diff } from "../values/diff.ts";
import { unshare, type Encoded } from "../values/encoded.ts";
import { formatPath, type PathPart } from "../values/path.ts";
import { childrenOf, isContainer, shapeOf } from "../values/shape.ts";
import type { Call, Fingerprint } from "../flow/call.ts";
import { configDifferences, withoutMessageIds } from "./keys/fingerprint.ts";

const MAX_SHOWN = 3;

/** How a call's arguments differ from the recorded ones, each by its path. */
export function argumentDifferences(args: Encoded, fingerprint: Fingerprint | undefined, call: Call): string {
  const root = call.kind === "cycle" ? "input" : "arguments";
  const plain = (value: Encoded): Encoded =>
    unshare(call.kind === "cycle" ? withoutMessageIds(value) : value);
  const [before, after] = [plain(args), plain(call.args)];
  const found = configDifferences(fingerprint, call.fingerprint).map((path) => `${path} differs`);
  for (const { path, left, right } of diff(before, after)) {
    if (found.length > MAX_SHOWN) break;
    found.push(`${formatPath(root, path)} was ${left ?? "absent"}, and is now ${right ?? "absent"}`);
  }
  const reordered = found.length === 0 ? firstReordering(before, after, []) : undefined;
  if (reordered) {
    const [path, was, is] = reordered;
    return `the keys of ${formatPath(root, path)} were in the order ${was}, and are now in the order ${is}`;
  }
  return listed(found, "; ") || "an earlier resume went on with it under other ones";
}

export function listed(items: string[], separator = ", "): string {
  return [...items.slice(0, MAX_SHOWN), ...(items.length > MAX_SHOWN ? ["…"] : [])].join(separator);
}

/** For two values of equal content. */
function firstReordering(
  left: Encoded,
  right: Encoded,
  path: PathPart[],
): [PathPart[], string, string] | undefined {
  const [a, b] = [shapeOf(left), shapeOf(right)];
  if (!isContainer(a)) return undefined;
  const [was, is] = [childrenOf(a), childrenOf(b)];
  const moved = was.findIndex(([key], index) => key !== is[index]?.[0]);
  const keys = (children: typeof was): string => listed(children.slice(moved).map(([key]) => String(key)));
  if (moved !== -1) return [path, keys(was), keys(is)];
  for (const [index, [key, child]] of was.entries()) {
    const found = firstReordering(child, is[index]?.[1] ?? null, [...path, key]);
    if (found) return found;
  }
  return undefined;
}
