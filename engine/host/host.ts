// The host: one workspace's store, runs and notebooks behind one RPC, served on loopback to windows that have its token.
//
// It runs no code of the user's and reads no journal on its own thread, so that it always answers.
import { WorkspaceIndex } from "../store/disk/workspace-index.ts";
import { Notebooks } from "../notebook/notebooks.ts";
import { resolveWorkspace } from "../store/runs/workspace.ts";
import { connectWindow } from "./connection.ts";
import { Downloads } from "./downloads.ts";
import { hostFunctions } from "./functions.ts";
import { Launcher } from "./launcher.ts";
import type { Changes } from "./protocol.ts";
import { serve } from "./server.ts";

export interface Host {
  workspace: string;
  /** It holds the token, so it belongs in no log and in no process's arguments. */
  url: string;
  /** Those that closing would interrupt. */
  runsInProgress(): number;
  /** Their batch jobs, which closing would leave with Slurm. */
  jobsInFlight(): number;
  close(): Promise<void>;
}

/** Port 0 is any free one. */
export async function startHost(folder: string, port = 0): Promise<Host> {
  const workspace = resolveWorkspace(folder);
  const windows = new Set<(changes: Changes) => void>();
  const index = new WorkspaceIndex(workspace, (changes) => windows.forEach((tell) => tell(changes)));
  const launcher = new Launcher(workspace);
  const notebooks = new Notebooks(workspace);
  const downloads = new Downloads();
  const functions = hostFunctions(workspace, index, launcher, notebooks, downloads);
  const server = await serve(port, downloads, (socket) => {
    const tell = connectWindow(socket, functions);
    windows.add(tell);
    socket.on("close", () => windows.delete(tell));
  }).catch(async (error: unknown) => {
    await index.close();
    throw error;
  });
  return {
    workspace,
    url: server.url,
    runsInProgress: () => launcher.runsInProgress + notebooks.inProgress,
    jobsInFlight: () => launcher.jobsInFlight,
    async close() {
      await server.close();
      await Promise.all([launcher.close(), notebooks.close()]);
      await index.close();
    },
  };
}
