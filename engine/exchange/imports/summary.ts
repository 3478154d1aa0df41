// The `campaign_summary.json` that the Python project's AI-HPC campaign writes.
import { hash } from "node:crypto";
import fs from "node:fs";
import { z } from "zod";
import { now } from "../../system/clock.ts";
import { InputError } from "../../system/input-error.ts";
import { journalPath } from "../../store/journal/journal-file.ts";
import { createRunDir } from "../../store/runs/workspace.ts";
import { encode } from "../../values/encode.ts";
import { importedId, opening, writeJournal } from "./imported-run.ts";
import { complaint, plain } from "./signals.ts";

/** Times, and what the agents say in their own words. */
const MAY_DIFFER = [
  "integration",
  ...["started", "finished", "duration"].map((key) => `execution.events[*].${key}`),
  ...["rationale", "interpretation", "reason"].map((key) => `agents.decisions.**.${key}`),
];

const figure = z.custom<number | null>(
  (value) => typeof value === "number" || value === null,
  "must be a number",
);
const Summary = z.object({
  stop_reason: z.string(),
  cycles: z.int(),
  simulations: z.int(),
  best_x: figure,
  best_value: figure,
  uncertainty: figure,
  execution: z
    .object({ events: z.array(z.object({ started: z.number(), finished: z.number() })) })
    .optional(),
});

/** Checks it, and gives the function that makes it a run whose result it is. */
export function readSummary(
  document: unknown,
  name: string,
): (workspace: string) => { id: string; added: number } {
  const { data, error } = Summary.safeParse(document);
  if (error) throw new InputError(`${name}: ${complaint("the campaign summary", error)}.`);
  const value = encode(document, { label: "summary" });
  const content = JSON.stringify(plain(document));
  const id = importedId(content);
  const events = data.execution?.events ?? [];
  const first = events.reduce((least, { started }) => Math.min(least, started), Infinity);
  const seconds = events.reduce((most, { finished }) => Math.max(most, finished - first), 0);
  return (workspace) => {
    const dir = createRunDir(workspace, id);
    if (fs.existsSync(journalPath(dir))) return { id, added: 0 };
    // A summary has no date, so the run ends as it is imported.
    const end = now();
    const traceId = hash("sha256", content).slice(0, 32);
    const at = Math.max(0, end - seconds * 1000);
    writeJournal(dir, [
      ...opening(
        { id, traceId, campaign: "ai-hpc-coupling", at, imported: "summary" },
        { ignore: MAY_DIFFER },
      ),
      { t: "finish", at: end, status: "done", value },
    ]);
    return { id, added: 1 };
  };
}
