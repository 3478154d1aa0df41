import type { PathPart } from "../../values/path.ts";

/**
 * Tests paths against patterns such as `execution.events[*].started`. A pattern covers all that lies under
 * it. `*` stands for one key or index, and `**` for any number of them.
 */
export function ignoring(patterns: readonly string[]): (path: readonly PathPart[]) => boolean {
  const split = patterns.map((pattern) =>
    pattern
      .replaceAll("[]", "[*]")
      .split(/[.[\]]+/)
      .filter(Boolean),
  );
  return (path) => split.some((pattern) => pattern.length > 0 && covers(pattern, path));
}

function covers([head, ...rest]: readonly string[], path: readonly PathPart[]): boolean {
  if (head === undefined) return true;
  if (head === "**") return covers(rest, path) || (path.length > 0 && covers([head, ...rest], path.slice(1)));
  return path.length > 0 && (head === "*" || head === String(path[0])) && covers(rest, path.slice(1));
}
