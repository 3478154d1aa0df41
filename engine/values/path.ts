export type PathPart = string | number;

/** `result.points[3].x`, as a user would type it. */
export function formatPath(root: string, parts: readonly PathPart[]): string {
  const steps = parts.map((part) => {
    if (typeof part === "number") return `[${part}]`;
    return /^[A-Za-z_$][\w$]*$/.test(part) ? `.${part}` : `[${JSON.stringify(part)}]`;
  });
  return `${root}${steps.join("")}`.replace(/^\./, "");
}
