import { importCommands } from "../imports/uploads.ts";
import type { WorkspaceIndex } from "../index/workspace-index.ts";
import type { Notebooks } from "../notebook/notebooks.ts";
import { deleteRun } from "../runs/catalogue.ts";
import { runDir } from "../runs/workspace.ts";
import { analysisCommands } from "./analysis/commands.ts";
import type { Launcher } from "./launcher.ts";
import { Preferences } from "./preferences.ts";
import type { HostFunctions } from "./protocol.ts";
import { hostQueries } from "./queries.ts";
import { steering } from "./steering.ts";

/** The protocol's functions for one workspace. */
export function hostFunctions(
  workspace: string,
  index: WorkspaceIndex,
  launcher: Launcher,
  notebooks: Notebooks,
): HostFunctions {
  const preferences = new Preferences(workspace);
  return {
    ...hostQueries(workspace, index, preferences.values),
    ...analysisCommands(
      workspace,
      (run) => index.announce(run),
      (request) => launcher.start(request),
    ),
    ...notebooks.functions,
    ...importCommands(workspace, () => index.refresh()),
    loadCampaign: (file) => launcher.load(file),
    async start(request) {
      const ids = await launcher.start(request);
      index.refresh();
      return ids;
    },
    ...steering(workspace, index, launcher),
    async resume(run, request) {
      await launcher.resume(run, request);
      await index.read(run);
    },
    fork: (run, request) => launcher.fork(run, request).finally(() => index.refresh()),
    delete(run) {
      deleteRun(runDir(workspace, run));
      index.refresh();
    },
    remember: (key, value) => preferences.set(key, value),
  };
}
