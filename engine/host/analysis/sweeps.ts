import { randomBytes } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CampaignThread } from "../../campaign/campaign-thread.ts";
import { parseSetting } from "../../campaign/setting-fields.ts";
import { InputError } from "../../input-error.ts";
import { liveOwner } from "../../runs/owner.ts";
import { runDir } from "../../runs/workspace.ts";
import { encode } from "../../values/encode.ts";
import { confine } from "../confine.ts";
import type { StartRequest } from "../protocol.ts";
import { changeLabels } from "./labels.ts";

const POLL_MS = 50;

export interface SweepRequest extends StartRequest {
  /** The most runs that go at once. */
  limit: number;
}

export interface SweepState {
  /** Each of its runs is given this tag. */
  tag: string;
  total: number;
  running: number;
  ended: number;
  waiting: number;
  /** Why the runs that were waiting did not start. */
  problem: string | null;
}

type Start = (request: StartRequest) => Promise<string[]>;

/** Starts many runs, a few at a time. What waits is known only to this host, and ends with it. */
export class Sweeps {
  private readonly sweeps = new Map<string, { state: SweepState; queue: StartRequest["runs"] }>();

  constructor(
    private readonly workspace: string,
    private readonly startRuns: Start,
  ) {}

  list(): SweepState[] {
    return [...this.sweeps.values()].map(({ state, queue }) => ({ ...state, waiting: queue.length }));
  }

  /** Gives its tag. If any run's settings are wrong, none is started. */
  async start({ limit, ...request }: SweepRequest): Promise<string> {
    if (!Number.isInteger(limit) || limit < 1)
      throw new InputError("The limit on runs at once must be a whole number, 1 or more.");
    await checkAll(this.workspace, request);
    const tag = `sweep-${randomBytes(2).toString("hex")}`;
    const queue = [...request.runs];
    const state: SweepState = { tag, total: queue.length, running: 0, ended: 0, waiting: 0, problem: null };
    this.sweeps.set(tag, { state, queue });
    const work = async (): Promise<void> => {
      for (let settings; (settings = queue.shift());) {
        state.running++;
        try {
          const [id = ""] = await this.startRuns({ ...request, runs: [settings] });
          changeLabels(runDir(this.workspace, id), { tags: [tag] });
          // A detached run must not keep a host alive that is closing.
          while (liveOwner(runDir(this.workspace, id))) await sleep(POLL_MS, null, { ref: false });
          state.ended++;
        } catch (error) {
          state.problem = (error as Error).message;
          queue.length = 0;
        }
        state.running--;
      }
    };
    for (let lane = 0; lane < Math.min(limit, state.total); lane++) void work();
    return tag;
  }

  /** Drops the runs that wait. Those in progress go on. */
  stop(tag: string): void {
    this.sweeps.get(tag)?.queue.splice(0);
  }
}

/** In one thread, since a sweep may have hundreds of runs. */
async function checkAll(workspace: string, { file, runs }: StartRequest): Promise<void> {
  const absolute = path.resolve(workspace, confine(workspace, file));
  const codeDir = fs.mkdtempSync(path.join(os.tmpdir(), "flowscope-code-"));
  const thread = new CampaignThread(absolute);
  try {
    const info = await thread.calls.load({ workspace, file: absolute, name: undefined, codeDir });
    for (const typed of runs) {
      const settings = Object.entries(typed).map(([key, text]) => {
        const field = info.settings.find((candidate) => candidate.key === key);
        if (!field) throw new InputError(`${file} has no setting ${key}. Load it again.`);
        return [key, parseSetting(field, text)];
      });
      await thread.calls.check(encode(Object.fromEntries(settings), { label: "settings" }));
    }
  } finally {
    await thread.terminate();
    fs.rmSync(codeDir, { recursive: true, force: true });
  }
}
