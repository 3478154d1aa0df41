import path from "node:path";

export type OutputStream = "stdout" | "stderr";

/** For each stream of each execution, so that one runaway loop cannot fill the disk under the journal. */
export const MAX_OUTPUT = { bytes: 2 ** 30, text: "1 GiB" } as const;

export function outputFolder(runDir: string): string {
  return path.join(runDir, "output");
}

/**
 * The file that holds what one execution of a task, an action or an agent's start-up printed.
 * It exists only once something was printed. A null uid is the campaign's own code.
 */
export function outputPath(
  runDir: string,
  uid: string | null,
  execution: number,
  stream: OutputStream,
): string {
  return path.join(outputFolder(runDir), uid === null ? `run.${stream}` : `${uid}.${execution}.${stream}`);
}
