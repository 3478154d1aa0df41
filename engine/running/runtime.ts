import type { RunRow } from "../store/projection/rows.ts";

/** What to know before this process resumes or forks a run that last ran on another version of Node. */
export function runtimeNotice({ provenance }: Pick<RunRow, "provenance">): string | null {
  const [recorded, own] = [provenance?.versions.node, process.versions.node];
  if (recorded === undefined || recorded === own) return null;
  return `This run last ran on Node ${recorded}, and this is Node ${own}. Numbers such as 10 ** -4 can differ in their last digit, and finished tasks that had them as arguments then run again.`;
}
