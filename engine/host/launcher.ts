import { describeCampaign, launchRuns, type LaunchedRun } from "../campaign/launch.ts";
import { parseSetting, type CampaignInfo } from "../campaign/setting-fields.ts";
import { InputError } from "../input-error.ts";
import { confine } from "./confine.ts";
import type { StartRequest } from "./protocol.ts";

/** Starts the window's runs, and keeps those that end with the host. */
export class Launcher {
  private readonly loaded = new Map<string, CampaignInfo>();
  private readonly attached = new Set<LaunchedRun>();
  private readonly starting = new Set<Promise<unknown>>();

  constructor(private readonly workspace: string) {}

  get runsInProgress(): number {
    return this.attached.size;
  }

  async load(file: string): Promise<CampaignInfo> {
    const info = await describeCampaign(this.workspace, confine(this.workspace, file));
    this.loaded.set(info.file, info);
    return info;
  }

  start(request: StartRequest): Promise<string[]> {
    const started = this.launch(request).finally(() => this.starting.delete(started));
    this.starting.add(started);
    return started;
  }

  /** Leaves the runs in progress `interrupted`. Detached ones go on. */
  async close(): Promise<void> {
    await Promise.allSettled(this.starting);
    await Promise.all([...this.attached].map((run) => run.abandon()));
  }

  private async launch({ file, runs, detach }: StartRequest): Promise<string[]> {
    const info = this.loaded.get(file) ?? (await this.load(file));
    const settings = runs.map((typed) => parseSettings(info, typed));
    const launched = await launchRuns(this.workspace, confine(this.workspace, file), settings, { detach });
    for (const run of detach ? [] : launched) {
      this.attached.add(run);
      void run.ended.then(() => this.attached.delete(run));
    }
    return launched.map((run) => run.id);
  }
}

function parseSettings(info: CampaignInfo, typed: Record<string, string>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(typed).map(([key, text]) => {
      const field = info.settings.find((candidate) => candidate.key === key);
      if (!field) throw new InputError(`${info.file} has no setting ${key}. Load it again.`);
      return [key, parseSetting(field, text)];
    }),
  );
}
