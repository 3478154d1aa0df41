import { z } from "zod";
import { InputError } from "../../system/input-error.ts";
import { userJson } from "../../system/user-text.ts";
import type { Files } from "../journal/files.ts";

export const Labels = z.object({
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

export const LABELS_FILE = "labels.json";

export function readLabels(files: Files): Labels {
  const [bytes, file] = [files.read(LABELS_FILE), `${files.dir}/${LABELS_FILE}`];
  if (!bytes) return NO_LABELS;
  const { data } = Labels.safeParse(userJson(bytes, file));
  if (data) return data;
  throw new InputError(`${file} must be { "name": TEXT, "tags": [TEXT], "note": TEXT }. Mend or delete it.`);
}

/** "" for a run that has none. The run table reports a file that cannot be read. */
export function nameOf(files: Files): string {
  try {
    return readLabels(files).name;
  } catch {
    return "";
  }
}
