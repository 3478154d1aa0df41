// Starts, resumes and forks runs, from outside their threads.
//
// A launch that is refused leaves nothing behind, and changes no run. The calling thread, which may be the host's, is
// never held for long: whatever grows with the size of a run is done on the run's own thread, or a chunk at a time.
import fs from "node:fs";
import path from "node:path";
import { InputError } from "../system/input-error.ts";
import { ValueStore } from "../store/journal/value-store.ts";
import { workspaceOfRun } from "../store/runs/workspace.ts";
import { encode } from "../values/encode.ts";
import { startDetached } from "./detach.ts";
import { confirmFork } from "./confirm-fork.ts";
import type { GivenOptions } from "./given-options.ts";
import type { Plan } from "./plan.ts";
import { PreparedRun, type GivenSettings } from "./prepared-run.ts";
import { lastRecord, loadRunRow } from "./read-run.ts";
import { checkReadyForTurn } from "./send.ts";
import type { LaunchedRun } from "./supervisor.ts";
import type { Printer } from "./thread/printing.ts";
import { unlessAborted } from "../system/unless-aborted.ts";

export type { LaunchedRun };

export interface LaunchOptions extends Pick<Plan, "paused" | "leaveWhenWaiting"> {
  /** In a process of its own, which outlives this one. */
  detach?: boolean | undefined;
  /** Hears what the campaign's own code prints. */
  printed?: Printer | undefined;
  given?: GivenOptions | undefined;
  /** Drops the runs that have not begun. If that is all of them, the call rejects with its reason. */
  signal?: AbortSignal | undefined;
}

/** One run for each entry of `settings`, started together. If any entry is wrong, none is started. */
export function launchRuns(
  workspace: string,
  file: string,
  settings: GivenSettings[],
  options: LaunchOptions & Pick<Plan, "name" | "key"> = {},
): Promise<LaunchedRun[]> {
  const { name, key } = options;
  return launch({ workspace, file: path.resolve(workspace, file), name, key }, settings, options);
}

/** Goes on with a run that has no process, under the same id. `settings` are changes to those it had. */
export async function resumeRun(
  dir: string,
  settings: GivenSettings,
  options: LaunchOptions & Pick<Plan, "answers"> = {},
): Promise<LaunchedRun> {
  const { answers } = options;
  const [run] = await launch(
    { ...(await planOf(dir, "resumed")), resume: dir, answers },
    [settings],
    options,
  );
  return run as LaunchedRun;
}

/** Gives a graph's run the next turn of its conversation. `input` is that turn's, in the form of the run's settings. */
export async function sendTurn(
  dir: string,
  input: GivenSettings,
  options: LaunchOptions = {},
): Promise<LaunchedRun> {
  await checkReadyForTurn(dir, options.signal);
  const plan = { ...(await planOf(dir, "sent a turn")), resume: dir, turn: { send: true, args: {} } };
  const [run] = await launch(plan, [input], options);
  return run as LaunchedRun;
}

/** A new run that shares its parent's past up to a step or a component. `state` replaces keys of the state there. */
export async function forkRun(
  parent: string,
  at: number | string,
  state: Record<string, unknown>,
  settings: GivenSettings,
  options: LaunchOptions & Pick<Plan, "key"> = {},
): Promise<LaunchedRun> {
  const fork = { parent, at, keys: Object.keys(state), state: encode(state, { label: "state" }) };
  const [run] = await launch(
    { ...(await planOf(parent, "forked")), fork, key: options.key },
    [settings],
    options,
  );
  if (fork.keys.length > 0) {
    const notes = await confirmFork(run as LaunchedRun, options.signal);
    // The run has printed them, but only into its own output.
    if (options.detach || !options.printed) for (const note of notes) console.warn(note);
  }
  return run as LaunchedRun;
}

export async function planOf(dir: string, verb: string): Promise<Plan> {
  const { id, file, campaign, provenance, givenLimits, isGraph } = await loadRunRow(dir);
  if (file === null)
    throw new InputError(`Run ${id} was not made from a campaign's file, so it cannot be ${verb}.`);
  const workspace = workspaceOfRun(dir);
  const absolute = path.resolve(workspace, file);
  if (!fs.existsSync(absolute))
    throw new InputError(`Run ${id} was made from ${absolute}, which is gone. Put it back, or a link to it.`);
  const begin = (await lastRecord(dir, ["begin", "settings"]))?.record;
  const values = new ValueStore(dir);
  const earlier = begin && {
    earlierArgs: values.get(begin.args),
    earlierSettings: values.get(begin.settings),
  };
  return {
    workspace,
    file: absolute,
    name: campaign,
    earlierProvenance: provenance,
    earlierLimits: givenLimits,
    turn: isGraph ? { send: false, args: {} } : undefined,
    ...earlier,
  };
}

async function launch(base: Plan, settings: GivenSettings[], options: LaunchOptions): Promise<LaunchedRun[]> {
  const { paused, leaveWhenWaiting, detach, printed, signal, given } = options;
  const plan = { ...base, paused, leaveWhenWaiting };
  const prepared: PreparedRun[] = [];
  const launched: LaunchedRun[] = [];
  const discardRest = (): Promise<unknown> =>
    Promise.all(prepared.slice(launched.length).map((run) => run.discard()));
  try {
    while (prepared.length < settings.length)
      prepared.push(new PreparedRun(plan, detach ? undefined : printed));
    const warnings = await unlessAborted(
      Promise.all(prepared.map((run, index) => run.check(settings[index] ?? {}, given))),
      signal,
    );
    for (const warning of new Set(warnings.flat())) console.warn(warning);
    if (detach) await discardRest();
    // One after the other, so that they are listed in the order in which they were asked for.
    for (const run of prepared) {
      if (signal?.aborted) break;
      launched.push(await (detach ? startDetached({ ...run.plan, earlierArgs: run.args }) : run.start()));
    }
    if (launched.length === 0) signal?.throwIfAborted();
    return launched;
  } catch (error) {
    // The caller never hears of them, so nothing else would stop them.
    await Promise.all(launched.map((run) => run.abandon()));
    throw error;
  } finally {
    await discardRest();
  }
}
