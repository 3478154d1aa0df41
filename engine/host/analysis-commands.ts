import { exportText } from "../exchange/export/export-text.ts";
import { runDir } from "../store/runs/workspace.ts";
import type { Launcher } from "./launcher.ts";
import { changeLabels } from "../store/runs/labels.ts";
import type { HostFunctions } from "./protocol.ts";
import { Sweeps } from "./sweeps.ts";

export function analysisCommands(
  workspace: string,
  launcher: Launcher,
  onLabel: (run: string) => void,
): Pick<HostFunctions, "label" | "startSweep" | "stopSweep" | "sweeps" | "exportRuns"> {
  const sweeps = new Sweeps(workspace, launcher);
  return {
    label(run, change) {
      changeLabels(runDir(workspace, run), change);
      onLabel(run);
    },
    startSweep: (request) => sweeps.start(request),
    stopSweep: (tag) => sweeps.stop(tag),
    sweeps: () => sweeps.list(),
    exportRuns(runs, format, tolerance) {
      const dirs = runs.map((run) => runDir(workspace, run));
      return exportText(workspace, dirs, format, tolerance);
    },
  };
}
