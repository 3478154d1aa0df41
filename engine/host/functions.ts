import path from "node:path";
import { jobsLeft } from "../backends/slurm/jobs/left-jobs.ts";
import { importCommands } from "../exchange/imports/uploads.ts";
import type { WorkspaceIndex } from "../store/disk/workspace-index.ts";
import { findCampaignFiles } from "../loading/discovery.ts";
import { sourceOfListed } from "../loading/listed-source.ts";
import type { Notebooks } from "../notebook/notebooks.ts";
import { cancelLeftJobs } from "../running/cancel.ts";
import { deleteRuns } from "../running/delete.ts";
import { runtimeNotice } from "../running/runtime.ts";
import { maskFor } from "../store/runs/known-keys.ts";
import { runDir } from "../store/runs/workspace.ts";
import { filesOfRun } from "../views/files/queries.ts";
import type { Downloads } from "./downloads.ts";
import type { Launcher } from "./launcher.ts";
import { maskedQueries, refuseMasked } from "./masked-queries.ts";
import { Preferences } from "./preferences.ts";
import type { HostFunctions } from "./protocol.ts";
import { runQueries } from "../views/queries.ts";
import { steering } from "./steering.ts";
import { exportText } from "../exchange/export/export-text.ts";
import { changeLabels } from "../store/runs/labels-file.ts";
import { isInside } from "../system/confine.ts";
import { packageRoot } from "../system/installation.ts";
import type { Answers } from "../views/panes/answering.ts";
import { Sweeps } from "./sweeps.ts";
import { parseRunName } from "../store/index/moment.ts";

/** The protocol's functions for one workspace. */
export function hostFunctions(
  workspace: string,
  index: WorkspaceIndex,
  launcher: Launcher,
  notebooks: Notebooks,
  downloads: Downloads,
): Answers<HostFunctions> {
  const preferences = new Preferences(workspace);
  const mask = maskFor(workspace, []);
  const settingsOfRun: HostFunctions["settingsOfRun"] = async (run, at) => {
    await index.open(run);
    return { ...(await launcher.settingsOf(run, at)), at };
  };
  const queries = maskedQueries(workspace, { ...runQueries(index), settingsOfRun }, mask);
  const steer = steering(workspace, index, launcher);
  const sweeps = new Sweeps(launcher);
  return {
    ...queries,
    workspace: () => ({
      path: workspace,
      name: path.basename(workspace),
      trusted: isInside(path.join(packageRoot, "examples"), workspace),
      preferences: preferences.values,
    }),
    // Not among the queries, since an exported page has no cluster and resumes nothing.
    async overview(run) {
      const shown = await queries.overview(run);
      if (shown.finished === null) return shown;
      return {
        ...shown,
        jobsLeft: jobsLeft(runDir(workspace, parseRunName(run).id)),
        runtimeNotice: runtimeNotice(shown),
      };
    },
    label(run, change, seen) {
      changeLabels(runDir(workspace, run), change, seen);
      index.announce(run);
    },
    async downloadAddress(run, file) {
      const files = await filesOfRun(index, await index.open(run));
      return downloads.offer(await files.open(file));
    },
    startSweep: (request) => sweeps.start(request),
    stopSweep: (tag) => sweeps.stop(tag),
    sweeps: () => sweeps.list(),
    exportRuns(runs, format, tolerance) {
      const dirs = runs.map((run) => runDir(workspace, run));
      return exportText(workspace, dirs, format, tolerance);
    },
    ...notebooks.functions,
    ...importCommands(workspace, () => index.refresh()),
    campaignFiles: () => findCampaignFiles(workspace),
    campaignVersion: (file) => launcher.sources.version(file),
    campaignSource: (listed) => sourceOfListed(workspace, listed),
    loadCampaign: (file) => launcher.load(file),
    async start(request) {
      const launched = await launcher.start(request);
      await index.refresh();
      return launched.map(({ id }) => id);
    },
    ...steer,
    async control(run, command) {
      if (command.type === "edit") refuseMasked(mask, command.state);
      await steer.control(run, command);
    },
    // Opened first, which refuses a run that cannot be read or that lies elsewhere.
    async resume(run, request) {
      await index.open(run);
      refuseMasked(mask, request.settings);
      await launcher.resume(run, request);
      await index.read(run);
    },
    async send(run, request) {
      await index.open(run);
      await launcher.send(run, request);
      await index.read(run);
    },
    async fork(run, request) {
      await index.open(run);
      refuseMasked(mask, [request.state, request.settings]);
      return launcher.fork(run, request).finally(() => index.refresh());
    },
    async cancelLeftJobs(run) {
      await cancelLeftJobs((await index.open(run)).files.dir);
      index.announce(run);
    },
    async delete(...runs) {
      const left: string[] = [];
      const dirs = runs.map((run) => runDir(workspace, run));
      await deleteRuns(dirs, (deleted) => left.push(...deleted.left)).finally(() => index.refresh());
      return left;
    },
    remember: (key, value) => preferences.set(key, value),
  };
}
