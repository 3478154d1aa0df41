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

/**
 * `current` with the edit that led from `seen` to `change`. A part that `seen` lacks is simply replaced.
 * A run has one name, so of two new ones the later stands, and the other goes into the note.
 */
export function mergeLabels(current: Labels, change: Partial<Labels>, seen: Partial<Labels>): Labels {
  const before = Labels.parse({ ...current, ...seen });
  const after = Labels.parse({ ...before, ...change });
  const kept = current.tags.filter((tag) => after.tags.includes(tag) || !before.tags.includes(tag));
  const added = after.tags.filter((tag) => !before.tags.includes(tag));
  const name = after.name === before.name ? current.name : after.name;
  const note = mergeNotes(current.note, before.note, after.note);
  const displaced = ![name, before.name, ""].includes(current.name);
  return Labels.parse({
    name,
    tags: current.tags.join() === before.tags.join() ? after.tags : [...kept, ...added],
    note: displaced ? joinLines(note, `Also named: ${current.name}`) : note,
  });
}

function mergeNotes(current: string, before: string, after: string): string {
  if (after === before || after === current) return current;
  if (current === before) return after;
  const bothAdded = current.startsWith(before) && after.startsWith(before);
  return joinLines(current, bothAdded ? after.slice(before.length).trimStart() : after);
}

function joinLines(...texts: string[]): string {
  return texts.filter(Boolean).join("\n");
}
