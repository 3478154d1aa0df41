// `resume` for a run that still has its process: that one is told, and no other is started.
import { parseLimitFlags } from "../loading/limits.ts";
import { ValueStore } from "../store/journal/value-store.ts";
import type { RunRow } from "../store/projection/rows.ts";
import { runEnded } from "../store/runs/catalogue.ts";
import { sendCommand } from "../store/runs/mailbox.ts";
import { liveOwner } from "../store/runs/owner.ts";
import { readRunRow } from "../store/runs/run-record.ts";
import { InputError } from "../system/input-error.ts";
import type { Json } from "../values/inspect.ts";
import { takeLaterFlags } from "./later-flags.ts";
import { jsonOf } from "./run-text.ts";
import { label } from "./typed-settings.ts";

/** False if the run has no process to tell, or the words ask for what only a new one can do. */
export async function steerLive(
  dir: string,
  run: RunRow,
  words: string[],
  answer: Json | undefined,
): Promise<boolean> {
  if (run.status === "paused" && run.finished !== null) await runEnded(dir);
  if (run.finished !== null || !liveOwner(dir)) return false;
  // The campaign is not loaded here, so its recorded settings say which flags are theirs.
  const keys = Object.keys(jsonOf({ values: new ValueStore(dir) }, run.settings) ?? {});
  const [later, others] = takeLaterFlags(words, ["name", "tag", "limit", "notify"], {
    settings: keys.map((key) => ({ key, flag: key.toLowerCase() })),
  });
  if (others.length > 0 || (!run.pause && !later.limit)) return false;
  const limits = Object.entries(parseLimitFlags(later.limit ?? []));
  try {
    if (later.notify)
      throw new InputError(
        `Run ${run.id} still has its process, which keeps the hook that it began with. Leave out --notify, or cancel the run and resume it.`,
      );
    label(dir, later);
    const typed = Object.fromEntries(limits.map(([name, limit]) => [name, String(limit ?? "none")]));
    if (later.limit) await sendCommand(dir, { type: "limits", limits: typed });
    if (answer !== undefined) await sendCommand(dir, { type: "answer", answer });
    else if (run.pause && !(later.limit && /limit|question/.test(run.pause.reason)))
      await sendCommand(dir, { type: "continue" });
    return true;
  } catch (error) {
    // Its process was just leaving it paused.
    const { status, finished } = readRunRow(dir);
    if (status !== "paused" || finished === null) throw error;
    await runEnded(dir);
    return false;
  }
}
