import { jobsLeft, jobsLeftNotice } from "../backends/slurm/left-jobs.ts";
import { describeCampaign, forkRun, launchRuns, resumeRun, type LaunchedRun } from "../campaign/launch.ts";
import { parseSetting, type CampaignInfo } from "../campaign/setting-fields.ts";
import { InputError } from "../input-error.ts";
import { readRunRow } from "../runs/run-record.ts";
import { runDir } from "../runs/workspace.ts";
import { confine } from "./confine.ts";
import { splitListed } from "./listed-graphs.ts";
import type { ForkRequest, ResumeRequest, StartRequest, TypedSettings } from "./protocol.ts";

/** Starts the window's runs, and keeps those that end with the host. */
export class Launcher {
  private readonly loaded = new Map<string, CampaignInfo>();
  private readonly attached = new Set<LaunchedRun>();
  private readonly starting = new Set<Promise<unknown>>();
  private closed = false;

  constructor(private readonly workspace: string) {}

  get runsInProgress(): number {
    return this.attached.size;
  }

  get jobsInFlight(): number {
    return [...this.attached].flatMap(({ dir }) => jobsLeft(dir)).length;
  }

  async load(listed: string): Promise<CampaignInfo> {
    const { file, name } = splitListed(this.workspace, listed);
    const info = await describeCampaign(this.workspace, confine(this.workspace, file), name);
    if (name !== undefined) info.file += `#${name}`;
    this.loaded.set(info.file, info);
    return info;
  }

  start({ file: listed, runs, detach, paused }: StartRequest): Promise<string[]> {
    return this.keep(detach, async () => {
      const settings = await this.parse(listed, runs);
      const { file, name } = splitListed(this.workspace, listed);
      return launchRuns(this.workspace, confine(this.workspace, file), settings, { detach, paused, name });
    });
  }

  async resume(run: string, { settings, ...options }: ResumeRequest, answers?: unknown[]): Promise<void> {
    const { detach, paused, retryFailed } = options;
    await this.keep(detach, async () => {
      const changes = await this.changesTo(run, settings);
      return [
        await resumeRun(runDir(this.workspace, run), changes, { detach, paused, retryFailed, answers }),
      ];
    });
  }

  async fork(run: string, { at, state, settings, detach, paused }: ForkRequest): Promise<string> {
    const [id = ""] = await this.keep(detach, async () => {
      const changes = await this.changesTo(run, settings);
      const point = /^\d+$/.test(at) ? Number(at) : at;
      return [await forkRun(runDir(this.workspace, run), point, state, changes, { detach, paused })];
    });
    return id;
  }

  /** Leaves the runs in progress `interrupted`. Detached ones go on. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled(this.starting);
    const runs = [...this.attached];
    await Promise.all(runs.map((run) => run.abandon()));
    for (const notice of runs.flatMap(({ dir }) => jobsLeftNotice(dir) ?? [])) console.error(notice);
  }

  private async keep(detach: boolean, launch: () => Promise<LaunchedRun[]>): Promise<string[]> {
    if (this.closed) throw new InputError("Flowscope is shutting down.");
    const started = launch().then((launched) => {
      for (const run of detach ? [] : launched) {
        this.attached.add(run);
        void run.ended.then(() => this.attached.delete(run));
      }
      return launched.map((run) => run.id);
    });
    this.starting.add(started);
    return started.finally(() => this.starting.delete(started));
  }

  /** A run's folder can come from anyone, so the file that it names is held to the workspace too. */
  private async changesTo(run: string, typed: TypedSettings): Promise<Record<string, unknown>> {
    const { file, campaign } = readRunRow(runDir(this.workspace, run));
    if (file === null) return {};
    confine(this.workspace, file);
    return (await this.parse(`${file}#${campaign}`, [typed]))[0] ?? {};
  }

  private async parse(file: string, runs: TypedSettings[]): Promise<Record<string, unknown>[]> {
    if (runs.every((typed) => Object.keys(typed).length === 0)) return runs;
    const info = this.loaded.get(file) ?? (await this.load(file));
    return runs.map((typed) => parseSettings(info, typed));
  }
}

function parseSettings(info: CampaignInfo, typed: TypedSettings): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(typed).map(([key, text]) => {
      const field = info.settings.find((candidate) => candidate.key === key);
      if (!field) throw new InputError(`${info.file} has no setting ${key}. Load it again.`);
      return [key, parseSetting(field, text)];
    }),
  );
}
