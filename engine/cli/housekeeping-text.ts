import type { Labels } from "../store/projection/labels.ts";
import type { RunRow } from "../store/projection/rows.ts";
import { attemptFolders, ownTaskRoots } from "../flow/scratch-folders.ts";

export function cancelledJobsText(count: number): string {
  return `Cancelled ${count === 1 ? "the job" : `the ${count} jobs`} that it had left with Slurm.`;
}

export function labelsText({ name, tags }: Labels): string {
  return [name, ...tags.map((tag) => `#${tag}`)].filter(Boolean).join(" ");
}

export function hasFolders(dir: string): boolean {
  return ownTaskRoots(dir).some((root) => attemptFolders(root).length > 0);
}

/** A sentence for each run that stays and shows attempts' folders of one of `emptied`, its parent or one before. */
export function forkNotices(
  runs: Pick<RunRow, "id" | "fork">[],
  emptied: string[],
  deleted: string[],
): string[] {
  const parents = new Map(runs.map(({ id, fork }) => [id, fork?.parent]));
  return runs.flatMap(({ id }) => {
    const line = new Set([id]);
    for (const one of line) line.add(parents.get(one) ?? id);
    const source = [...line].slice(1).find((one) => emptied.includes(one));
    if (source === undefined || deleted.includes(id)) return [];
    return `Fork ${id} shows the folders of ${source} for the work that they share, and loses them too. Its results and file values stay.`;
  });
}
