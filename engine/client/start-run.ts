import path from "node:path";
import { fileURLToPath } from "node:url";
import { asyncContext } from "../flow/async-context.ts";
import { checkOptions, TEXT, type Rule } from "../flow/task-options.ts";
import { findRun, findRunWhere } from "../store/runs/catalogue.ts";
import { resolveWorkspace, runDir, workspaceOfRun } from "../store/runs/workspace.ts";
import { sourceFileOf } from "../values/classes.ts";
import { pacedWrite } from "../system/paced-write.ts";
import { campaigns, type Campaign } from "../loading/campaign.ts";
import { originOf } from "../loading/code-source.ts";
import { oldRunNote, warnOfOldRun } from "./keyed-run.ts";
import { Run, type ClientOptions } from "./run.ts";
import { refuseAtTopLevel, threadState } from "../running/thread/thread-state.ts";

export interface WorkspaceOption {
  /** The folder whose `.flowscope` keeps the runs. Default: that of the calling run, or else the current folder. */
  workspace?: string;
}

export interface StartOptions<Settings> extends WorkspaceOption {
  settings?: Settings;
  /** Resolve when the run is held before its first step. */
  paused?: boolean;
  /** A later call with the same key and campaign finds this run, and starts no other. */
  key?: string;
}

const RULES: Record<string, Rule> = {
  settings: ["an object", (value) => typeof value === "object" && value !== null],
  paused: ["true or false", (value) => typeof value === "boolean"],
  key: TEXT,
  workspace: TEXT,
};

const starting = new Map<string, Promise<string>>();

export function workspaceOf({ workspace }: WorkspaceOption): string {
  const dir = asyncContext.getStore()?.scope.run.dir;
  return resolveWorkspace(
    workspace ?? (dir === undefined ? (threadState.workspace ?? ".") : workspaceOfRun(dir)),
  );
}

/** Starts a campaign, or the one in a file, on a thread of its own. */
export async function startRun<Input = Record<string, unknown>, Settings = unknown, Result = unknown>(
  campaign: Campaign<Input, Settings, Result> | string | URL,
  options: StartOptions<NoInfer<Input>> = {},
): Promise<Run<Result, Input>> {
  refuseAtTopLevel("startRun()");
  checkOptions("startRun()", options, RULES);
  return new Run(await startOrFind(campaign as Campaign | string | URL, options));
}

/**
 * Gives the folder of the new run, or of the one that the key finds.
 * @internal
 */
export async function startOrFind(
  campaign: Campaign | string | URL,
  options: StartOptions<unknown>,
  { launch, begun, warn = warnOfOldRun }: ClientOptions = {},
): Promise<string> {
  const { settings = {}, paused, key } = options;
  const workspace = workspaceOf(options);
  const { file, name } = locate(campaign);
  const start = async (): Promise<string> => {
    const earlier =
      key !== undefined &&
      findRunWhere(
        workspace,
        (run) =>
          run.key === key &&
          !run.fork &&
          originOf(path.resolve(workspace, run.file ?? "")) === originOf(file) &&
          run.campaign === (name ?? run.campaign),
      );
    if (earlier) {
      const note = oldRunNote(workspace, earlier, file, settings);
      if (note) warn(note);
      return runDir(workspace, earlier.id);
    }
    const { launchRuns } = await import("../running/launch.ts");
    const printed = (stream: "stdout" | "stderr", data: string | Uint8Array): Promise<void> | undefined =>
      pacedWrite(process[stream], data);
    const [launched] = await launchRuns(workspace, file, [settings as Record<string, unknown>], {
      name,
      key,
      paused,
      printed,
      ...launch,
    });
    begun?.();
    if (paused && launched) await new Run(launched.dir).pause();
    return launched?.dir ?? "";
  };
  if (key === undefined) return start();
  const id = JSON.stringify([workspace, file, name, key]);
  if (starting.has(id)) begun?.();
  const started = starting.get(id) ?? start().finally(() => starting.delete(id));
  starting.set(id, started);
  return started;
}

/** `id` may also be a unique prefix, or `last`. */
export async function openRun<Result = unknown>(
  id: string,
  options: WorkspaceOption = {},
): Promise<Run<Result>> {
  return new Run(findRun(workspaceOf(options), id));
}

function locate(campaign: Campaign | string | URL): { file: string; name: string | undefined } {
  if (typeof campaign === "string") return { file: path.resolve(campaign), name: undefined };
  if (campaign instanceof URL) return { file: fileURLToPath(campaign), name: undefined };
  const site = campaigns.get(campaign);
  if (!site) throw new TypeError("startRun() needs what campaign() gave, or the path of a campaign's file.");
  if (site.module !== undefined) return { file: sourceFileOf(site.module), name: campaign.name };
  throw new TypeError(
    `The campaign "${campaign.name}" is defined inside a function, so its own thread cannot load it. Define it at the top level of a module.`,
  );
}
