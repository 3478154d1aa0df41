import fs from "node:fs";
import path from "node:path";
import { z } from "zod";
import { InputError } from "../../system/input-error.ts";
import { readUserJson } from "../../system/user-text.ts";
import { publish } from "../../system/publish.ts";

const Labels = z.object({
  name: z.string().trim().default(""),
  tags: z
    .array(z.string().trim())
    .default([])
    .transform((tags) => [...new Set(tags.filter(Boolean))]),
  note: z.string().default(""),
});

/** What the user has written about a run. It is kept beside the journal, which has one writer. */
export type Labels = z.output<typeof Labels>;

export const NO_LABELS: Labels = Labels.parse({});

const LABELS_FILE = "labels.json";

export function readLabels(runDir: string): Labels {
  const file = path.join(runDir, LABELS_FILE);
  if (!fs.existsSync(file)) return NO_LABELS;
  const { data } = Labels.safeParse(readUserJson(file));
  if (data) return data;
  throw new InputError(`${file} must be { "name": TEXT, "tags": [TEXT], "note": TEXT }. Mend or delete it.`);
}

/** Only the given parts change, so that two windows do not undo each other. */
export function changeLabels(runDir: string, change: Partial<Labels>): void {
  if (!fs.existsSync(runDir)) throw new InputError(`Run ${path.basename(runDir)} is gone.`);
  const labels = Labels.parse({ ...readLabels(runDir), ...change });
  publish(path.join(runDir, LABELS_FILE), `${JSON.stringify(labels, null, 2)}\n`);
}

/** "" for a run that has none. The run table reports a file that cannot be read. */
export function nameOf(runDir: string): string {
  try {
    return readLabels(runDir).name;
  } catch {
    return "";
  }
}
