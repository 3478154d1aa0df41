import fs from "node:fs";
import { jobsLeft } from "../backends/slurm/jobs/left-jobs.ts";
import { importCommands } from "../exchange/imports/uploads.ts";
import type { WorkspaceIndex } from "../store/index/workspace-index.ts";
import { findCampaignFiles } from "../loading/discovery.ts";
import type { Notebooks } from "../notebook/notebooks.ts";
import { cancelLeftJobs, deleteRun } from "../running/cancel.ts";
import { runtimeNotice } from "../running/runtime.ts";
import { runDir } from "../store/runs/workspace.ts";
import { analysisCommands } from "./analysis-commands.ts";
import type { Launcher } from "./launcher.ts";
import { Preferences } from "./preferences.ts";
import type { HostFunctions } from "./protocol.ts";
import { hostQueries } from "../views/queries.ts";
import { steering } from "./steering.ts";

/** The protocol's functions for one workspace. */
export function hostFunctions(
  workspace: string,
  index: WorkspaceIndex,
  launcher: Launcher,
  notebooks: Notebooks,
): HostFunctions {
  const preferences = new Preferences(workspace);
  const queries = hostQueries(workspace, index, preferences.values);
  return {
    ...queries,
    // Not among the queries, since an exported page has no cluster and resumes nothing.
    overview(run) {
      const shown = queries.overview(run);
      if (shown.finished === null) return shown;
      return { ...shown, jobsLeft: jobsLeft(index.open(run).dir), runtimeNotice: runtimeNotice(shown) };
    },
    ...analysisCommands(workspace, launcher, (run) => index.announce(run)),
    ...notebooks.functions,
    ...importCommands(workspace, () => index.refresh()),
    campaignFiles: () => findCampaignFiles(workspace),
    loadCampaign: (file) => launcher.load(file),
    async start(request) {
      const ids = await launcher.start(request);
      index.refresh();
      return ids;
    },
    ...steering(workspace, index, launcher),
    // Opened first, which refuses a run that cannot be read or that lies elsewhere.
    async resume(run, request) {
      index.open(run);
      await launcher.resume(run, request);
      await index.read(run);
    },
    async fork(run, request) {
      index.open(run);
      return launcher.fork(run, request).finally(() => index.refresh());
    },
    async cancelLeftJobs(run) {
      await cancelLeftJobs(index.open(run).dir);
      index.announce(run);
    },
    async delete(run) {
      const dir = runDir(workspace, run);
      if (fs.lstatSync(dir).isSymbolicLink()) fs.unlinkSync(dir);
      else await cancelLeftJobs(dir).then(() => deleteRun(dir));
      index.refresh();
    },
    remember: (key, value) => preferences.set(key, value),
  };
}
