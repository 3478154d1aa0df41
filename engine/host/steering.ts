import { setTimeout as sleep } from "node:timers/promises";
import { compareRuns } from "../views/compare/compare-runs.ts";
import type { IndexedRun, Store } from "../store/index/store.ts";
import { runEnded } from "../store/runs/catalogue.ts";
import { sendCommand, type RunCommand } from "../store/runs/mailbox.ts";
import { liveOwner } from "../store/runs/owner.ts";
import { runDir } from "../store/runs/workspace.ts";
import { InputError } from "../system/input-error.ts";
import type { Launcher } from "./launcher.ts";
import type { Commands } from "./protocol.ts";

const LOOK_MS = 15;
const MOVED_ON =
  "The run has gone on since it asked that, so your answer was not used. See what it waits for now.";

/** Takes the window's commands to runs, whichever process owns them. */
export function steering(
  workspace: string,
  index: Store,
  launcher: Launcher,
): Pick<Commands, "control" | "runUntilDifferent"> {
  /** The search for a difference that each run is part of. Any other command to the run ends it. */
  const searches = new Map<string, AbortController>();

  async function send(run: string, command: RunCommand): Promise<void> {
    await index.open(run);
    const dir = runDir(workspace, run);
    try {
      await sendCommand(dir, command);
    } catch (error) {
      // A run that has ended by itself needs no stopping.
      if (liveOwner(dir) || (command.type !== "cancel" && command.type !== "pause")) throw error;
    }
    if (command.type === "cancel") await runEnded(dir);
  }

  /** Waits until the run has ended, or is paused with no task under way that could still differ. */
  async function atRest(id: string, signal: AbortSignal): Promise<IndexedRun> {
    for (; ; await sleep(LOOK_MS)) {
      const data = await index.read(id);
      const { status, tasks, pause } = data.run;
      if (signal.aborted || data.problem !== null) return data;
      if (status !== "running" && (tasks.running === 0 || pause?.reason === "question")) return data;
    }
  }

  return {
    async control(run, command) {
      if (command.type !== "controls") searches.get(run)?.abort();
      if (command.type === "answer" && command.since !== undefined) {
        if ((await index.read(run)).run.pause?.since !== command.since) throw new InputError(MOVED_ON);
      }
      const waits = command.type === "answer" || command.type === "limits";
      if (waits && (await index.read(run)).run.finished !== null) {
        // Its process left at the question, or the limit.
        await runEnded(runDir(workspace, run));
        const request = { settings: {}, detach: false };
        if (command.type === "answer") await launcher.resume(run, request, [command.answer]);
        else await launcher.resume(run, { ...request, limits: command.limits });
      } else {
        await send(run, command);
      }
      await index.read(run);
    },

    async runUntilDifferent(pair, origins) {
      const search = new AbortController();
      for (const run of pair) {
        searches.get(run)?.abort();
        searches.set(run, search);
      }
      await Promise.all(pair.map((run, side) => send(run, { type: "pause", origin: origins[side] })));
      for (let known: number | undefined; ;) {
        const [left, right] = await Promise.all([
          atRest(pair[0], search.signal),
          atRest(pair[1], search.signal),
        ]);
        if (search.signal.aborted) return "stopped";
        const { differences, notes } = compareRuns(left, right);
        const found = differences.length + notes.filter(({ area }) => area === "state").length;
        if (found > (known ?? found)) return "different";
        const held = [left, right].filter(({ run }) => run.pause !== null && run.finished === null);
        if (held.length === 0) return "ended";
        const reasons = [
          "question",
          "failure",
          "limit",
          ...(known === undefined ? [] : ["breakpoint", "rejection"]),
        ];
        if (held.some(({ run }) => reasons.includes(run.pause?.reason ?? ""))) return "stopped";
        known = found;
        const earliest = Math.min(...held.map(({ run }) => run.pause?.step ?? 0));
        const behind = held.filter(({ run }) => (run.pause?.step ?? 0) === earliest);
        await Promise.all(behind.map(({ run }) => send(run.id, { type: "step" })));
      }
    },
  };
}
