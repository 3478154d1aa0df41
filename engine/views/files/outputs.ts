// What a run and each piece of its work have left: file values, printed text and folders.
import { outputPath } from "../../flow/output-files.ts";
import type { Stored } from "../../store/journal/value-reader.ts";
import type { RunData, WorkRow } from "../../store/projection/rows.ts";
import { readable } from "../../store/projection/work-values.ts";
import { filesIn } from "../../values/file-paths.ts";
import { formatPath } from "../../values/path.ts";
import type { RunFiles } from "./run-files.ts";

export interface Output {
  path: string;
  /** `given` is a setting, an argument or an agent's state. */
  kind: "result" | "given" | "printed" | "folder";
  /** What the same output of another task is called too, such as `structure` or `stdout`. */
  label: string;
  /** For what was printed, and for a folder. */
  execution: number | null;
}

/** The names in the run's `output`, and those of its attempts' folders. */
export interface Present {
  printed: Set<string>;
  folders: Set<string>;
}

export async function presentFiles(files: RunFiles): Promise<Present> {
  return { printed: new Set(await files.names("output")), folders: await files.attemptsWithFolders() };
}

export function runOutputs(data: RunData, present: Present): Output[] {
  const { status, result, settings } = data.run;
  return [
    ...(status === "done" ? fileValues(data, result, "result", "") : []),
    ...fileValues(data, settings, "given", "settings"),
    ...printedBy(null, 0, present),
  ];
}

export function valueOutputs(data: RunData, { state, result, args, agentState }: WorkRow): Output[] {
  return [
    ...(state === "done" ? fileValues(data, result, "result", "") : []),
    ...fileValues(data, args, "given", "arguments"),
    ...fileValues(data, agentState ?? null, "given", "state"),
  ];
}

export function attemptOutputs({ uid, history, jobs = [] }: WorkRow, present: Present): Output[] {
  // A job that was left with a cluster can have started unseen.
  const executions = new Set([...history, ...jobs].map(({ execution }) => execution));
  return [...executions].flatMap((execution) => {
    const folder: Output = { path: `tasks/${uid}.${execution}`, kind: "folder", label: "folder", execution };
    return [
      ...printedBy(uid, execution, present),
      ...(present.folders.has(`${uid}.${execution}`) ? [folder] : []),
    ];
  });
}

function printedBy(uid: string | null, execution: number, { printed }: Present): Output[] {
  return (["stdout", "stderr"] as const)
    .map((label): Output => ({
      path: outputPath(".", uid, execution, label),
      kind: "printed",
      label,
      execution,
    }))
    .filter(({ path }) => printed.has(path.slice("output/".length)));
}

function fileValues(data: RunData, stored: Stored, kind: "result" | "given", root: string): Output[] {
  if (typeof stored !== "object" || stored === null) return [];
  return filesIn(readable(data, stored)).map(([keys, { path }]) => {
    // A command's outputs are named by their files.
    const named = keys[0] === "outputs" && keys.length > 1 ? String(keys[1]) : formatPath(root, keys);
    const label = kind === "result" ? named.replaceAll(/\[\d+\]/g, "") : named;
    return { path, kind, label: label || "result", execution: null };
  });
}
