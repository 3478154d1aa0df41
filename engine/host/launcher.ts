import { jobsLeft, jobsLeftNotice } from "../backends/slurm/jobs/left-jobs.ts";
import { describeCampaign, describeRun, type RunSettings } from "../running/describe.ts";
import { confirmFork } from "../running/confirm-fork.ts";
import { forkRun, launchRuns, resumeRun, sendTurn, type LaunchedRun } from "../running/launch.ts";
import { loadRunRow } from "../running/read-run.ts";
import type { CampaignInfo } from "../loading/setting-fields.ts";
import type { ReplayOptions } from "../identity/replay.ts";
import { InputError } from "../system/input-error.ts";
import { runDir } from "../store/runs/workspace.ts";
import { confine } from "../system/confine.ts";
import { splitListed } from "../loading/listed-graphs.ts";
import type { ForkRequest, ResumeRequest, SendRequest, StartRequest, TypedSettings } from "./protocol.ts";
import { CampaignSources } from "./campaign-sources.ts";
import { formSettings } from "./form-settings.ts";
import { parseLimits } from "../loading/limits.ts";

const SHUTTING_DOWN = "Flowscope is shutting down.";

/** Starts the window's runs, and keeps those that end with the host. */
export class Launcher {
  readonly sources = new CampaignSources();
  private readonly attached = new Set<LaunchedRun>();
  private readonly loading = new Map<Promise<unknown>, AbortController>();
  private closed = false;

  /** With `detachAll`, every run gets a process of its own, whatever the window asks for. */
  constructor(
    private readonly workspace: string,
    private readonly options = { detachAll: false },
  ) {}

  get runsInProgress(): number {
    return this.attached.size;
  }

  get jobsInFlight(): number {
    return [...this.attached].flatMap(({ dir }) => jobsLeft(dir)).length;
  }

  /** The settings of `runs` are checked too, all in one thread, since a sweep may have hundreds. */
  load(listed: string, runs: TypedSettings[] = [], shown?: TypedSettings): Promise<CampaignInfo> {
    return this.whileOpen(async (signal) => {
      const { file, name } = splitListed(this.workspace, listed);
      const options = { name, settings: runs.map((typed) => parsed(typed, shown)), signal };
      const absolute = confine(this.workspace, file);
      await this.sources.watch(listed, [absolute]);
      const { sources = [], ...info } = await describeCampaign(this.workspace, absolute, options);
      await this.sources.watch(listed, sources);
      return name === undefined ? info : { ...info, file: `${info.file}#${name}` };
    });
  }

  settingsOf(run: string, at: string | null): Promise<RunSettings> {
    return this.whileOpen(async (signal) =>
      describeRun(await this.folderOf(run), at === null ? undefined : pointOf(at), signal),
    );
  }

  start({ file: listed, runs, shown, detach, paused, limits = {} }: StartRequest): Promise<LaunchedRun[]> {
    return this.keep(detach, (common) => {
      const { file, name } = splitListed(this.workspace, listed);
      const options = { ...common, paused, name, given: () => ({ limits: parseLimits(limits) }) };
      const settings = runs.map((typed) => (info: CampaignInfo) => {
        const form = formSettings(info, typed, shown);
        if (form.outdated) this.sources.outdate(listed);
        return form.settings;
      });
      return launchRuns(this.workspace, confine(this.workspace, file), settings, options);
    });
  }

  async resume(
    run: string,
    { settings, detach, paused, retryFailed, onChange, rerun, keepLonger, limits = {} }: ResumeRequest,
    answers?: unknown[],
  ): Promise<void> {
    const replay: ReplayOptions = { retryFailed, onChange, rerun, keepLonger };
    await this.keep(detach, async (common) => [
      await resumeRun(await this.folderOf(run), parsed(settings), {
        ...common,
        paused,
        given: () => ({ replay, limits: parseLimits(limits) }),
        answers,
      }),
    ]);
  }

  async send(run: string, { input, detach }: SendRequest): Promise<void> {
    await this.keep(detach, async (common) => [
      await sendTurn(await this.folderOf(run), parsed(input), common),
    ]);
  }

  async fork(
    run: string,
    { at, state, settings, detach, paused, limits = {} }: ForkRequest,
  ): Promise<string> {
    const [launched] = await this.keep(detach, async (common) => {
      const fork = await forkRun(await this.folderOf(run), pointOf(at), state, parsed(settings), {
        ...common,
        paused,
        given: () => ({ limits: parseLimits(limits) }),
      });
      await confirmFork(fork, common.signal);
      return [fork];
    });
    return (launched as LaunchedRun).id;
  }

  /** Leaves the runs in progress `interrupted`. Detached ones go on. */
  async close(): Promise<void> {
    this.closed = true;
    for (const loading of this.loading.values()) loading.abort(new InputError(SHUTTING_DOWN));
    await Promise.allSettled(this.loading.keys());
    const runs = [...this.attached];
    await Promise.all(runs.map((run) => run.abandon()));
    for (const notice of runs.flatMap(({ dir }) => jobsLeftNotice(dir) ?? [])) console.error(notice);
  }

  private keep(
    asksToDetach: boolean,
    launch: (common: { detach: boolean; signal: AbortSignal }) => Promise<LaunchedRun[]>,
  ): Promise<LaunchedRun[]> {
    const detach = asksToDetach || this.options.detachAll;
    return this.whileOpen(async (signal) => {
      const launched = await launch({ detach, signal });
      for (const run of detach ? [] : launched) {
        this.attached.add(run);
        void run.ended.then(() => this.attached.delete(run));
      }
      return launched;
    });
  }

  /** A campaign's top level may never end, so closing aborts whatever is still loading. */
  private async whileOpen<T>(load: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.closed) throw new InputError(SHUTTING_DOWN);
    const controller = new AbortController();
    const loaded = load(controller.signal);
    this.loading.set(loaded, controller);
    return loaded.finally(() => this.loading.delete(loaded));
  }

  /** A run's folder can come from anyone, so the file that it names is held to the workspace too. */
  private async folderOf(run: string): Promise<string> {
    const dir = runDir(this.workspace, run);
    const { file } = await loadRunRow(dir);
    if (file !== null) confine(this.workspace, file);
    return dir;
  }
}

function pointOf(at: string): number | string {
  return /^\d+$/.test(at) ? Number(at) : at;
}

function parsed(
  typed: TypedSettings,
  shown?: TypedSettings,
): (info: CampaignInfo) => Record<string, unknown> {
  return (info) => formSettings(info, typed, shown).settings;
}
